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

// Files is what a session's tasks have done to the workspace, and the ways to take that back.
// An empty task ID means the latest task that may have changed files.
type Files interface {
	// Changes describes a task's changes so far, also while it runs.
	Changes(task string) (Changes, error)

	// AllChanges describes what the session has left different, through all of its tasks and undos.
	AllChanges() (Changes, error)

	// Diff describes changes from the journal, such as one call's. It does not look at the files, so State and Left are empty.
	Diff(changes []journal.Change) []FileChange

	// WritePatch writes a task's changes as `git apply` takes them. WriteWholePatch does so for AllChanges.
	WritePatch(out io.Writer, task string) ([]Omitted, error)
	WriteWholePatch(out io.Writer) ([]Omitted, error)

	// Undo puts back the files that still hold what a task left in them. If the task is undone already, it takes that back.
	// In the result, each file with an empty Left has been rewritten. PreviewUndo changes nothing.
	Undo(options UndoOptions) (Changes, error)
	PreviewUndo(options UndoOptions) (Changes, error)

	// Checkpoints lists the session's messages, oldest first.
	Checkpoints() ([]Checkpoint, error)

	// Rewind puts the files back as they were just before a message, and leaves the conversation as it is.
	// If any file was put back, the result's Task is an ID by which Undo takes the rewind back. PreviewRewind changes nothing.
	Rewind(message int) (Changes, error)
	PreviewRewind(message int) (Changes, error)
}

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

// UndoOptions says what to take back.
type UndoOptions struct {
	Task string

	// Unsure takes back the changes that would be left out of caution too. For a task that is undone already, it takes back only those.
	Unsure bool
}

// Checkpoint is one of the user's messages, as a place to go back to.
type Checkpoint struct {
	Message int // counted from 1
	Text    string
	Time    time.Time
	Changed journal.Tally // by tasks, between it and the next message; with no lines if not all were counted
}

// Omitted is a change that a patch does not have.
type Omitted = workspace.Omitted
