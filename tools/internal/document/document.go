// Package document converts PDFs, Word and Excel files, notebooks and HTML to text. Start at [KindOf], [Text] and [Markdown].
//
// A damaged or hostile document can make a parser loop or use all memory, and a goroutine cannot be killed. So the
// conversion runs in a subprocess, which is a second copy of the running program.
package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"time"
)

// The limits for one document.
const (
	maxSize   = 128 << 20
	maxText   = 32 << 20
	maxMemory = 768 << 20
	maxTime   = time.Minute
)

// converterName is the name that the second copy is started under.
const converterName = "reins-converter"

// exitRefused is the exit status of a converter that has written its reason to stderr.
const exitRefused = 3

var errDamaged = errors.New("it is damaged, or in a form that cannot be read here")

// The converter starts here and not in main, so that it works in any program that holds this package.
func init() {
	if len(os.Args) == 3 && os.Args[0] == converterName {
		go enforceLimits()
		if err := convert(Kind(os.Args[1]), os.Args[2]); err != nil {
			exitWithError(err)
		}
		os.Exit(0)
	}
}

// Text converts a document. An error may come with the text before it.
func Text(ctx context.Context, kind Kind, data io.Reader) (string, error) {
	if kind == Office {
		return "", errors.New("it is damaged, has a password, or is in an old format such as .doc or .xls; save it as .docx or .xlsx with no password")
	}
	return convertInSubprocess(ctx, data, kind, "")
}

// Markdown converts a page in UTF-8, whose links are relative to address.
func Markdown(ctx context.Context, html io.Reader, address string) (string, error) {
	return convertInSubprocess(ctx, html, page, address)
}

func convertInSubprocess(ctx context.Context, input io.Reader, kind Kind, address string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	var text, reason bytes.Buffer
	converter := exec.CommandContext(ctx, self, string(kind), address)
	converter.Args[0], converter.Env = converterName, []string{}
	converter.Stdin, converter.Stdout, converter.Stderr = input, &text, &reason
	err = converter.Run()
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil:
		err = errors.New("it took too long")
	case exited && exit.ExitCode() == exitRefused:
		err = errors.New(reason.String())
	case exited:
		err = errDamaged
	}
	return text.String(), err
}

func convert(kind Kind, address string) error {
	data, err := io.ReadAll(io.LimitReader(os.Stdin, maxSize+1))
	switch {
	case err != nil:
		return err
	case len(data) > maxSize:
		return fmt.Errorf("it is larger than %d MB", maxSize>>20)
	}
	switch out := (&limitedStdout{maxText}); kind {
	case PDF:
		return writePDF(out, data)
	case Word:
		return writeWord(out, data)
	case Workbook:
		return writeWorkbook(out, data)
	case Notebook:
		return writeNotebook(out, data)
	default:
		return writeMarkdown(out, data, address)
	}
}

// limitedStdout writes to stdout, and fails after room bytes.
type limitedStdout struct{ room int }

func (l *limitedStdout) Write(text []byte) (int, error) {
	if l.room -= len(text); l.room < 0 {
		return 0, fmt.Errorf("it has more than %d MB of text", maxText>>20)
	}
	return os.Stdout.Write(text)
}

// enforceLimits ends the converter if it uses too much memory or time. The time limit also ends one whose parent has died.
func enforceLimits() {
	debug.SetMaxStack(32 << 20)
	debug.SetMemoryLimit(maxMemory / 2)
	var memory runtime.MemStats
	for start := time.Now(); time.Since(start) < maxTime; time.Sleep(20 * time.Millisecond) {
		if runtime.ReadMemStats(&memory); memory.HeapAlloc > maxMemory {
			exitWithError(fmt.Errorf("it is damaged or too complex: it took over %d MB of memory", maxMemory>>20))
		}
	}
	exitWithError(errors.New("it took too long"))
}

func exitWithError(reason error) {
	fmt.Fprint(os.Stderr, reason)
	os.Exit(exitRefused)
}
