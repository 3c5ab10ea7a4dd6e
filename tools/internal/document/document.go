// Package document converts PDFs, Word and Excel files, notebooks and HTML to text. Start at [KindOf] and [Converter].
//
// A damaged or hostile document can make a parser loop or use all memory, and a goroutine cannot be killed. So the
// conversion runs in a subprocess, which is a second copy of the running program.
package document

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/klippa-app/go-pdfium"
)

// The limits for one document.
const (
	maxSize   = 128 << 20
	maxText   = 32 << 20
	maxMemory = 768 << 20
	maxTime   = time.Minute

	maxCompileTime = 10 * time.Minute // for PDFium, which takes seconds unless the machine is very slow
)

// converterName is the name that the second copy is started under.
const converterName = "reins-converter"

// ready is what a converter writes first. The time for its document starts then.
const ready = "\n"

// exitRefused is the exit status of a converter that has written its reason to stderr.
const exitRefused = 3

var (
	errDamaged  = errors.New("it is damaged, or in a form that cannot be read here")
	errTooSlow  = errors.New("it took too long")
	errTooLarge = fmt.Errorf("it is larger than %d MB", maxSize>>20)
)

// The converter starts here and not in main, so that it works in any program that holds this package.
func init() {
	if len(os.Args) == 4 && os.Args[0] == converterName {
		go enforceLimits()
		if err := convert(Kind(os.Args[1]), os.Args[2], os.Args[3]); err != nil {
			exitWithError(err)
		}
		os.Exit(0)
	}
}

// Converter converts documents. It keeps its own time, so that compiling PDFium does not count against a document.
type Converter struct {
	Timeout  time.Duration // for one document; at most a minute, which is also the default
	CacheDir string        // no command may write here, since it gets machine code; with "", every PDF waits for the compiler
}

// Text converts a document of a size in bytes. An error may come with the text before it.
func (c Converter) Text(ctx context.Context, kind Kind, data io.Reader, size int64) (string, error) {
	switch {
	case kind == Office:
		return "", errors.New("it is damaged, has a password, or is in an old format such as .doc or .xls; save it as .docx or .xlsx with no password")
	case size > maxSize:
		return "", errTooLarge
	}
	return c.run(ctx, data, kind, "")
}

// Markdown converts a page in UTF-8, whose links are relative to address.
func (c Converter) Markdown(ctx context.Context, html io.Reader, address string) (string, error) {
	return c.run(ctx, html, page, address)
}

// run starts the subprocess, which calls convert.
func (c Converter) run(ctx context.Context, input io.Reader, kind Kind, address string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if c.CacheDir != "" {
		c.CacheDir = filepath.Join(c.CacheDir, "pdfium")
	}
	timed, stop := context.WithCancel(ctx)
	defer stop()
	limit := time.AfterFunc(maxCompileTime, stop)
	defer limit.Stop()
	converter := exec.CommandContext(timed, self, string(kind), address, c.CacheDir)
	converter.Args[0], converter.Env = converterName, []string{}
	var reason bytes.Buffer
	converter.Stdin, converter.Stderr = input, &reason
	output, err := converter.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := converter.Start(); err != nil {
		return "", err
	}
	_, _ = io.CopyN(io.Discard, output, int64(len(ready))) // Wait reports what went wrong
	limit.Reset(min(cmp.Or(c.Timeout, maxTime), maxTime))
	text, _ := io.ReadAll(output)
	err = converter.Wait()
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err != nil && timed.Err() != nil:
		err = errTooSlow
	case exited && exit.ExitCode() == exitRefused:
		err = errors.New(reason.String())
	case exited:
		err = errDamaged
	}
	return string(text), err
}

// convert runs in the subprocess.
func convert(kind Kind, address, cacheDir string) (err error) {
	var reader pdfium.Pdfium
	if kind == PDF {
		if reader, err = startPDFium(cacheDir); err != nil {
			return fmt.Errorf("the PDF reader did not start: %.200w", err)
		}
	}
	fmt.Print(ready)
	data, err := io.ReadAll(io.LimitReader(os.Stdin, maxSize+1))
	switch {
	case err != nil:
		return err
	case len(data) > maxSize:
		return errTooLarge
	}
	switch out := (&limitedStdout{maxText}); kind {
	case PDF:
		return writePDF(out, reader, data)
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

// enforceLimits ends the converter if it uses too much memory, or has outlived its parent's limits, as when that has died.
// PDFium's memory is part of the heap.
func enforceLimits() {
	debug.SetMaxStack(32 << 20)
	debug.SetMemoryLimit(maxMemory / 2)
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}} // ReadMemStats would wait for PDFium to return
	for start := time.Now(); time.Since(start) < maxCompileTime+maxTime; time.Sleep(20 * time.Millisecond) {
		if metrics.Read(heap); heap[0].Value.Uint64() > maxMemory {
			exitWithError(fmt.Errorf("it is damaged or too complex: it took over %d MB of memory", maxMemory>>20))
		}
	}
	exitWithError(errTooSlow)
}

func exitWithError(reason error) {
	fmt.Fprint(os.Stderr, reason)
	os.Exit(exitRefused)
}
