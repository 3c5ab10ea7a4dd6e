package repomap

import (
	"bytes"
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"agent/reins/tools/builtin"
	"agent/reins/tools/outline"
)

const (
	maxTime     = 900 * time.Millisecond // half of it at most for listing
	maxFiles    = 50_000
	maxFileSize = 256 << 10 // a larger one is seldom written by hand

	firstOutlined = 1 << 20 // bytes, before all files are searched for the request's identifiers, which is far quicker
	maxOutlined   = 12 << 20

	maxSamples = 400
	sampleSize = 8 << 10
)

type file struct {
	path        string
	hits        []hit
	definitions []definition // only those with hits
	outlined    bool
	score       float64
}

type definition struct {
	name  string
	hits  []hit
	score float64
}

type findings struct {
	files    []file
	outlined int   // bytes
	sampled  int   // how many files' text was looked at for the terms
	inTexts  []int // how many of those have each
}

// scan reads first the files whose paths match, since a limit may stop it.
func scan(ctx context.Context, workspace string, terms *terms) findings {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	listing, stop := context.WithTimeout(ctx, maxTime/2)
	defer stop()
	found := findings{inTexts: make([]int, len(terms.words))}
	for _, name := range builtin.PlainFiles(listing, workspace, maxFiles) {
		found.files = append(found.files, file{path: name, hits: pathHits(terms, name)})
	}
	root, err := os.OpenRoot(workspace)
	if err != nil || len(terms.words) == 0 {
		return found
	}
	defer root.Close()
	r := reader{root: root}
	defer r.leave()
	for i := 0; i < len(found.files) && ctx.Err() == nil; i += 1 + len(found.files)/maxSamples {
		found.sample(r.read(found.files[i].path), terms)
	}
	slices.SortStableFunc(found.files, func(a, b file) int { return len(b.hits) - len(a.hits) })
	always := func([]byte) bool { return true }
	found.outline(ctx, &r, terms, firstOutlined, always)
	if len(terms.identifiers) > 0 {
		found.outline(ctx, &r, terms, maxOutlined, func(text []byte) bool {
			return slices.ContainsFunc(terms.identifiers, func(name string) bool { return bytes.Contains(text, []byte(name)) })
		})
	}
	found.outline(ctx, &r, terms, maxOutlined, always)
	return found
}

// outline finds the definitions in the files whose text is wanted, until limit bytes have been outlined in all.
func (f *findings) outline(ctx context.Context, r *reader, terms *terms, limit int, wanted func(text []byte) bool) {
	for i := 0; i < len(f.files) && f.outlined < limit && ctx.Err() == nil; i++ {
		if next := &f.files[i]; !next.outlined {
			if text := r.read(next.path); wanted(text) {
				next.definitions, next.outlined = definitionsIn(next.path, string(text), terms), true
				f.outlined += len(text)
			}
		}
	}
}

func (f *findings) sample(text []byte, terms *terms) {
	if len(text) == 0 {
		return
	}
	f.sampled++
	lower := strings.ToLower(string(text[:min(len(text), sampleSize)]))
	for term, word := range terms.words {
		if strings.Contains(lower, word) {
			f.inTexts[term]++
		}
	}
}

func definitionsIn(name, text string, terms *terms) (found []definition) {
	parsed, err := outline.Parse(name, text)
	if err != nil {
		return nil
	}
	for _, s := range parsed.Statements {
		if hits := terms.match(s.Name); len(hits) > 0 {
			found = append(found, definition{name: strings.Clone(s.FullName()), hits: hits}) // a copy lets the text be freed
		}
	}
	return found
}

// reader reads source files inside the workspace. It keeps the last folder open, which saves most of the system calls.
type reader struct {
	root, folder *os.Root
	folderName   string
	buffer       bytes.Buffer
}

// read returns nil for a file that cannot be outlined. The text is valid until the next call.
func (r *reader) read(name string) []byte {
	if outline.LanguageOf(name) == outline.Unknown {
		return nil
	}
	base := strings.LastIndexByte(name, '/') + 1
	if r.folder == nil || r.folderName != name[:base] {
		r.leave()
		folder, err := r.root.OpenRoot(name[:base] + ".")
		if err != nil {
			return nil
		}
		r.folder, r.folderName = folder, name[:base]
	}
	opened, err := r.folder.OpenFile(name[base:], os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe
	if err != nil {
		return nil
	}
	defer opened.Close()
	r.buffer.Reset()
	if size, err := r.buffer.ReadFrom(io.LimitReader(opened, maxFileSize+1)); err != nil || size > maxFileSize {
		return nil
	}
	return r.buffer.Bytes()
}

func (r *reader) leave() {
	if r.folder != nil {
		r.folder.Close()
		r.folder = nil
	}
}
