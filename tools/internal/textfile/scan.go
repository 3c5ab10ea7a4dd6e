package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	blockSize   = 64 << 10
	longestLine = 1 << 20
)

var buffers = sync.Pool{New: func() any { return new([blockSize]byte) }}

// Scan gives visit the text that Read would, in blocks of whole lines, until it returns false.
// It takes the same memory for a file of any size, so a line of over a megabyte comes in pieces.
func Scan(r io.Reader, named encoding.Encoding, visit func(block string) bool) error {
	buffer := buffers.Get().(*[blockSize]byte)
	defer buffers.Put(buffer)
	n, err := io.ReadFull(r, buffer[:])
	switch {
	case err != nil && !ended(err):
		return err
	case isBinary(buffer[:n], named):
		return ErrBinary
	case err != nil:
		visit(LF(decode(buffer[:n], named)))
		return nil
	}
	whole := io.MultiReader(bytes.NewReader(bytes.Clone(buffer[:])), r)
	text := bufio.NewReaderSize(transform.NewReader(whole, unicode.BOMOverride(named.NewDecoder())), longestLine)
	for {
		var restOfLine []byte
		if n, err = io.ReadFull(text, buffer[:]); err == nil {
			restOfLine, err = text.ReadSlice('\n')
		}
		if !visit(LF(string(buffer[:n])+string(restOfLine))) || ended(err) {
			return nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func ended(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }
