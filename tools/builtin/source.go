package builtin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"agent/reins/tools"
	"agent/reins/tools/internal/document"
	"agent/reins/tools/internal/fspath"
	"agent/reins/tools/internal/textfile"
	"agent/reins/tools/secret"
)

// source is a file that a call reads: one of the user's, or a kept output.
type source struct {
	fspath.Path
	kept bool   // it is one of the session's outputs, and no file of the user's
	why  string // why reading it needs approval; "" if it does not
}

func (e callEnv) locateSource(name string) (source, error) {
	if e.Session != nil {
		if file, found := e.Session.Outputs.Find(name); found {
			target := fspath.Resolve(e.Workspace, file)
			target.Name = name
			return source{Path: target, kept: true}, nil
		}
	}
	target, open, err := e.locateToRead(name)
	var why []string
	if !open {
		why = append(why, whyOutside)
	}
	if holdsSecrets(name, target) {
		why = append(why, secret.WhyAsk)
	}
	return source{Path: target, why: strings.Join(why, ", and ")}, err
}

// readAction returns an action that only reads, under the call's timeout. It needs approval unless why is empty. Nothing is
// read before it runs.
func (e callEnv) readAction(why, subject string, run func(context.Context) tools.Result) tools.Action {
	return tools.Action{Effect: riskyIf(why, tools.Read), Why: why, Subject: subject, Run: func(ctx context.Context) tools.Result {
		ctx, cancel := context.WithTimeout(ctx, e.timeout())
		defer cancel()
		return run(ctx)
	}}
}

// scan passes the text of a file or a PDF to visit in blocks. It returns the file's hash, or "" if visit stopped early.
func (s source) scan(ctx context.Context, charset encoding.Encoding, visit func(block string) bool) (hash string, err error) {
	file, err := s.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum, whole := sha256.New(), true
	content := io.TeeReader(file, sum)
	if isPDF(file) {
		text, err := pdfText(ctx, content)
		if err != nil {
			return "", err
		}
		visit(text)
	} else {
		err = textfile.Scan(content, charset, func(block string) bool {
			whole = ctx.Err() == nil && visit(block)
			return whole
		})
	}
	if !whole {
		return "", ctx.Err()
	}
	return hex.EncodeToString(sum.Sum(nil)), err
}

// isPDF reports whether the file is a PDF, of which scan gives only the extracted text.
func (s source) isPDF() bool {
	file, err := s.Open()
	if err != nil {
		return false
	}
	defer file.Close()
	return isPDF(file)
}

func isPDF(file *os.File) bool {
	var start [8]byte
	n, _ := file.ReadAt(start[:], 0) // a real error recurs on the next read
	return document.IsPDF(start[:n])
}

var errPDF = errors.New("a PDF that cannot be read")

// pdfText extracts a PDF's text. If it fails part way, it returns the earlier pages, provided that they have text.
func pdfText(ctx context.Context, content io.Reader) (string, error) {
	text, err := document.PDF(ctx, content)
	if err == nil {
		return text, nil
	}
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "[Page ") {
			return withNote(text, "The rest of this PDF cannot be read: %v.", err), nil
		}
	}
	return "", fmt.Errorf("%w: %w", errPDF, err)
}

// lookupEncoding finds an encoding by name. For UTF-8 it returns encoding.Nop, so that invalid bytes can be detected and
// reported.
func lookupEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	charset, err := htmlindex.Get(name)
	if err != nil || charset == encoding.Replacement {
		return nil, fmt.Errorf("There is no encoding %.40q. Leave it out, or try gbk, big5, shift_jis, euc-kr, windows-1252 or utf-16le.", name)
	}
	if canonical, _ := htmlindex.Name(charset); canonical == "utf-8" {
		return encoding.Nop, nil
	}
	return charset, nil
}

// encodings remembers which encoding a file was read in, so that changes are saved in it too. It is keyed by the content's
// hash, so it forgets a file that has been converted. A nil one remembers nothing.
type encodings struct{ byHash sync.Map }

// learn remembers a file's encoding, unless the file is valid UTF-8 or does not survive a round trip through it.
func (e *encodings) learn(target fspath.Path, charset encoding.Encoding) {
	if charset == encoding.Nop {
		return
	}
	if plain, err := target.Read(encoding.Nop); err == nil && utf8.ValidString(plain.Text) {
		return
	}
	if file, err := target.Read(charset); err == nil && file.Lossless() {
		e.set(file.Hash(), charset)
	}
}

func (e *encodings) set(hash string, charset encoding.Encoding) {
	if e != nil && charset != encoding.Nop {
		e.byHash.Store(hash, charset)
	}
}

func (e *encodings) of(target fspath.Path) encoding.Encoding {
	if hash, err := hashFile(target); e != nil && err == nil {
		if charset, known := e.byHash.Load(hash); known {
			return charset.(encoding.Encoding)
		}
	}
	return encoding.Nop
}

// hashFile returns the SHA-256 of a file in hex, or "" if there is no file.
func hashFile(target fspath.Path) (string, error) {
	file, err := target.Open()
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}
