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

	found    journal.File // Before, unless a killed try has left the path halfway
	from     string       // the path of a file with no copy, which is to be renamed to this one
	renamed  bool         // this is that path
	needless bool         // one of git's objects, which does no harm where it is
}

// Due reports whether the change is still to be made.
func (s Step) Due() bool { return !s.Made && s.Left == "" && !s.needless }

// ChangedSince is why a path that is Overtaken is left.
const ChangedSince = "it has changed since"

// Plan says which of some changes, each to another path, could be made now. It alters no file.
// One that is in doubt is left.
func (w *Workspace) Plan(ctx context.Context, changes []journal.Change) (steps []Step, err error) {
	err = w.locked(ctx, func() error {
		steps = w.plan(ctx, changes, false)
		return ctx.Err()
	})
	return steps, err
}

// planner decides on the steps, of which one may hold back another.
type planner struct {
	*Workspace
	steps  []Step // by path
	byPath map[string]*Step
}

// plan takes begun to mean that a try at these changes may have been killed.
func (w *Workspace) plan(ctx context.Context, changes []journal.Change, begun bool) []Step {
	p := planner{Workspace: w, steps: make([]Step, len(changes)), byPath: make(map[string]*Step, len(changes))}
	for i, change := range changes {
		p.steps[i].Change, p.steps[i].found = change, change.Before
	}
	slices.SortFunc(p.steps, func(a, b Step) int { return strings.Compare(a.Path, b.Path) })
	for i := range p.steps {
		p.byPath[p.steps[i].Path] = &p.steps[i]
	}
	p.compare(ctx, begun)
	moves := journal.Moves(journal.Net(changes))
	p.requireCopies(moves)
	p.keepRepositoriesWhole()
	for to, from := range moves {
		if source := p.byPath[from]; p.byPath[to].Left != "" && source.Due() && !source.Git {
			source.Left, source.renamed = "it cannot go back to "+to, false
		}
	}
	p.keepFoldersInUse()
	return p.steps
}

// compare looks at what each path holds now.
func (p planner) compare(ctx context.Context, begun bool) {
	p.loadHead()
	prober, spellings := p.scanner.Prober(p.head, p.room()), map[string]int{}
	for _, step := range p.steps {
		spellings[strings.ToLower(step.Path)]++
	}
	for i := range p.steps {
		step := &p.steps[i]
		now := prober.Probe(ctx, step.Path)
		if spellings[strings.ToLower(step.Path)] > 1 && now.Exists() && !p.isSpeltSo(step.Path) {
			now = snapshot.Found{}
		}
		switch isAfter, isBefore := now.Is(step.After), now.Is(step.Before); {
		case isAfter && isBefore: // a folder, in which something changed that was not listed
			step.Left = noCopy(step.Before, step.After)
		case isAfter:
			step.Made, step.Already = true, true
		case !isBefore && begun && isHalfway(now.File, step.Change):
			step.found = now.File
		case !isBefore:
			step.Overtaken, step.Left = true, ChangedSince
		case step.Doubt != "":
			step.Left = "it may not be this task's change, as " + step.Doubt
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

// requireCopies leaves what could not be made, and what could not be brought back once it was gone.
func (p planner) requireCopies(moves map[string]string) {
	for to, from := range moves {
		if source, target := p.byPath[from], p.byPath[to]; source.Before.Uncopied != "" && source.Due() && target.Due() {
			source.renamed, target.from = true, from
		}
	}
	expired := false
	for i := range p.steps {
		switch step := &p.steps[i]; {
		case !step.Due() || step.renamed || step.from != "" || step.onlyMode():
		case !p.canMake(step.After):
			step.Left, expired = noCopy(step.After), expired || step.After.Uncopied == ""
		case step.found.Kind != journal.Special && !p.canMake(step.found):
			step.Left = noCopy(step.found)
		}
	}
	for i := range p.steps {
		if step := &p.steps[i]; expired && step.Due() && !step.After.Exists() && !step.renamed {
			step.Left = "it may hold what a file whose copy is gone held"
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
	names, _ := namesIn(p.scanner.Abs(folder)) // its removal will fail if it must
	return !slices.ContainsFunc(names, func(name string) bool {
		step := p.byPath[path.Join(folder, name)]
		return !strings.HasPrefix(name, tools.DraftMark) && (step == nil || !step.Due() || step.After.Exists())
	})
}
