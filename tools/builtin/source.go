package builtin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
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

	converted *converted // if it is a document; set by sourceAction
}

// converted is the text of a document, or why it has none.
type converted struct {
	scanned
	text string
	err  error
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

// sourceAction is readAction for a source. A document is converted before the call's time starts, since the converter keeps
// its own.
func (e callEnv) sourceAction(from source, subject string, run func(context.Context, source) tools.Result) tools.Action {
	action := e.readAction(from.why, subject, nil)
	action.Run = func(ctx context.Context) tools.Result {
		from := from
		from.converted = from.convert(ctx, e.converter())
		ctx, cancel := context.WithTimeout(ctx, e.timeout())
		defer cancel()
		return run(ctx, from)
	}
	return action
}

func (e callEnv) converter() document.Converter {
	return document.Converter{Timeout: e.timeout(), CacheDir: e.CacheDir}
}

// scanned is what scan has learned of a file.
type scanned struct {
	hash string        // "" if the scan stopped early
	kind document.Kind // if the text was converted from a document
}

// scan passes the text of a file or a document to visit in blocks.
func (s source) scan(ctx context.Context, charset encoding.Encoding, visit func(block string) bool) (scanned, error) {
	if s.converted != nil {
		if s.converted.err == nil {
			visit(s.converted.text)
		}
		return s.converted.scanned, s.converted.err
	}
	file, err := s.Open()
	if err != nil {
		return scanned{}, err
	}
	defer file.Close()
	sum, whole := sha256.New(), true
	err = textfile.Scan(io.TeeReader(file, sum), charset, func(block string) bool {
		whole = ctx.Err() == nil && visit(block)
		return whole
	})
	if !whole {
		return scanned{}, ctx.Err()
	}
	return scanned{hash: hex.EncodeToString(sum.Sum(nil))}, err
}

var errDocument = errors.New("that cannot be read")

// convert returns nil for what is to be read as plain text. If a document fails part way, it returns the earlier part,
// provided that it has text.
func (s source) convert(ctx context.Context, converter document.Converter) *converted {
	file, err := s.Open()
	if err != nil {
		return nil // scan reports it
	}
	defer file.Close()
	info, err := file.Stat()
	kind := document.KindOf(file)
	if err != nil || kind == "" || s.kept {
		return nil
	}
	sum := sha256.New()
	text, err := converter.Text(ctx, kind, io.TeeReader(file, sum), info.Size())
	switch {
	case ctx.Err() != nil:
		return &converted{err: ctx.Err()}
	case err != nil && kind == document.Notebook: // that is still JSON, and may need mending
		return nil
	case err != nil && !hasContent(text):
		return &converted{err: fmt.Errorf("%s %w: %w", kind, errDocument, err)}
	case err != nil:
		text = withNote(text, "The rest cannot be read: %v.", err)
	case text == "":
		text = withNote("", "This is %s with no text.", kind)
	}
	return &converted{scanned: scanned{hex.EncodeToString(sum.Sum(nil)), kind}, text: textfile.LF(text)}
}

// hasContent reports whether a document's text is more than the headings of its pages or sheets.
func hasContent(text string) bool {
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "[Page ") && !strings.HasPrefix(line, "[Sheet ") {
			return true
		}
	}
	return false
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
