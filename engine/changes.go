package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
)

// ErrNoChanges means that there is nothing to show or to undo.
var ErrNoChanges = errors.New("no task here has changed a file")

// Changes is what a task, a rewind or a whole session has done to files, and what taking that back would do.
type Changes struct {
	Task, Goal string
	Rewind     int          // if it is a rewind, the number of the message to before which that went
	Files      []FileChange // by path, with git's own files last; it may be empty if Uncovered or Unconfined is set
	Undone     bool         // the user has undone it, so the next Undo takes that back
	Uncovered  []string     // what its calls could change that had no copy, each as "path (why)"
	Unconfined int          // how many of its calls ran outside the sandbox, and so could change files anywhere
	Updated    time.Time    // when it last changed a file, or was undone
	Earlier    string       // the session's latest task before it that changed files and is not undone, if any
}

// FileChange is all that was done to one file, link or empty folder.
type FileChange struct {
	Path           string // a folder's ends in a slash
	From           string // its old path, if it was moved
	Git            bool   // it stands for several of the files in the git folder at Path, which Diff lists
	Diff           string // unified; what no line can show, such as a mode, is a remark that starts with a backslash
	Added, Removed int    // lines
	Doubt          string // why it may be someone else's change
	Midway         bool   // something else changed it meanwhile, so the diff and the undo start from there

	State  FileState
	Left   string // why Undo leaves it as it is; empty if it does not
	Unsure bool   // it is left only out of caution, which UndoOptions.Unsure overrules
}

// FileState is what a file that a task changed holds now.
type FileState string

// The states of a file.
const (
	FileChanged   FileState = "changed"       // what the task left
	FilePutBack   FileState = "put back"      // what it held before
	FileOvertaken FileState = "changed since" // neither
)

// Changes describes a task's changes so far, also while it runs. An empty ID means the latest task that may have changed files.
func (s *Session) Changes(task string) (Changes, error) {
	return s.PreviewUndo(UndoOptions{Task: task})
}

// AllChanges describes what the session has left different, through all of its tasks and undos.
func (s *Session) AllChanges() (Changes, error) {
	r, err := s.reviewOf(changesIn(s.settledPast()), nil, false)
	if err == nil && len(r.nets) == 0 {
		err = ErrNoChanges
	}
	return Changes{Goal: s.log.task().Title, Files: s.describe(r), Updated: s.log.task().Updated}, err
}

// Diff describes changes from the session's journal, such as one call's. It does not look at the files, so State and Left are empty.
func (s *Session) Diff(changes []journal.Change) []FileChange {
	return s.describe(review{nets: journal.Net(changes)})
}

// Omitted is a change that a patch does not have.
type Omitted = workspace.Omitted

// WritePatch writes a task's changes as `git apply` takes them. The ID is as for Changes.
func (s *Session) WritePatch(out io.Writer, task string) ([]Omitted, error) {
	l, _, err := findLedger(s.settledPast(), task)
	if err != nil {
		return nil, err
	}
	return s.files().Patch(out, journal.Net(l.changes))
}

// WriteWholePatch does so for AllChanges.
func (s *Session) WriteWholePatch(out io.Writer) ([]Omitted, error) {
	return s.files().Patch(out, journal.Net(changesIn(s.settledPast())))
}

// settledPast has in it what a running command, or one during which reins was killed, has changed so far.
func (s *Session) settledPast() []journal.Event {
	s.scanIfBusy()
	return s.pastWithRecords()
}

func findLedger(events []journal.Event, task string) (found *ledger, summary Changes, err error) {
	all := ledgers(events)
	i := len(all) - 1
	if task != "" {
		i = slices.IndexFunc(all, func(l *ledger) bool { return l.task == task })
	}
	if i < 0 {
		return nil, summary, ErrNoChanges
	}
	l := all[i]
	summary = Changes{Task: l.task, Goal: l.goal, Rewind: l.rewind, Undone: l.undone != nil, Uncovered: l.uncovered, Unconfined: l.unconfined, Updated: l.updated}
	for _, earlier := range all[:i] {
		if earlier.undone == nil && len(earlier.changes) > 0 {
			summary.Earlier = earlier.task
		}
	}
	return l, summary, nil
}

// review is some changes, with the steps that would take them back, or that would take back their undo.
type review struct {
	nets  []journal.NetChange
	steps []workspace.Step
	redo  bool
}

// reviewOf plans to take back the undo if there is one, and else the changes.
func (s *Session) reviewOf(changes, undone []journal.Change, unsure bool) (r review, err error) {
	r = review{nets: journal.Net(changes), redo: undone != nil}
	last := r.nets
	if r.redo {
		last = journal.Net(undone)
	}
	if len(last) == 0 {
		return r, nil
	}
	reversals := make([]journal.Change, len(last))
	for i, net := range last {
		if reversals[i] = net.Reversed(); net.Git && net.Midway { // each of git's files would go back to a different moment
			reversals[i].Doubt = "something else used the repository meanwhile"
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), filesPatience)
	defer cancel()
	r.steps, err = s.files().Plan(ctx, reversals, unsure)
	return r, err
}

// due returns the changes that the steps would make.
func (r review) due() (changes []journal.Change) {
	for _, step := range r.steps {
		if step.Due() {
			step.Doubt = "" // it has been overruled
			changes = append(changes, step.Change)
		}
	}
	return changes
}

func (r review) find(path string) (step int, planned bool) {
	return slices.BinarySearchFunc(r.steps, path, func(step workspace.Step, path string) int { return strings.Compare(step.Path, path) })
}

// standing has the State, Left and Unsure of a path.
func (r review) standing(path string) (file FileChange) {
	i, planned := r.find(path)
	switch {
	case r.steps == nil:
		return file
	case !planned:
		return FileChange{State: FileChanged, Left: "the undo left it too"}
	}
	step := r.steps[i]
	if file = (FileChange{State: FileChanged, Left: step.Left, Unsure: step.Unsure}); step.Made != r.redo {
		file.State = FilePutBack
	}
	if step.Overtaken {
		file.State = FileOvertaken
	}
	if step.Already {
		file.Left = "it is that way already"
	}
	return file
}

// toShow counts the removal of by-products as work if there is no other, or there would be nothing to see and to undo.
func (r review) toShow() []journal.NetChange {
	if r.steps == nil || len(journal.Visible(r.nets)) > 0 {
		return r.nets
	}
	nets := slices.Clone(r.nets)
	for i := range nets {
		nets[i].ByProduct = nets[i].Git || nets[i].After.Exists()
	}
	return nets
}

func (s *Session) describe(r review) (files []FileChange) {
	for _, shown := range s.files().Show(r.toShow()) {
		file := r.standing(shown.Path)
		file.Path, file.From, file.Diff = shown.Name(), shown.From, s.engine.keys.hide(shown.Diff)
		file.Added, file.Removed, file.Doubt, file.Midway = shown.Added, shown.Removed, shown.Doubt, shown.Midway
		if shown.From == "" {
			files = append(files, file)
			continue
		}
		switch source := r.standing(shown.From); {
		case (source.Left == "") != (file.Left == ""): // the halves of the move go their own ways, so each is listed
			source.Path, source.Diff = shown.From, fmt.Sprintf("--- %s\n+++ /dev/null\n\\ Moved to %s\n", workspace.OnOneLine(shown.From), workspace.OnOneLine(shown.Path))
			file.From, files = "", append(files, source)
		case source.Left != "" && source.State != FilePutBack:
			file.Left = source.Left
		}
		files = append(files, file)
	}
	return append(files, s.describeGit(r)...)
}

// describeGit has one FileChange for the files of a git folder that share a fate. Objects are only counted.
func (s *Session) describeGit(r review) (files []FileChange) {
	objects := map[int]int{}
	for _, net := range r.nets {
		folder, rest, isObject := s.files().InGit(net.Path)
		if folder == "" || net.IsFolder() || isObject && !net.Before.Exists() {
			continue
		}
		group := r.standing(net.Path)
		group.Path, group.Git, group.Diff = folder+"/", true, fmt.Sprintf("--- %[1]s/\n+++ %[1]s/\n", workspace.OnOneLine(folder))
		i := slices.IndexFunc(files, func(file FileChange) bool { return file.Path == group.Path && file.Left == group.Left })
		if i < 0 {
			i, files = len(files), append(files, group)
		}
		rest = workspace.OnOneLine(rest)
		switch files[i].Doubt = cmp.Or(files[i].Doubt, net.Doubt); {
		case isObject:
			objects[i]++
		case !net.Before.Exists():
			files[i].Diff += `\ Added ` + rest + "\n"
		case !net.After.Exists():
			files[i].Diff += `\ Removed ` + rest + "\n"
		default:
			files[i].Diff += `\ Changed ` + rest + "\n"
		}
	}
	for i, count := range objects {
		files[i].Diff += `\ Removed or replaced ` + plural(count, "object") + "\n"
	}
	return files
}
