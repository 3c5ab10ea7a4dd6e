// Package spool keeps long outputs as numbered files in one folder, within limits, for their owner alone.
//
// The folder is the only record, so a number still works after a restart. The newest file is never removed,
// so no number is used twice.
package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	maxFile   = 64 << 20  // bytes of one output
	maxFolder = 256 << 20 // bytes of all that are finished
	maxFiles  = 200
	noteRoom  = 1 << 10 // the part of maxFile that is kept for closing notes
	extension = ".txt"
)

// Folder is safe for concurrent use, by several processes too.
type Folder struct {
	path    string
	writing sync.Map // the numbers of the files that this process has open
}

// In returns the folder at path, which is made with its first file.
func In(path string) *Folder { return &Folder{path: path} }

// Numbers lists the files, oldest first.
func (f *Folder) Numbers() []int {
	entries, _ := os.ReadDir(f.path) // no folder, no files
	var numbers []int
	for _, entry := range entries {
		if number, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), extension)); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Find returns the path of a file, if it is still kept.
func (f *Folder) Find(number int) (path string, found bool) {
	if number <= 0 {
		return "", false
	}
	if info, err := os.Lstat(f.name(number)); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	return f.name(number), true
}

func (f *Folder) name(number int) string {
	return filepath.Join(f.path, strconv.Itoa(number)+extension)
}

// Create starts the next file.
func (f *Folder) Create() (*File, error) {
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return nil, err
	}
	for number := slices.Max(append(f.Numbers(), 0)) + 1; ; number++ {
		file, err := os.OpenFile(f.name(number), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			f.writing.Store(number, true)
			return &File{Number: number, folder: f, file: file}, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
}

// prune removes the oldest files until the rest are within the limits.
func (f *Folder) prune() {
	var size, count int64
	for _, number := range slices.Backward(f.Numbers()) {
		info, err := os.Lstat(f.name(number))
		if _, open := f.writing.Load(number); open || err != nil {
			continue
		}
		if size, count = size+info.Size(), count+1; size > maxFolder || count > maxFiles {
			_ = os.Remove(f.name(number)) // the next prune tries again
		}
	}
}

// File is one output as it is written.
type File struct {
	Number int

	folder  *Folder
	file    *os.File
	size    int
	dropped int64
	midLine bool
	err     error
}

// Write takes everything, and drops what is past the limit or follows a fault: neither is a reason to stop a command.
func (f *File) Write(data []byte) (int, error) {
	fits := min(len(data), maxFile-noteRoom-f.size)
	f.size += fits
	f.dropped += int64(len(data) - fits)
	f.put(data[:fits])
	return len(data), nil
}

func (f *File) put(data []byte) {
	if f.err == nil && len(data) > 0 {
		_, f.err = f.file.Write(data)
		f.midLine = data[len(data)-1] != '\n'
	}
}

func (f *File) note(text string) {
	if f.midLine {
		f.put([]byte("\n"))
	}
	f.put([]byte("[" + text + "]\n"))
}

// Close ends the file with a short note, unless that is empty, and reports any fault in writing it.
func (f *File) Close(note string) error {
	if f.dropped > 0 {
		f.note(fmt.Sprintf("Only the first %d MB were kept. %d more bytes followed.", maxFile>>20, f.dropped))
	}
	if note != "" {
		f.note(note)
	}
	err := errors.Join(f.err, f.file.Close())
	f.folder.writing.Delete(f.Number)
	f.folder.prune()
	return err
}
