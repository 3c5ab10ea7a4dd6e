package patch

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"io"
)

// maxHeld is the size of the largest file that is read into memory. A larger one is streamed, as a binary.
const maxHeld = 16 << 20

// objectID is git's name for some content. It is zero for a file that does not exist.
type objectID [sha1.Size]byte

// blob is a side whose content has been read once.
type blob struct {
	Side
	id       objectID
	data     []byte
	streamed bool // data is not held
}

// IsText reports whether content can be shown as lines: it has no NUL byte. It need not be UTF-8.
func IsText(content []byte) bool { return bytes.IndexByte(content, 0) < 0 }

func (b blob) isText() bool { return !b.streamed && IsText(b.data) }

func load(side Side) (blob, error) {
	b := blob{Side: side, streamed: side.Size > maxHeld}
	if !side.exists() {
		return blob{}, nil
	}
	var err error
	if b.streamed {
		b.id, err = side.copyTo(io.Discard)
		return b, err
	}
	var held bytes.Buffer
	held.Grow(int(side.Size))
	b.id, err = side.copyTo(&held)
	b.data = held.Bytes()
	return b, err
}

// writeTo writes the content that id names.
func (b blob) writeTo(w io.Writer) error {
	if !b.streamed {
		_, err := w.Write(b.data)
		return err
	}
	id, err := b.copyTo(w)
	if err == nil && id != b.id {
		return b.errChanged()
	}
	return err
}

func (s Side) copyTo(w io.Writer) (objectID, error) {
	file, err := s.Open()
	if err != nil {
		return objectID{}, fmt.Errorf("%s: %w", s.Path, err)
	}
	defer file.Close()
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", s.Size)
	size, err := io.Copy(io.MultiWriter(hash, w), io.LimitReader(file, s.Size+1))
	switch {
	case err != nil:
		return objectID{}, fmt.Errorf("%s: %w", s.Path, err)
	case size != s.Size:
		return objectID{}, s.errChanged()
	}
	return objectID(hash.Sum(nil)), nil
}

func (s Side) errChanged() error {
	return fmt.Errorf("%s changed while its patch was being written", s.Path)
}
