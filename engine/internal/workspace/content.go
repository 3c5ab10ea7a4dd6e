package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"agent/reins/engine/internal/workspace/pack"
	"agent/reins/store/journal"
)

func hasContent(file journal.File) bool {
	return file.Kind == journal.Regular || file.Kind == journal.Link
}

// Read returns a file's content, or a link's target, from its copy. Anything else has none.
func (w *Workspace) Read(file journal.File) ([]byte, error) {
	if !hasContent(file) {
		return nil, nil
	}
	content, err := w.copies.Read(pack.ParseHash(file.Hash))
	if errors.Is(err, pack.ErrMissing) {
		return w.readOlder(file)
	}
	return content, err
}

// open is Read for a file of any size.
func (w *Workspace) open(file journal.File) (io.ReadCloser, error) {
	content, err := w.copies.Open(pack.ParseHash(file.Hash))
	if errors.Is(err, pack.ErrMissing) {
		older, err := w.readOlder(file)
		return io.NopCloser(bytes.NewReader(older)), err
	}
	return content, err
}

// readOlder asks only for a file of store format 1, which is one whose mode was not observed.
func (w *Workspace) readOlder(file journal.File) (content []byte, err error) {
	if file.AnyMode {
		content, err = w.store.Older(file.Hash)
	}
	if content == nil {
		return nil, cmp.Or(err, pack.ErrMissing)
	}
	return content, nil
}

// canMake reports whether there is all that it takes to put a file at a path.
func (w *Workspace) canMake(file journal.File) bool {
	if !hasContent(file) {
		return file.Uncopied == ""
	}
	if w.copies.Has(pack.ParseHash(file.Hash)) {
		return true
	}
	_, err := w.readOlder(file)
	return err == nil
}
