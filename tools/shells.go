package tools

import (
	"io"
	"strconv"
	"strings"
	"sync"

	"agent/reins/tools/internal/spool"
)

const (
	outputPrefix = "output:" // with a number, a name that the smallest model can copy
	pathsListed  = 5
)

// Shells is what one session's commands leave behind: those in the background, and outputs too long to show.
// It also knows the folders lent to the session. It is safe for concurrent use.
type Shells struct {
	outputs *spool.Folder

	mu   sync.Mutex
	jobs []*job // those that run, oldest first
	lent []Folder
}

// NewShells keeps outputs in a folder, which it makes when it first needs it.
func NewShells(folder string) *Shells { return &Shells{outputs: spool.In(folder)} }

// Close ends the commands that are still running.
func (s *Shells) Close() {
	if s != nil {
		stopAll(s.running())
	}
}

// Paths lists the kept outputs, the latest few, and the files of lent folders, by the names that read_file takes.
func (s *Shells) Paths() []string {
	if s == nil {
		return nil
	}
	var names []string
	numbers := s.outputs.Numbers()
	for _, number := range numbers[max(len(numbers)-pathsListed, 0):] {
		names = append(names, outputName(number))
	}
	for _, folder := range s.folders() {
		names = append(names, folder.Files...)
	}
	return names
}

// locate returns the file behind one of those names.
func (s *Shells) locate(name string) (file string, found bool) {
	if s == nil {
		return "", false
	}
	return s.outputs.Find(outputNumber(name))
}

// keep stores a whole output, and returns its name, or "" if it could not.
func (e Env) keep(text string) string {
	if e.Shells == nil {
		return ""
	}
	file, err := e.Shells.outputs.Create()
	if err != nil {
		return ""
	}
	_, _ = io.WriteString(file, text) // Close reports it
	if file.Close("") != nil {
		return ""
	}
	return outputName(file.Number)
}

func outputName(number int) string { return outputPrefix + strconv.Itoa(number) }

// outputNumber is 0 for what is not the name of an output.
func outputNumber(name string) int {
	digits, found := strings.CutPrefix(name, outputPrefix)
	if !found {
		return 0
	}
	number, _ := strconv.Atoi(strings.TrimSpace(digits))
	return number
}
