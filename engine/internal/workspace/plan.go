package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// Step is a change that is wanted, and what comes of it.
type Step struct {
	journal.Change
	Made      bool   // the path holds After
	Already   bool   // it did so to begin with
	Overtaken bool   // it holds neither Before nor After
	Left      string // why the change is not to be made, or has failed
	Unsure    bool   // it is left only out of caution, and a plan that takes unsure changes would make it
	Failed    bool   // it was tried, or held back by one that was

	found    journal.File // Before, unless a killed try has left the path halfway
	from     string       // the path of a file with no copy, which is to be renamed to this one
	lost     bool         // After has no copy
	stirred  bool         // it is a folder with no copy, in which something came or went
	renamed  bool         // this is that path
	first    bool         // it must go before anything is written, as the file system may take another path for it
	needless bool         // it does no harm where it is: one of git's objects, or the workspace itself
}

// Due reports whether the change is still to be made.
func (s Step) Due() bool { return !s.Made && s.Left == "" && !s.needless }

// ChangedSince is why a path that is Overtaken is left.
const ChangedSince = "it has changed since"

// Plan says which of some changes, each to another path, could be made now. It alters no file.
// One that may be someone else's, or may hold the last of something, is left unless unsure is set.
func (w *Workspace) Plan(ctx context.Context, changes []journal.Change, unsure bool) (steps []Step, err error) {
	if err := w.checkRoot(changes); err != nil {
		return nil, err
	}
	err = w.locked(ctx, func() error {
		steps = w.plan(ctx, changes, planOptions{unsure: unsure})
		return ctx.Err()
	})
	return steps, err
}

// checkRoot fails for a workspace that is gone, unless the changes tell of that.
func (w *Workspace) checkRoot(changes []journal.Change) error {
	_, err := os.Lstat(w.scanner.Root)
	if err == nil || slices.ContainsFunc(changes, func(change journal.Change) bool { return change.Path == "." && !change.Before.Exists() }) {
		return nil
	}
	return fmt.Errorf("the task's folder cannot be found: %w; if it has moved, move it back first", err)
}

type planOptions struct {
	unsure bool
	begun  bool // a try at these changes may have been killed
}

// planner decides on the steps, of which one may hold back another.
type planner struct {
	*Workspace
	planOptions
	steps  []Step // by path
	byPath map[string]*Step
}

func (w *Workspace) plan(ctx context.Context, changes []journal.Change, options planOptions) []Step {
	p := planner{Workspace: w, planOptions: options, steps: make([]Step, len(changes)), byPath: make(map[string]*Step, len(changes))}
	for i, change := range changes {
		p.steps[i] = Step{Change: change, found: change.Before, needless: change.Path == "." && !change.After.Exists()}
	}
	slices.SortFunc(p.steps, func(a, b Step) int { return strings.Compare(a.Path, b.Path) })
	for i := range p.steps {
		p.byPath[p.steps[i].Path] = &p.steps[i]
	}
	p.compare(ctx)
	p.requireCopies()
	p.keepRepositoriesWhole()
	p.keepWhatMayHoldTheLost()
	p.keepLastCopies()
	p.keepFoldersInUse()
	return p.steps
}

// hold leaves a step out of caution.
func (p planner) hold(step *Step, why string) {
	if step.Due() && !p.unsure {
		step.Left, step.Unsure = why, true
	}
}

// compare looks at what each path holds now.
func (p planner) compare(ctx context.Context) {
	p.loadHead()
	prober, spellings := p.scanner.Prober(p.head, p.room()), map[string]int{}
	for _, step := range p.steps {
		spellings[strings.ToLower(step.Path)]++
	}
	for i := range p.steps {
		step := &p.steps[i]
		now := prober.Probe(ctx, step.Path)
		if step.first = spellings[strings.ToLower(step.Path)] > 1; step.first && now.Exists() && !p.isSpeltSo(step.Path) {
			now = snapshot.Found{}
		}
		switch isAfter, isBefore := now.Is(step.After), now.Is(step.Before); {
		case isAfter && isBefore: // a folder, in which something changed that was not listed
			step.Left, step.stirred = noCopy(step.Before, step.After), step.After.Uncopied != ""
		case isAfter && step.After.Kind == journal.Folder && step.After.Uncopied != "" && !step.Before.Exists() && now.Identity != step.After.Hash:
			step.Left, step.lost = noCopy(step.After), true // another has been made in its place
		case isAfter:
			step.Made, step.Already = true, true
		case !isBefore && p.begun && isHalfway(now.File, step.Change):
			step.found = now.File
		case !isBefore:
			step.Overtaken, step.Left = true, ChangedSince
		case step.Doubt != "":
			p.hold(step, "it may not be this task's change, as "+step.Doubt)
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

// isSpeltSo tells two names apart where the file system, as macOS's does, takes them for one.
func (p planner) isSpeltSo(name string) bool {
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

// requireCopies leaves what could not be made, and what could not be brought back once it was gone. A move needs no copy.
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
		case !p.canMake(step.After):
			step.Left, step.lost = noCopy(step.After), true
		case step.found.Kind != journal.Special && !p.canMake(step.found):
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

// keepFoldersInUse leaves a folder that would not be empty, and whatever was to go where a file is in the way.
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
	if _, _, isObjects := p.InGit(folder); isObjects { // the whole repository is to go
		return true
	}
	names, _ := namesIn(p.scanner.Abs(folder)) // its removal will fail if it must
	return !slices.ContainsFunc(names, func(name string) bool {
		step := p.byPath[path.Join(folder, name)]
		return !strings.HasPrefix(name, tools.DraftMark) && (step == nil || !step.Due() || step.After.Exists())
	})
}
