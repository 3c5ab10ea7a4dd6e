package workspace

import (
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agent/reins/engine/internal/workspace/patch"
	"agent/reins/store/journal"
)

// Shown is a change as it is shown to a person. A move counts as one change.
type Shown struct {
	journal.NetChange        // its line counts are those of Diff
	From              string // the path that the file had, if it was moved
	Diff              string // unified; what no line can show is a remark that starts with a backslash
}

// joinMoves leaves out by-products, and makes each move one change.
func joinMoves(nets []journal.NetChange) (shown []Shown) {
	nets = journal.Visible(nets)
	moves, sources := journal.Moves(nets), map[string]journal.File{}
	for _, from := range moves {
		sources[from] = journal.File{}
	}
	for _, net := range nets {
		if _, moved := sources[net.Path]; moved {
			sources[net.Path] = net.Before
		}
	}
	for _, net := range nets {
		if _, moved := sources[net.Path]; moved {
			continue
		}
		if from := moves[net.Path]; from != "" {
			net.Before = sources[from]
		}
		shown = append(shown, Shown{NetChange: net, From: moves[net.Path]})
	}
	return shown
}

// Show returns a diff for each change, as far as there are copies and they are not too long.
func (w *Workspace) Show(nets []journal.NetChange) []Shown {
	shown, room := joinMoves(nets), int64(maxComparedText)
	for i := range shown {
		s := &shown[i]
		from, to := OnOneLine(s.oldPath()), OnOneLine(s.Name())
		if !s.Before.Exists() {
			from = "/dev/null"
		}
		if !s.After.Exists() {
			to = "/dev/null"
		}
		hunks, remark := "", ""
		if size := s.Before.Size + s.After.Size; s.Before.Hash != s.After.Hash || s.Before.Kind != s.After.Kind {
			if hunks, remark = w.contents.compare(s, size <= room); hunks != "" {
				room -= size
			}
		} else {
			s.Added, s.Removed = 0, 0
		}
		s.Diff = fmt.Sprintf("--- %s\n+++ %s\n%s%s", from, to, remarks(s, remark), hunks)
	}
	return shown
}

// OnOneLine quotes a path that has a line break, which could otherwise pass for lines of a diff.
func OnOneLine(name string) string {
	if strings.ContainsAny(name, "\r\n") {
		return strconv.Quote(name)
	}
	return name
}

func (s Shown) oldPath() string {
	if s.From != "" {
		return s.From + s.Name()[len(s.Path):]
	}
	return s.Name()
}

// compare returns the hunks, or else why there are none.
func (c contents) compare(s *Shown, hasRoom bool) (hunks, remark string) {
	sizes := fmt.Sprintf("%d bytes, then %d", s.Before.Size, s.After.Size)
	switch {
	case !c.canRestore(s.Before) || !c.canRestore(s.After):
		return "", "Not compared, as " + noCopy(s.Before, s.After)
	case !hasContent(s.Before) && !hasContent(s.After):
		return "", ""
	case !hasRoom:
		return "", "Too long to compare here: " + sizes
	}
	before, beforeErr := c.read(s.Before)
	after, afterErr := c.read(s.After)
	if beforeErr != nil || afterErr != nil {
		return "", "Not compared, as a copy is damaged"
	}
	old, next := text(before, s.Before), text(after, s.After)
	if s.Added, s.Removed = 0, 0; !strings.Contains(old, "\x00") && !strings.Contains(next, "\x00") {
		s.Added, s.Removed = patch.Count([]byte(old), []byte(next))
		_, hunks, _ = strings.Cut(udiff.Unified("", "", old, next), "+++ \n")
	}
	if len(before)+len(after) == 0 {
		remark = "An empty file"
	} else if hunks == "" {
		remark = fmt.Sprintf("No text to compare: %d bytes, then %d", len(before), len(after))
	}
	return hunks, remark
}

func text(content []byte, of journal.File) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content) // it replaces bad input, and never fails
	if of.Kind == journal.Link {
		return "a link to " + string(decoded) + "\n"
	}
	return string(decoded)
}

// remarks says what changed beside the content.
func remarks(s *Shown, onContent string) string {
	var said strings.Builder
	remark := func(applies bool, text string) {
		if applies {
			said.WriteString(`\ ` + text + "\n")
		}
	}
	before, after := s.Before, s.After
	remark(s.From != "", "Moved")
	remark(before.Exists() && after.Exists() && before.Kind != after.Kind, fmt.Sprintf("A %s, then a %s", before.Kind, after.Kind))
	remark(s.IsFolder() && !before.Exists(), "A new folder")
	remark(s.IsFolder() && !after.Exists() && before.Uncopied == "", "An empty folder, removed")
	remark(before.Kind == after.Kind && before.Mode != after.Mode && !before.AnyMode && !after.AnyMode,
		fmt.Sprintf("Mode %o, then %o", before.Mode.Perm(), after.Mode.Perm()))
	remark(onContent != "", onContent)
	return said.String()
}

// Omitted is a change that a patch does not have.
type Omitted struct{ Path, Why string }

// Patch writes changes as a patch for `git apply`. It skips by-products and what git cannot express, such as an empty
// folder, and returns any other changes that it had to omit.
func (w *Workspace) Patch(out io.Writer, nets []journal.NetChange) (omitted []Omitted, err error) {
	for _, s := range joinMoves(nets) {
		switch {
		case !hasContent(s.Before) && !hasContent(s.After) && s.Before.Uncopied+s.After.Uncopied == "":
		case filepath.IsAbs(s.Path) || filepath.IsAbs(s.From):
			omitted = append(omitted, Omitted{s.Name(), "it lies outside the workspace"})
		case !w.contents.canRestore(s.Before) || !w.contents.canRestore(s.After):
			omitted = append(omitted, Omitted{s.Name(), noCopy(s.Before, s.After)})
		default:
			if err := patch.Write(out, w.contents.patchSide(s.oldPath(), s.Before), w.contents.patchSide(s.Path, s.After)); err != nil {
				return omitted, fmt.Errorf("%s: %w", s.Path, err)
			}
		}
	}
	return omitted, nil
}

func (c contents) patchSide(name string, file journal.File) patch.Side {
	if !hasContent(file) {
		return patch.Side{}
	}
	side := patch.Side{Path: name, Mode: file.Mode, Size: file.Size, Open: func() (io.ReadCloser, error) { return c.open(file) }}
	if file.Kind == journal.Link {
		side.Mode = fs.ModeSymlink
	}
	if file.AnyMode { // store format 1 did not record its size
		content, _ := c.read(file) // Open will report the same error
		side.Size = int64(len(content))
	}
	return side
}
