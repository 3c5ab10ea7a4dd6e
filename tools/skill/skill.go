// Package skill finds and reads skills: folders with a SKILL.md in the Agent Skills format.
//
// Finding them reads only each SKILL.md and its tools' schemas. Nothing in a skill runs until one of its
// script tools passes the gate, or a task that has loaded it comes to its checks.
package skill

import (
	"cmp"
	"fmt"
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
	FirstLine    int      // of those, in its file
	UserOnly     bool     // the model is not told of it
	Needs        []string // tools, by name
	Checks       Checks
	Scripts      []Script

	Path    string // of its SKILL.md, as it was found
	Folder  string // absolute, with links resolved
	Foreign bool   // it came with a workspace, and so may be anyone's
	Trusted string // the hash at which the user trusted a foreign one; "" if they have not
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

// File is its SKILL.md, inside Folder.
func (s Skill) File() string {
	return filepath.Join(s.Folder, filepath.Base(s.Path))
}

// ScriptsInOrder names its scripts as the instructions first do, and then the others.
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

// Withheld reports whether those wait for the user's trust.
func (s Skill) Withheld() bool {
	return s.Foreign && s.Trusted == "" && s.Runs()
}

// Vouch says why its scripts and checks must not run, with its files as they are now.
func (s Skill) Vouch() error {
	if !s.Foreign || !s.Runs() {
		return nil
	}
	contents, err := s.Contents()
	if err != nil {
		return err
	}
	return s.vouchFor(contents)
}

func (s Skill) vouchFor(contents Contents) error {
	switch {
	case !s.Foreign || contents.Hash == s.Trusted:
		return nil
	case s.Trusted == "":
		return fmt.Errorf("the skill %s runs nothing until the user has read it and run `reins trust`", s.Name)
	}
	return fmt.Errorf("the skill %s has changed, and runs nothing until the user has read it, run `reins trust` and restarted reins", s.Name)
}

// Text is the instructions, with its folder and the user's words where they ask for them.
func (s Skill) Text(words string) string {
	return strings.NewReplacer(
		"$SKILL_DIR", s.Folder, "${SKILL_DIR}", s.Folder, "${CLAUDE_SKILL_DIR}", s.Folder,
		"$ARGUMENTS", cmp.Or(words, "what the user has asked for"),
	).Replace(s.Instructions)
}

// Command is one of its checks, with SKILL_DIR set if it uses that.
func (s Skill) Command(check string) string {
	if !strings.Contains(check, "SKILL_DIR") {
		return check
	}
	folder, _ := syntax.Quote(filepath.ToSlash(s.Folder), syntax.LangBash) // only a NUL fails, and no path has one
	return "export SKILL_DIR=" + folder + "; " + check
}
