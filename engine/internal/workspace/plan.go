package workspace

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// Step is one wanted change, with the planner's decision and, after Apply, the outcome.
type Step struct {
	journal.Change
	Made      bool   // the path holds After
	Already   bool   // it did so to begin with
	Overtaken bool   // it holds neither Before nor After
	Left      string // why the change is not to be made, or has failed
	Unsure    bool   // it is left only out of caution, and a plan that takes unsure changes would make it
	Failed    bool   // it was tried, or held back by one that was

	found         journal.File // Before, unless a killed try has left the path halfway
	from          string       // the path of a file with no copy, which is to be renamed to this one
	lost          bool         // After has no copy
	changedInside bool         // it is a folder with no copy, whose entries changed
	renamed       bool         // this step's path is another step's from
	removeFirst   bool         // it must be removed before anything is written, as another step needs its name
	skipped       bool         // it need not be removed: one of git's objects, or the workspace itself
}

// Due reports whether the change is still to be made.
func (s Step) Due() bool { return !s.Made && s.Left == "" && !s.skipped }

// ChangedSince is why a path that is Overtaken is left.
const ChangedSince = "it has changed since"

type planOptions struct {
	unsure bool
	begun  bool // an earlier Apply of these changes may have been killed
}

// planner decides which steps to make. One step may hold back another.
type planner struct {
	planOptions
	scanner  *snapshot.Scanner
	contents contents
	head     *snapshot.Snapshot // the last snapshot; may be nil
	steps    []Step             // by path
	byPath   map[string]*Step
}

func (t *tracker) plan(ctx context.Context, changes []journal.Change, options planOptions) []Step {
	t.loadHead()
	p := planner{
		planOptions: options, scanner: t.scanner, contents: t.contents, head: t.head,
		steps: make([]Step, len(changes)), byPath: make(map[string]*Step, len(changes)),
	}
	for i, change := range changes {
		p.steps[i] = Step{Change: change, found: change.Before, skipped: change.Path == "." && !change.After.Exists()}
	}
	slices.SortFunc(p.steps, func(a, b Step) int { return strings.Compare(a.Path, b.Path) })
	for i := range p.steps {
		p.byPath[p.steps[i].Path] = &p.steps[i]
	}
	p.compare(ctx, t.scanner.Prober(t.head, t.room()))
	p.requireCopies()
	p.keepRepositoriesWhole()
	p.keepPossibleBackups()
	p.keepLastCopies()
	p.keepFoldersInUse()
	return p.steps
}

// leaveUnsure leaves a step out of caution, unless the plan takes unsure changes.
func (p planner) leaveUnsure(step *Step, why string) {
	if step.Due() && !p.unsure {
		step.Left, step.Unsure = why, true
	}
}

// compare compares each step with what its path holds now.
func (p planner) compare(ctx context.Context, prober *snapshot.Prober) {
	spellings := map[string]int{}
	for _, step := range p.steps {
		spellings[strings.ToLower(step.Path)]++
	}
	for i := range p.steps {
		step := &p.steps[i]
		now := prober.Probe(ctx, step.Path)
		if step.removeFirst = spellings[strings.ToLower(step.Path)] > 1; step.removeFirst && now.Exists() && !p.hasExactName(step.Path) {
			now = snapshot.Found{}
		}
		switch isAfter, isBefore := now.Is(step.After), now.Is(step.Before); {
		case isAfter && isBefore: // a folder, in which something changed that was not listed
			step.Left, step.changedInside = noCopy(step.Before, step.After), step.After.Uncopied != ""
		case isAfter && step.After.Kind == journal.Folder && step.After.Uncopied != "" && !step.Before.Exists() && now.Identity != step.After.Hash:
			step.Left, step.lost = noCopy(step.After), true // another has been made in its place
		case isAfter:
			step.Made, step.Already = true, true
		case !isBefore && p.begun && isHalfway(now.File, step.Change):
			step.found = now.File
		case !isBefore:
			step.Overtaken, step.Left = true, ChangedSince
		case step.Doubt != "":
			p.leaveUnsure(step, "it may not be this task's change, as "+step.Doubt)
		}
	}
}

// isHalfway reports whether a path is as it is between two stages of a change: cleared for another kind of file, or without its mode.
func isHalfway(now journal.File, change journal.Change) bool {
	switch now.Kind {
	case "":
		return change.Before.Kind != change.After.Kind
	case journal.Folder:
		return change.Before.Kind == journal.Folder || change.After.Kind == journal.Folder
	}
	return now.Kind == change.After.Kind && now.Hash == change.After.Hash
}

// hasExactName reports whether a path exists with exactly this case, on a file system that ignores case.
func (p planner) hasExactName(name string) bool {
	for ; name != path.Dir(name); name = path.Dir(name) {
		if names, err := namesIn(p.scanner.Abs(path.Dir(name))); err == nil && !slices.Contains(names, path.Base(name)) {
			return false
		}
	}
	return true
}

func namesIn(folder string) ([]string, error) {
	dir, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(-1)
}

// requireCopies leaves each step that lacks a copy of the file to restore, or of the file that it would replace. A move
// needs no copy.
func (p planner) requireCopies() {
	var uncopied []journal.NetChange
	for _, step := range p.steps {
		if step.Due() && step.Before.Uncopied+step.After.Uncopied != "" {
			uncopied = append(uncopied, journal.NetChange{Change: step.Change})
		}
	}
	for to, from := range journal.Moves(uncopied) {
		p.byPath[from].renamed, p.byPath[to].from = true, from
	}
	for i := range p.steps {
		switch step := &p.steps[i]; {
		case !step.Due() || step.renamed || step.from != "" || step.onlyMode():
		case !p.contents.canRestore(step.After):
			step.Left, step.lost = noCopy(step.After), true
		case step.found.Kind != journal.Special && !p.contents.canRestore(step.found):
			step.Left = noCopy(step.found)
		}
	}
}

func (s Step) onlyMode() bool {
	return s.found.Kind == s.After.Kind && (s.found.Hash == s.After.Hash || s.found.Kind == journal.Folder)
}

func noCopy(files ...journal.File) string {
	for _, file := range files {
		if file.Uncopied != "" {
			return "no copy was kept (" + file.Uncopied + ")"
		}
	}
	return fmt.Sprintf("its copy is gone; copies expire after %d days, or sooner if they take too much room", Life/(24*time.Hour))
}

// keepFoldersInUse keeps a folder that would not be empty, and leaves the steps below a path that is no longer a folder.
func (p planner) keepFoldersInUse() {
	for i := range slices.Backward(p.steps) {
		step := &p.steps[i]
		if step.Due() && step.found.Kind == journal.Folder && step.After.Kind != journal.Folder && !step.renamed && !p.willBeEmpty(step.Path) {
			step.Left = "it holds other files"
		}
	}
	for i := range p.steps {
		step := &p.steps[i]
		if parent := p.byPath[path.Dir(step.Path)]; step.Due() && step.After.Exists() && parent != nil && parent != step && parent.Left != "" &&
			parent.Before.Exists() && parent.Before.Kind != journal.Folder {
			step.Left = parent.Path + " is not a folder now"
		}
	}
}

func (p planner) willBeEmpty(folder string) bool {
	if _, rest := p.scanner.InGit(folder); snapshot.IsObjects(rest) { // the whole repository is to go
		return true
	}
	names, _ := namesIn(p.scanner.Abs(folder)) // its removal will fail if it must
	return !slices.ContainsFunc(names, func(name string) bool {
		step := p.byPath[path.Join(folder, name)]
		return !strings.HasPrefix(name, tools.TempFilePrefix) && (step == nil || !step.Due() || step.After.Exists())
	})
}

// The rest of this file keeps an undo from deleting the last copy of something that it cannot restore.

// maxFilesUnlessCopy is how many new files a command may write before they are suspected to be a copy of a whole folder.
const maxFilesUnlessCopy = 100

// keepPossibleBackups keeps new files that may be an archive or a copy of something that cannot be restored. If that thing
// is certainly gone, or very many files are new, any new file may be. Otherwise only an archive may be.
func (p planner) keepPossibleBackups() {
	var made []*Step
	for i := range p.steps {
		if step := &p.steps[i]; step.Due() && step.found.Kind == journal.Regular && !step.ByTool && !step.ByProduct && !step.renamed && !step.onlyMode() {
			made = append(made, step)
		}
	}
	name, anyNew := p.findUnrestorable(len(made))
	if name == "" {
		return
	}
	moves := journal.Moves(journal.Net(p.changes()))
	goesBack := map[string]bool{}
	for _, from := range moves {
		goesBack[from] = true
	}
	for _, step := range made {
		if !goesBack[step.Path] && (anyNew && !step.After.Exists() || p.isArchive(step.found)) {
			p.leaveUnsure(step, fmt.Sprintf("it may hold what %s held, which cannot be put back", name))
		}
	}
}

func (p planner) changes() (changes []journal.Change) {
	for _, step := range p.steps {
		changes = append(changes, step.Change)
	}
	return changes
}

// findUnrestorable names a path that has no copy and may have lost content, if there is one. anyNew says that any new file
// may be its backup. What can be installed or computed again does not count.
func (p planner) findUnrestorable(made int) (name string, anyNew bool) {
	matters := func(name string) bool {
		return path.Base(name) != "node_modules" && !p.scanner.Change(strings.TrimSuffix(name, "/"), journal.File{}, journal.File{}).ByProduct
	}
	for _, step := range p.steps {
		switch {
		case !step.lost && !step.changedInside, step.After.Kind == journal.Special, !matters(step.Path):
		case step.lost || made > maxFilesUnlessCopy:
			return step.Name(), true
		default:
			name = step.Name()
		}
	}
	gaps, _ := p.head.Gaps(maxFilesUnlessCopy)
	for _, gap := range gaps {
		if name == "" && strings.HasSuffix(gap.Path, "/") && matters(gap.Path) {
			name = gap.Path
		}
	}
	return name, false
}

// isArchive looks for the magic numbers of gzip, zip, bzip2, xz, zstd, 7z and tar.
func (p planner) isArchive(file journal.File) bool {
	const tarMarkAt = 257
	content, err := p.contents.open(file)
	if err != nil {
		return false
	}
	defer content.Close()
	start, _ := io.ReadAll(io.LimitReader(content, 512)) // what was read is enough
	marks := []string{"\x1f\x8b", "PK\x03\x04", "BZh", "\xfd7zXZ", "\x28\xb5\x2f\xfd", "7z\xbc\xaf"}
	return slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(start, []byte(mark)) }) ||
		bytes.HasPrefix(start[min(len(start), tarMarkAt):], []byte("ustar"))
}

// keepLastCopies keeps a file that holds the content of a path that cannot be restored, as after a move.
func (p planner) keepLastCopies() {
	holders, restored := map[string][]*Step{}, map[string]bool{}
	var left []*Step
	for i := range p.steps {
		switch step := &p.steps[i]; {
		case step.Git:
		case step.Left != "":
			left = append(left, step)
		case step.Due() && step.found.Size > 0 && step.found.Hash != step.After.Hash:
			holders[step.found.Hash] = append(holders[step.found.Hash], step)
		}
		if step := &p.steps[i]; step.Left == "" {
			restored[step.After.Hash] = true
		}
	}
	for ; len(left) > 0; left = left[1:] {
		if wanted := left[0]; !restored[wanted.After.Hash] {
			for _, holder := range holders[wanted.After.Hash] {
				holder.Left, holder.Unsure = "it cannot go back to "+wanted.Path, wanted.Unsure
				left, restored[holder.After.Hash] = append(left, holder), false
			}
			delete(holders, wanted.After.Hash)
		}
	}
}
