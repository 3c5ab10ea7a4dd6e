// Package skill finds and reads skills: folders with a SKILL.md in the Agent Skills format. Start at [Find] and [Skill].
//
// Finding skills reads only each SKILL.md and its tools' schemas. Nothing in a skill runs until one of its script tools is
// approved, or a task that has loaded it runs its checks.
package skill

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// FileName is the file that makes a folder a skill.
const FileName = "SKILL.md"

// Skill is instructions for one kind of task, with what they need.
type Skill struct {
	Name         string
	Description  string // on one line
	Version      string // "" if it states none
	Instructions string
	FirstLine    int      // the line of SKILL.md on which Instructions start
	UserOnly     bool     // the model is not told of it
	Needs        []string // tools, by name
	Checks       Checks
	Scripts      []Script

	Path          string // of its SKILL.md, as it was found
	Folder        string // absolute, with links resolved
	FromWorkspace bool   // it came with a workspace, and so may be anyone's
	Trusted       string // the hash at which the user trusted a workspace's skill; "" if they have not
}

// Checks is what must hold before a task that has loaded the skill is complete.
type Checks struct {
	Commands []string // each exits 0
	Outputs  []string // each is a command that exits 0 and prints something
	Files    []string // each exists and is not empty
}

// Fault is why a skill cannot be used.
type Fault struct {
	Path    string
	Line    int // 0 if it is about the whole file
	Problem string
}

func (f Fault) Error() string {
	if f.Line == 0 {
		return f.Path + ": " + f.Problem
	}
	return fmt.Sprintf("%s:%d: %s", f.Path, f.Line, f.Problem)
}

// File returns the path of its SKILL.md, inside Folder.
func (s Skill) File() string {
	return filepath.Join(s.Folder, filepath.Base(s.Path))
}

// ScriptsInOrder returns the names of its scripts in the order that the instructions mention them, and then the others.
func (s Skill) ScriptsInOrder() (names []string) {
	for _, script := range s.Scripts {
		names = append(names, script.Name)
	}
	place := func(name string) int { return strings.Index(s.Instructions+" "+name, name) }
	slices.SortStableFunc(names, func(a, b string) int { return place(a) - place(b) })
	return names
}

// Runs reports whether the skill has scripts, or checks that are commands.
func (s Skill) Runs() bool {
	return len(s.Scripts)+len(s.Checks.Commands)+len(s.Checks.Outputs) > 0
}

// NeedsTrust reports whether the skill's scripts and checks are disabled until the user trusts the workspace.
func (s Skill) NeedsTrust() bool {
	return s.FromWorkspace && s.Trusted == "" && s.Runs()
}

// Verify returns an error if the skill came with a workspace and its files are not those that the user trusted. Its scripts
// and checks must then not run.
func (s Skill) Verify() error {
	if !s.FromWorkspace || !s.Runs() {
		return nil
	}
	contents, err := s.Contents()
	if err != nil {
		return err
	}
	return s.verifyHash(contents)
}

func (s Skill) verifyHash(contents Contents) error {
	switch {
	case !s.FromWorkspace || contents.Hash == s.Trusted:
		return nil
	case s.Trusted == "":
		return fmt.Errorf("the skill %s runs nothing until the user has read it and run `reins trust`", s.Name)
	}
	return fmt.Errorf("the skill %s has changed, and runs nothing until the user has read it, run `reins trust` and restarted reins", s.Name)
}

// Text returns the instructions, with $SKILL_DIR and $ARGUMENTS filled in.
func (s Skill) Text(words string) string {
	return strings.NewReplacer(
		"$SKILL_DIR", s.Folder, "${SKILL_DIR}", s.Folder, "${CLAUDE_SKILL_DIR}", s.Folder,
		"$ARGUMENTS", cmp.Or(words, "what the user has asked for"),
	).Replace(s.Instructions)
}

// Command returns the command line for one of its checks, with SKILL_DIR set if the check uses it.
func (s Skill) Command(check string) string {
	if !strings.Contains(check, "SKILL_DIR") {
		return check
	}
	folder, _ := syntax.Quote(filepath.ToSlash(s.Folder), syntax.LangBash) // only a NUL fails, and no path has one
	return "export SKILL_DIR=" + folder + "; " + check
}

// What one skill may hold, since all of it is hashed whenever it is loaded or run.
const (
	maxFiles = 10_000
	maxBytes = 256 << 20
)

// Contents is what a skill's folder holds just now.
type Contents struct {
	Hash  string   // SHA-256, in hex, of every name and content: a script may read any of them
	Files []string // those that the model might want: relative and with slashes, less SKILL.md, its tools and hidden ones
}

// Contents reads and hashes the whole folder.
func (s Skill) Contents() (Contents, error) {
	h := folderHasher{sum: sha256.New()}
	if err := h.walk(s.Folder, ""); err != nil {
		return Contents{}, fmt.Errorf("the skill %s cannot be used: %w", s.Name, err)
	}
	contents := Contents{Hash: fmt.Sprintf("%x", h.sum.Sum(nil))}
	for _, name := range h.names {
		isTool := len(s.Scripts) > 0 && strings.HasPrefix(name, "tools/")
		if !isTool && !strings.EqualFold(name, FileName) && !strings.Contains("/"+name, "/.") {
			contents.Files = append(contents.Files, name)
		}
	}
	return contents, nil
}

// folderHasher hashes the names and contents of a folder's files.
type folderHasher struct {
	sum     hash.Hash
	names   []string
	entries int
	bytes   int64
}

// walk follows links, since their targets could otherwise change unnoticed. The size limits end a cycle of links.
func (h *folderHasher) walk(folder, prefix string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path, name := filepath.Join(folder, entry.Name()), prefix+entry.Name()
		info, err := os.Stat(path)
		switch h.entries++; {
		case entry.Name() == ".git" || entry.Name() == ".DS_Store" || isNotExist(err):
			continue
		case err != nil:
		case h.entries > maxFiles || h.bytes+info.Size() > maxBytes:
			err = fmt.Errorf("it holds over %d files or %d MB; move its data out", maxFiles, maxBytes>>20)
		case info.IsDir():
			err = h.walk(path, name+"/")
		case info.Mode().IsRegular():
			err = h.add(path, name, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *folderHasher) add(path, name string, info fs.FileInfo) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	h.names, h.bytes = append(h.names, name), h.bytes+info.Size()
	fmt.Fprintf(h.sum, "%q %d\n", name, info.Size())
	_, err = io.CopyN(h.sum, file, info.Size())
	return err
}
