// Package textfile shows a file as plain text, and puts changes back in the form that the file was saved in.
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
	ErrTooLarge = fmt.Errorf("larger than %d MB", MaxSize>>20)
)

// File is the content of a text file. The zero File is an empty one.
type File struct {
	Text string // with LF line ends and no BOM; bytes that are not UTF-8 are left as they are

	saved   []byte
	decoded string // Text with the file's own line ends
}

// Read decodes a file by its BOM if it has one, and otherwise as named; encoding.Nop stands for UTF-8.
func Read(r io.Reader, named encoding.Encoding) (File, error) {
	buffered := bufio.NewReader(io.LimitReader(r, MaxSize+1))
	start, _ := buffered.Peek(buffered.Size()) // a lasting error comes again below
	if strings.Contains(decode(start, named), "\x00") {
		return File{}, ErrBinary
	}
	saved, err := io.ReadAll(buffered)
	if err != nil {
		return File{}, err
	}
	if len(saved) > MaxSize {
		return File{}, ErrTooLarge
	}
	decoded := decode(saved, named)
	return File{Text: LF(decoded), saved: saved, decoded: decoded}, nil
}

func decode(saved []byte, named encoding.Encoding) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), saved) // decoders replace bad input, and never fail
	return string(text)
}

// LF turns Windows line ends into plain ones.
func LF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// Hash is the SHA-256 of the file's bytes, in hex.
func (f File) Hash() string {
	sum := sha256.Sum256(f.saved)
	return hex.EncodeToString(sum[:])
}

// Bytes is the file as it is saved.
func (f File) Bytes() []byte { return f.saved }

// New is a file that holds exactly content.
func New(content string) File {
	return File{Text: LF(content), saved: []byte(content), decoded: content}
}

// Apply makes edits to Text, given in order, in a file that was read with no named encoding.
// New lines end as most of the file's do, and no byte outside the edits changes.
func (f File) Apply(edits iter.Seq[udiff.Edit]) (File, error) {
	if again, err := f.encode(f.decoded); err != nil || !bytes.Equal(again, f.saved) {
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
	saved, err := f.encode(out.String())
	return File{Text: LF(out.String()), saved: saved, decoded: out.String()}, err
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
	case bytes.HasPrefix(f.saved, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(f.saved, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(f.saved, []byte("\uFEFF")):
		return []byte("\uFEFF" + text), nil
	}
	return []byte(text), nil
}
