package builtin

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"

	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/document"
	"agent/reins/tools/internal/fspath"
	"agent/reins/tools/internal/parallel"
	"agent/reins/tools/internal/textfile"
	"agent/reins/tools/secret"
)

const (
	maxGroup = 16  // files of one folder that one goroutine searches in a row
	maxBatch = 256 // groups that are searched at once; the number grows to this, so that a search that fills early wastes little
)

// searchFolder searches the files on all cores, a batch at a time. The results are added in the walk's order, so they do
// not depend on timing.
func (s *search) searchFolder(ctx context.Context, in source) error {
	var batch [][]fspath.Entry
	size := 1
	flush := func() {
		for _, files := range parallel.Map(batch, func(group []fspath.Entry) []*fileSearch { return s.searchGroup(ctx, group) }) {
			for _, file := range files {
				if !s.isFull() {
					s.end(file)
				}
			}
		}
		batch, size = nil, min(2*size, maxBatch)
	}
	err := in.WalkAll(ctx, func(entry fspath.Entry) bool {
		if !s.admit(in, entry) {
			return true
		}
		if last := len(batch) - 1; last >= 0 && len(batch[last]) < maxGroup && entry.IsBeside(batch[last][0]) {
			batch[last] = append(batch[last], entry)
			return true
		}
		if len(batch) == size {
			flush()
		}
		batch = append(batch, append(make([]fspath.Entry, 0, maxGroup), entry))
		return !s.isFull()
	})
	if !s.isFull() {
		flush()
	}
	return err
}

// admit reports whether an entry is a file to search. It notes one that is passed over.
func (s *search) admit(in source, entry fspath.Entry) bool {
	switch {
	case s.skipped.note(entry, s.glob):
	case entry.Type == fs.ModeSymlink:
		s.skipped.links.add(entry.Name)
	case !entry.Type.IsRegular() || !matchesName(s.glob, entry):
	case secret.IsFile(in.Abs() + "/" + entry.Rel):
		s.skipped.secret++
	default:
		return true
	}
	return false
}

// searchGroup returns the files that have something to report. It only reads s.
func (s *search) searchGroup(ctx context.Context, group []fspath.Entry) (files []*fileSearch) {
	fspath.OpenEach(group, func(entry fspath.Entry, content *os.File) {
		if file := s.searchFile(ctx, entry.Name, content); len(file.matches)+len(file.near) > 0 || file.isOtherEncoding || file.isDocument || file.isUnreadable {
			file.block, file.previous = shownBlock{}, shownBlock{} // or a batch would hold the text of all its files
			files = append(files, file)
		}
	})
	return files
}

func (s *search) searchFile(ctx context.Context, name string, content *os.File) *fileSearch {
	file := s.begin(name)
	if file.isUnreadable = content == nil; file.isUnreadable || ctx.Err() != nil {
		return file
	}
	isWanted, err := textfile.Skim(content, func(block string) bool { return ctx.Err() != nil || startsPDF(block) || file.mayConcern(block) })
	if isWanted {
		err = textfile.Scan(io.NewSectionReader(content, 0, math.MaxInt64), encoding.Nop, func(block string) bool {
			file.isDocument = file.ended == 0 && startsPDF(block) // it need not look binary
			return !file.isDocument && file.add(block) && ctx.Err() == nil
		})
	}
	if errors.Is(err, textfile.ErrBinary) {
		file.isDocument = document.KindOf(content) != ""
	} else {
		file.isUnreadable = err != nil
	}
	return file
}

func startsPDF(block string) bool { return document.IsPDF([]byte(block[:min(len(block), 8)])) }
