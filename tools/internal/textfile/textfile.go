// Package textfile decodes a file to plain text, and saves changes in the file's own encoding and line endings. Start at
// [Read].
package textfile

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size of the largest file that can be read, in bytes.
const MaxSize = 64 << 20

// The reasons that a file cannot be read as text.
var (
	ErrBinary   = errors.New("binary file")
	errTooLarge = fmt.Errorf("larger than %d MB", MaxSize>>20)
)

// File is the content of a text file.
type File struct {
	Text string // with LF line ends and no BOM; bytes that are not UTF-8 are left as they are

	raw     []byte
	decoded string // Text with the file's own line ends
	charset encoding.Encoding
}

// Read decodes a file by its BOM if it has one, and otherwise as named; encoding.Nop stands for UTF-8.
func Read(r io.Reader, charset encoding.Encoding) (File, error) {
	buffered := bufio.NewReader(io.LimitReader(r, MaxSize+1))
	start, _ := buffered.Peek(buffered.Size()) // a real error recurs below
	if isBinary(start, charset) {
		return File{}, ErrBinary
	}
	raw, err := io.ReadAll(buffered)
	if err != nil {
		return File{}, err
	}
	if len(raw) > MaxSize {
		return File{}, errTooLarge
	}
	decoded := decode(raw, charset)
	return File{Text: LF(decoded), raw: raw, decoded: decoded, charset: charset}, nil
}

func isBinary(start []byte, charset encoding.Encoding) bool {
	start = start[:min(len(start), 4096)]
	return bytes.IndexByte(start, 0) >= 0 && strings.Contains(decode(start, charset), "\x00")
}

func decode(raw []byte, charset encoding.Encoding) string {
	if charset == encoding.Nop && (len(raw) == 0 || raw[0] < 0xEF) { // it cannot start with a BOM
		return string(raw)
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), raw) // decoders replace bad input, and never fail
	return string(text)
}

// LF turns Windows line ends into plain ones.
func LF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// Hash is the SHA-256 of the file's bytes, in hex.
func (f File) Hash() string {
	sum := sha256.Sum256(f.raw)
	return hex.EncodeToString(sum[:])
}

// Bytes is the file as it is saved.
func (f File) Bytes() []byte { return f.raw }

// New returns a UTF-8 file that holds exactly content.
func New(content string) File {
	return File{Text: LF(content), raw: []byte(content), decoded: content, charset: encoding.Nop}
}

// Encoding returns the encoding that was given to Read. A BOM overrides it.
func (f File) Encoding() encoding.Encoding { return f.charset }

// Lossless reports whether saving the text would give the same bytes.
func (f File) Lossless() bool {
	again, err := f.encode(f.decoded)
	return err == nil && bytes.Equal(again, f.raw)
}

// Apply makes edits to Text, given in order.
// New lines end as most of the file's do, and no byte outside the edits changes.
func (f File) Apply(edits iter.Seq[udiff.Edit]) (File, error) {
	if !f.Lossless() {
		return File{}, errors.New("its UTF-16 is damaged, so saving it would alter other parts")
	}
	crlf := 2*(len(f.decoded)-len(f.Text)) > strings.Count(f.Text, "\n")
	var out strings.Builder
	rest, done := f.decoded, 0
	for edit := range edits {
		var kept string
		kept, rest = split(rest, edit.Start-done)
		_, rest = split(rest, edit.End-edit.Start)
		done = edit.End
		if crlf {
			edit.New = strings.ReplaceAll(edit.New, "\n", "\r\n")
		}
		out.WriteString(kept)
		out.WriteString(edit.New)
	}
	out.WriteString(rest)
	raw, err := f.encode(out.String())
	if err != nil {
		return File{}, fmt.Errorf("the new text has a character that its encoding, %v, lacks", f.charset)
	}
	return File{Text: LF(out.String()), raw: raw, decoded: out.String(), charset: f.charset}, nil
}

// split cuts text after n bytes, counting CRLF as one.
func split(text string, n int) (before, after string) {
	end := 0
	for range n {
		if strings.HasPrefix(text[end:], "\r\n") {
			end++
		}
		end++
	}
	return text[:end], text[end:]
}

// encode saves text with the BOM and encoding of f.
func (f File) encode(text string) ([]byte, error) {
	switch {
	case bytes.HasPrefix(f.raw, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(f.raw, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(f.raw, []byte("\uFEFF")):
		return []byte("\uFEFF" + text), nil
	}
	return f.charset.NewEncoder().Bytes([]byte(text))
}

const (
	blockSize   = 64 << 10
	longestLine = 1 << 20
)

var buffers = sync.Pool{New: func() any { return new([blockSize]byte) }}

// Scan gives visit the text that Read would, in blocks of whole lines, until it returns false.
// It takes the same memory for a file of any size, so a line of over a megabyte comes in pieces.
func Scan(r io.Reader, charset encoding.Encoding, visit func(block string) bool) error {
	buffer := buffers.Get().(*[blockSize]byte)
	defer buffers.Put(buffer)
	n, err := io.ReadFull(r, buffer[:])
	switch {
	case err != nil && !ended(err):
		return err
	case isBinary(buffer[:n], charset):
		return ErrBinary
	case err != nil:
		visit(LF(decode(buffer[:n], charset)))
		return nil
	}
	whole := io.MultiReader(bytes.NewReader(bytes.Clone(buffer[:])), r)
	text := bufio.NewReaderSize(transform.NewReader(whole, unicode.BOMOverride(charset.NewDecoder())), longestLine)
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
