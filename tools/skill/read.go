package skill

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/textfile"
)

const (
	maxFileSize = 1 << 20 // of a SKILL.md or a schema
	maxName     = 64
)

// Read reads the skill in a folder. It can be used only if there are no faults.
func Read(folder string) (Skill, []Fault) {
	path := fileIn(folder)
	text, err := readText(path)
	if err != nil {
		return Skill{}, []Fault{unreadable(path, err)}
	}
	absolute, _ := filepath.Abs(folder) // the file in it has just been read
	s, faults := parse(path, filepath.Base(absolute), text)
	if s.Folder, err = filepath.EvalSymlinks(absolute); err != nil {
		return Skill{}, []Fault{unreadable(folder, err)}
	}
	scripts, more := readScripts(filepath.Join(s.Folder, "tools"))
	s.Path, s.Scripts = path, scripts
	return s, append(faults, more...)
}

// IsName reports whether a skill can be called so.
func IsName(name string) bool {
	return name != "" && len(name) <= maxName && name[0] != '-' && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	})
}

// readText gives UTF-8 with LF line ends, however the file was saved.
func readText(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular(): // a pipe would be waited on for ever
		return "", errors.New("it is not an ordinary file")
	case info.Size() > maxFileSize:
		return "", fmt.Errorf("it is over %d MB; move the long parts to other files", maxFileSize>>20)
	}
	source, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer source.Close()
	file, err := textfile.Read(source, encoding.Nop)
	return clip.Valid(file.Text), err
}
