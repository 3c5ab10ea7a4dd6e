package engine

import (
	"errors"
	"io"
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
	New            bool   // there was nothing at its path before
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
