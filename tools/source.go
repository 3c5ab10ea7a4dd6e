package tools

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/document"
	"agent/reins/tools/internal/place"
	"agent/reins/tools/internal/textfile"
	"agent/reins/tools/secret"
)

// source is a place whose content a call would show.
type source struct {
	place.Place
	kept bool   // it is one of the session's outputs, and no file of the user's
	why  string // to ask first
}

func (e Env) locateSource(name string) (source, error) {
	if file, found := e.Shells.locate(name); found {
		at := place.Resolve(e.Workspace, file)
		at.Name = name
		return source{Place: at, kept: true}, nil
	}
	at, open, err := e.locateToRead(name)
	var why []string
	if !open {
		why = append(why, whyOutside)
	}
	if holdsSecrets(name, at) {
		why = append(why, secret.WhyAsk)
	}
	return source{Place: at, why: strings.Join(why, ", and ")}, err
}

// holdsSecrets goes by the name that was given, and by the one that its links lead to.
func holdsSecrets(name string, at place.Place) bool {
	if !secret.IsFile(name) && !secret.IsFile(at.Abs()) {
		return false
	}
	info, err := at.Stat()
	return err != nil || !info.IsDir()
}

// reading is an action that only looks. It learns nothing until it runs.
func (e Env) reading(why, subject string, run func(context.Context) Result) Action {
	action := Action{Effect: Read, Why: why, Subject: subject, Run: func(ctx context.Context) Result {
		ctx, cancel := context.WithTimeout(ctx, e.timeout())
		defer cancel()
		return run(ctx)
	}}
	if why != "" {
		action.Effect = Risky
	}
	return action
}

// scan gives visit the text of a file or a PDF as textfile.Scan does. It returns the file's hash, unless visit stopped it.
func (s source) scan(ctx context.Context, named encoding.Encoding, visit func(block string) bool) (hash string, err error) {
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
		err = textfile.Scan(content, named, func(block string) bool {
			whole = ctx.Err() == nil && visit(block)
			return whole
		})
	}
	if !whole {
		return "", ctx.Err()
	}
	return hex.EncodeToString(sum.Sum(nil)), err
}

// isPDF reports whether scan gives extracted text, and not the file's own.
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
	n, _ := file.ReadAt(start[:], 0) // a lasting error comes again when it is read
	return document.IsPDF(start[:n])
}

var errPDF = errors.New("a PDF that cannot be read")

// pdfText makes do with the pages before a fault, if they have any text.
func pdfText(ctx context.Context, content io.Reader) (string, error) {
	text, err := document.PDF(ctx, content)
	if err == nil {
		return text, nil
	}
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "[Page ") {
			return footed(text, "The rest of this PDF cannot be read: %v.", err), nil
		}
	}
	return "", fmt.Errorf("%w: %w", errPDF, err)
}
