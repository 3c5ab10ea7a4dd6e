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
	errTooLarge = fmt.Errorf("larger than %d MB", MaxSize>>20)
)

// File is the content of a text file.
type File struct {
	Text string // with LF line ends and no BOM; bytes that are not UTF-8 are left as they are

	saved   []byte
	decoded string // Text with the file's own line ends
	named   encoding.Encoding
}

// Read decodes a file by its BOM if it has one, and otherwise as named; encoding.Nop stands for UTF-8.
func Read(r io.Reader, named encoding.Encoding) (File, error) {
	buffered := bufio.NewReader(io.LimitReader(r, MaxSize+1))
	start, _ := buffered.Peek(buffered.Size()) // a lasting error comes again below
	if isBinary(start, named) {
		return File{}, ErrBinary
	}
	saved, err := io.ReadAll(buffered)
	if err != nil {
		return File{}, err
	}
	if len(saved) > MaxSize {
		return File{}, errTooLarge
	}
	decoded := decode(saved, named)
	return File{Text: LF(decoded), saved: saved, decoded: decoded, named: named}, nil
}

func isBinary(start []byte, named encoding.Encoding) bool {
	start = start[:min(len(start), 4096)]
	return bytes.IndexByte(start, 0) >= 0 && strings.Contains(decode(start, named), "\x00")
}

func decode(saved []byte, named encoding.Encoding) string {
	if named == encoding.Nop && (len(saved) == 0 || saved[0] < 0xEF) { // no BOM starts so
		return string(saved)
	}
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
	return File{Text: LF(content), saved: []byte(content), decoded: content, named: encoding.Nop}
}

// Encoding is the one that the file was read in, but for its BOM.
func (f File) Encoding() encoding.Encoding { return f.named }

// Lossless reports whether saving the text would give the same bytes.
func (f File) Lossless() bool {
	again, err := f.encode(f.decoded)
	return err == nil && bytes.Equal(again, f.saved)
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
	saved, err := f.encode(out.String())
	if err != nil {
		return File{}, fmt.Errorf("the new text has a character that its encoding, %v, lacks", f.named)
	}
	return File{Text: LF(out.String()), saved: saved, decoded: out.String(), named: f.named}, nil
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
	return f.named.NewEncoder().Bytes([]byte(text))
}
