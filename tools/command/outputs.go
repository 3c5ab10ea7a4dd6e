package command

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	maxOutputSize = 64 << 20  // bytes of one output
	maxTotalSize  = 256 << 20 // bytes of all that are finished
	maxOutputs    = 200
	noteRoom      = 1 << 10 // the part of maxOutputSize that is kept for closing notes
	extension     = ".txt"
)

// OutputPrefix and a number make the name of an output. The smallest model can copy such a name.
const OutputPrefix = "output:"

// Outputs keeps long outputs as numbered files in one folder that only its owner can read. It is safe for concurrent use, by
// several processes too.
//
// The folder is the only record, so a number still works after a restart. The newest file is never removed, so no number is
// used twice.
type Outputs struct {
	path    string
	writing sync.Map // the numbers of the files that this process has open
}

// NewOutputs returns the outputs kept in the folder at path, which is made with the first file.
func NewOutputs(path string) *Outputs { return &Outputs{path: path} }

// OutputName is the path under which the model knows an output, such as "output:3".
func OutputName(number int) string { return OutputPrefix + strconv.Itoa(number) }

// OutputNumber is the inverse of OutputName. It returns 0 for any other path.
func OutputNumber(name string) int {
	digits, found := strings.CutPrefix(name, OutputPrefix)
	if !found {
		return 0
	}
	number, _ := strconv.Atoi(strings.TrimSpace(digits))
	return number
}

// Keep stores a whole output and returns its name, or "" if it could not be stored.
func (o *Outputs) Keep(text string) string {
	file, err := o.create()
	if err != nil {
		return ""
	}
	_, _ = io.WriteString(file, text) // Close reports any error
	if file.Close("") != nil {
		return ""
	}
	return OutputName(file.number)
}

// Find returns the file that holds the output with this name, if it is still kept.
func (o *Outputs) Find(name string) (path string, found bool) {
	number := OutputNumber(name)
	if number <= 0 {
		return "", false
	}
	if info, err := os.Lstat(o.pathOf(number)); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	return o.pathOf(number), true
}

// Latest returns the names of the last few outputs, oldest first.
func (o *Outputs) Latest(count int) (names []string) {
	numbers := o.numbers()
	for _, number := range numbers[max(len(numbers)-count, 0):] {
		names = append(names, OutputName(number))
	}
	return names
}

// numbers lists the files, oldest first.
func (o *Outputs) numbers() []int {
	entries, _ := os.ReadDir(o.path) // no folder, no files
	var numbers []int
	for _, entry := range entries {
		if number, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), extension)); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func (o *Outputs) pathOf(number int) string {
	return filepath.Join(o.path, strconv.Itoa(number)+extension)
}

// create starts the next file.
func (o *Outputs) create() (*outputFile, error) {
	if err := os.MkdirAll(o.path, 0o700); err != nil {
		return nil, err
	}
	for number := slices.Max(append(o.numbers(), 0)) + 1; ; number++ {
		file, err := os.OpenFile(o.pathOf(number), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			o.writing.Store(number, true)
			return &outputFile{number: number, outputs: o, file: file}, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
}

// prune removes the oldest files until the rest are within the limits.
func (o *Outputs) prune() {
	var size, count int64
	for _, number := range slices.Backward(o.numbers()) {
		info, err := os.Lstat(o.pathOf(number))
		if _, open := o.writing.Load(number); open || err != nil {
			continue
		}
		if size, count = size+info.Size(), count+1; size > maxTotalSize || count > maxOutputs {
			_ = os.Remove(o.pathOf(number)) // the next prune tries again
		}
	}
}

// outputFile is one output while it is being written.
type outputFile struct {
	number int

	outputs *Outputs
	file    *os.File
	size    int
	dropped int64
	midLine bool
	err     error
}

// Write never fails, since that would stop the command. It drops what is past the size limit or follows an error.
func (f *outputFile) Write(data []byte) (int, error) {
	fits := min(len(data), maxOutputSize-noteRoom-f.size)
	f.size += fits
	f.dropped += int64(len(data) - fits)
	f.put(data[:fits])
	return len(data), nil
}

func (f *outputFile) put(data []byte) {
	if f.err == nil && len(data) > 0 {
		_, f.err = f.file.Write(data)
		f.midLine = data[len(data)-1] != '\n'
	}
}

func (f *outputFile) note(text string) {
	if f.midLine {
		f.put([]byte("\n"))
	}
	f.put([]byte("[" + text + "]\n"))
}

// Close ends the file with a short note, unless that is empty, and reports any error in writing it.
func (f *outputFile) Close(note string) error {
	if f.dropped > 0 {
		f.note(fmt.Sprintf("Only the first %d MB were kept. %d more bytes followed.", maxOutputSize>>20, f.dropped))
	}
	if note != "" {
		f.note(note)
	}
	err := errors.Join(f.err, f.file.Close())
	f.outputs.writing.Delete(f.number)
	f.outputs.prune()
	return err
}
