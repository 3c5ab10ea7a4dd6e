package skill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const mostSkills = 1000 // on one shelf

// Shelf is a folder of skills.
type Shelf struct {
	Path    string
	Foreign bool // it is a workspace's
}

// Shelves lists where skills are kept, strongest first: a workspace cannot replace one of the user's own.
// own is the folder of the user's config. An empty home or workspace is left out.
func Shelves(own, home, workspace string) []Shelf {
	shelves := []Shelf{{Path: filepath.Join(own, "skills")}}
	if home != "" {
		shelves = append(shelves, Shelf{Path: filepath.Join(home, ".agents", "skills")}, Shelf{Path: filepath.Join(home, ".claude", "skills")})
	}
	for _, folder := range []string{".reins", ".agents", ".claude"} {
		if workspace != "" {
			shelves = append(shelves, Shelf{filepath.Join(workspace, folder, "skills"), true})
		}
	}
	return shelves
}

// Found is what some shelves hold.
type Found struct {
	Skills []Skill
	Hidden []Skill // each has the name of an earlier one
	Faults []Fault // of those that are left out
}

// Find reads the skills on the shelves. One that two shelves link to counts once.
func Find(shelves []Shelf) (found Found) {
	seen := map[string]bool{}
	for _, shelf := range shelves {
		entries, err := os.ReadDir(shelf.Path)
		if err != nil && !absent(err) {
			found.Faults = append(found.Faults, unreadable(shelf.Path, err))
		}
		if len(entries) > mostSkills {
			found.Faults = append(found.Faults, Fault{shelf.Path, 0, fmt.Sprintf("it has %d entries, and only the first %d are read", len(entries), mostSkills)})
		}
		for _, entry := range entries[:min(len(entries), mostSkills)] {
			folder := filepath.Join(shelf.Path, entry.Name())
			resolved, _ := filepath.EvalSymlinks(folder)
			if _, err := os.Lstat(fileIn(folder)); !absent(err) && !seen[resolved] {
				seen[resolved] = true
				found.add(folder, shelf.Foreign)
			}
		}
	}
	return found
}

func (f *Found) add(folder string, foreign bool) {
	s, faults := Read(folder)
	s.Foreign = foreign
	if len(faults) == 0 && slices.ContainsFunc(f.Skills, func(other Skill) bool { return other.Name == s.Name }) {
		f.Hidden = append(f.Hidden, s)
		return
	}
	for _, script := range s.Scripts {
		for _, other := range f.Skills {
			if slices.ContainsFunc(other.Scripts, func(theirs Script) bool { return theirs.Name == script.Name }) {
				faults = append(faults, Fault{script.Path, 0, fmt.Sprintf("the skill %s has a tool %s too; rename one", other.Name, script.Name)})
			}
		}
	}
	if f.Faults = append(f.Faults, faults...); len(faults) == 0 {
		f.Skills = append(f.Skills, s)
	}
}

// fileIn allows the name in any case, so that a skill made on macOS or Windows is found on Linux.
func fileIn(folder string) string {
	path := filepath.Join(folder, FileName)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(folder) // then it has no skill
		if i := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), FileName) }); i >= 0 {
			return filepath.Join(folder, entries[i].Name())
		}
	}
	return path
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func unreadable(path string, err error) Fault {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return Fault{path, 0, "cannot be read: " + err.Error()}
}
