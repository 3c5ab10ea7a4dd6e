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
	"unicode"

	"golang.org/x/text/encoding"

	"agent/reins/tools/gitrepo"
	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/textfile"
)

const maxSkills = 1000 // in one folder

// SearchDir is a folder in which to look for skills.
type SearchDir struct {
	Path          string
	FromWorkspace bool // it lies in the workspace or its repository, so its skills need the user's trust
}

// SearchDirs lists where skills are kept, highest priority first, so that a workspace cannot replace one of the user's own.
// own is the folder of the user's config. An empty home or workspace is left out.
func SearchDirs(own, home, workspace string) []SearchDir {
	dirs := []SearchDir{{Path: filepath.Join(own, "skills")}}
	if home != "" {
		dirs = append(dirs, SearchDir{Path: filepath.Join(home, ".agents", "skills")}, SearchDir{Path: filepath.Join(home, ".claude", "skills")})
	}
	if workspace == "" {
		return dirs
	}
	for _, place := range slices.Backward(gitrepo.FoldersDownTo(workspace)) {
		for _, folder := range []string{".reins", ".agents", ".claude"} {
			dirs = append(dirs, SearchDir{filepath.Join(place, folder, "skills"), true})
		}
	}
	return dirs
}

// Found is the result of Find.
type Found struct {
	Skills []Skill
	Hidden []Skill // those that an earlier skill of the same name replaces
	Faults []Fault // of those that are left out
}

// Find reads the skills in some folders. A skill that is linked from two of them counts once.
func Find(dirs []SearchDir) (found Found) {
	seen := map[string]bool{}
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir.Path)
		if err != nil && !isNotExist(err) {
			found.Faults = append(found.Faults, unreadable(dir.Path, err))
		}
		if len(entries) > maxSkills {
			found.Faults = append(found.Faults, Fault{dir.Path, 0, fmt.Sprintf("it has %d entries, and only the first %d are read", len(entries), maxSkills)})
		}
		for _, entry := range entries[:min(len(entries), maxSkills)] {
			folder := filepath.Join(dir.Path, entry.Name())
			resolved, _ := filepath.EvalSymlinks(folder)
			if _, err := os.Lstat(skillFileIn(folder)); !isNotExist(err) && !seen[resolved] {
				seen[resolved] = true
				found.add(folder, dir.FromWorkspace)
			}
		}
	}
	return found
}

func (f *Found) add(folder string, fromWorkspace bool) {
	s, faults := Read(folder)
	s.FromWorkspace = fromWorkspace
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

// skillFileIn returns the path of a folder's SKILL.md. It accepts any case, so that a skill made on macOS or Windows is
// found on Linux.
func skillFileIn(folder string) string {
	path := filepath.Join(folder, FileName)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(folder) // then it has no skill
		if i := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), FileName) }); i >= 0 {
			return filepath.Join(folder, entries[i].Name())
		}
	}
	return path
}

func isNotExist(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func unreadable(path string, err error) Fault {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return Fault{path, 0, "cannot be read: " + err.Error()}
}

const (
	maxFileSize = 1 << 20 // of a SKILL.md or a schema
	maxName     = 64
)

// Read reads the skill in a folder. It can be used only if there are no faults.
func Read(folder string) (Skill, []Fault) {
	path := skillFileIn(folder)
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

// IsName reports whether name is valid for a skill.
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
