package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"agent/reins/engine/internal/workspace/pack"
	"agent/reins/engine/internal/workspace/patch"
	"agent/reins/store/journal"
)

// contents stores and reads the copies of files.
type contents struct {
	pack  *pack.Pack
	store *Store // for the copies that store format 1 kept
}

func hasContent(file journal.File) bool {
	return file.Kind == journal.Regular || file.Kind == journal.Link
}

// read returns a file's content, or a link's target, from its copy. Anything else has none.
func (c contents) read(file journal.File) ([]byte, error) {
	if !hasContent(file) {
		return nil, nil
	}
	content, err := c.pack.Read(pack.ParseHash(file.Hash))
	if errors.Is(err, pack.ErrMissing) {
		return c.readFormat1(file)
	}
	return content, err
}

// open is like read, but streams the content.
func (c contents) open(file journal.File) (io.ReadCloser, error) {
	content, err := c.pack.Open(pack.ParseHash(file.Hash))
	if errors.Is(err, pack.ErrMissing) {
		older, err := c.readFormat1(file)
		return io.NopCloser(bytes.NewReader(older)), err
	}
	return content, err
}

// readFormat1 reads a copy that store format 1 kept in its database. Only files from that format have AnyMode set.
func (c contents) readFormat1(file journal.File) (content []byte, err error) {
	if file.AnyMode {
		content, err = c.store.Older(file.Hash)
	}
	if content == nil {
		return nil, cmp.Or(err, pack.ErrMissing)
	}
	return content, nil
}

// canRestore reports whether a file can be recreated: it needs no copy, or its copy exists.
func (c contents) canRestore(file journal.File) bool {
	if !hasContent(file) {
		return file.Uncopied == ""
	}
	if c.pack.Has(pack.ParseHash(file.Hash)) {
		return true
	}
	_, err := c.readFormat1(file)
	return err == nil
}

func (c contents) put(content []byte) (pack.Hash, error) {
	if len(content) > pack.Small {
		return c.pack.PutLarge(bytes.NewReader(content))
	}
	return c.pack.Put(content)
}

// Limits on the text that is compared, in bytes.
const (
	maxComparedPerRecord = 64 << 20 // for one record
	maxComparedText      = 16 << 20 // for one file, and for one Show
)

// countLines fills in the lines that each change added and removed, and reports whether it could for all of them.
func (c contents) countLines(ctx context.Context, changes []journal.Change) (all bool) {
	moved := map[string]bool{}
	for to, from := range journal.Moves(journal.Net(changes)) {
		moved[to], moved[from] = true, true
	}
	room := int64(maxComparedPerRecord)
	for i := range changes {
		change := &changes[i]
		if change.ByProduct || moved[change.Path] || change.Before.Hash == change.After.Hash || max(change.Before.Size, change.After.Size) > maxComparedText {
			continue
		}
		if room -= change.Before.Size + change.After.Size; room < 0 || ctx.Err() != nil {
			return false
		}
		before, beforeErr := c.read(change.Before)
		if after, afterErr := c.read(change.After); beforeErr == nil && afterErr == nil {
			change.Added, change.Removed = patch.Count(before, after)
		}
	}
	return true
}
