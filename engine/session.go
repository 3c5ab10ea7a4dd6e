package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"agent/reins/engine/internal/mention"
	"agent/reins/engine/internal/prompt/window"
	"agent/reins/store/journal"
)

// MaxMessage is the size of the largest message that Send takes, in bytes.
const MaxMessage = 1 << 20

// Errors of Session, to test for with errors.Is.
var (
	ErrNothingToResume = errors.New("this session has no unfinished task; give it a message")
	ErrTooLong         = errors.New("the message is too long") // for the model's window
	ErrNotRunning      = errors.New("no task is running in this session")
	ErrNotAsking       = errors.New("that call is not waiting for an answer")
	ErrNoSuchMessage   = errors.New("no such message")
)

// AttachmentError is why a file that a message names with @ cannot go with it.
type AttachmentError struct{ Err error }

func (e AttachmentError) Error() string { return e.Err.Error() }

// Session is one conversation in one workspace. No method waits for the model, unless it takes a context.
//
// If another process runs its task, these go to that process: Watch, Send, TakeBack, Answer, Pause, Cancel, Rename,
// SetApproval and SetPlanning. Whatever else would change the session then fails with ErrRunning.
type Session interface {
	// ID names the session to Client.Open.
	ID() string

	// Watch returns a cursor at the start of the session.
	Watch() Cursor

	// Now is how the session stood at the last look, without its events. It does no I/O.
	Now() Update

	// Send gives the session a message. It starts a task, or joins the running or paused one at its next round.
	// A file that it names as @path or @"path" is read for the model first. An empty message resumes a paused task,
	// or tries a failed one again.
	Send(text string) error

	// Join is Send for a task that another process runs. It starts none here, and fails with ErrNotRunning instead.
	Join(text string) error

	// Warm says that a message is being written. Where it is free and of use, the server loads the model and caches the
	// prompt so far. It returns when that is over, records nothing, and leaves any fault for the message to meet.
	Warm(ctx context.Context)

	// TakeBack withdraws the messages that have yet to join the task, and returns them, oldest first.
	TakeBack() ([]string, error)

	// EarlierMessages returns the latest messages of the workspace's other sessions, newest first.
	EarlierMessages() ([]string, error)

	// Call starts the user's own call of a tool. It needs no approval, but deny rules and the sandbox hold.
	// It is a task of its own, which completes whatever the result; a paused task takes it in, and stays paused.
	// The model sees the call and its result with the next message.
	Call(tool, arguments string) error

	// Answer settles a question, given the Seq of its Asked event. It fails with ErrNotAsking unless that one waits now.
	Answer(question int, answer Answer) error

	// Pause interrupts the running task and its command, if there is one. It does not wait for them to end.
	Pause() error

	// HandOver lets go of the running task as it is, once no call that changes anything is under way.
	// TakeOver, in another process, goes on from there. If none does, the task counts as interrupted.
	HandOver(ctx context.Context) error
	TakeOver() error

	// Cancel ends the running or paused task for good. What it has done stays done.
	Cancel() error

	// WindowUse says what fills the model's window.
	WindowUse() WindowUse

	// Instructions lists the files of instructions that the model has, or before the first message, would have.
	Instructions() []journal.Instruction

	// Jobs lists the commands that run in the background. StopJob ends one, and waits for that.
	Jobs() []Job
	StopJob(number int) error

	// Compact makes room in the window now. A running task does it before its next round.
	Compact(ctx context.Context) error

	// Rename gives a stored session another title. That does not count as activity.
	Rename(title string) error

	// Fork stores a new session with the history before one of the user's messages, counted from 1, and with that
	// message as its draft; 0 takes the whole history. No file is put back, and the fork's Undo reaches nothing before it.
	Fork(message int) (Session, error)

	// ForkWithFiles is Fork and Files.Rewind together. The rewind is the fork's, so that is where it can be undone.
	ForkWithFiles(message int) (Session, Changes, error)

	Settings() Settings
	Files() Files
	Plugins() Plugins
}

// Cursor follows one session, for one goroutine. A slow reader misses no event and delays no task.
type Cursor interface {
	// Next waits for news. The first call returns at once, with the whole past.
	Next(ctx context.Context) (Update, error)
}

// AwaitTakeOver is Next for a task that has lost its process. It fails with context.DeadlineExceeded unless there is news
// within the time that a hand-over takes.
func AwaitTakeOver(ctx context.Context, cursor Cursor) (Update, error) {
	const handOverTime = time.Second
	ctx, stop := context.WithTimeout(ctx, handOverTime)
	defer stop()
	return cursor.Next(ctx)
}

// Update is the news of a session.
type Update struct {
	Events    []journal.Event // every one since the last update
	Task      journal.Summary // the latest task, after them
	Draft     Draft           // the reply being streamed: only its latest value
	Output    string          // the end of what the running command has printed
	Activity  string          // what reins itself is busy with, such as "Compacting"
	Since     time.Time       // when the present activity, state or phase of the draft began
	Running   bool            // this engine is working on the task
	Elsewhere bool            // another process is
}

// Active reports whether any process is working on the task.
func (u Update) Active() bool { return u.Running || u.Elsewhere && u.Task.State.Active() }

// Settings is what the user can change in a session while it is open. Each change holds from the next call or round.
type Settings interface {
	Approval() ApprovalMode
	SetApproval(ApprovalMode)

	// Reopened reports whether the approval mode is the one that a stored session had, and not the config's.
	Reopened() bool

	// Planning reports whether the model may only read and propose. Accepting its plan ends that.
	Planning() bool
	SetPlanning(bool)

	// Folders lists those that count as the workspace, besides its own. AddFolder takes a path from the workspace.
	Folders() []string
	AddFolder(path string) error

	// Rules lists what is allowed and denied. AddRule takes one for the session, or an allow rule for the workspace.
	// RemoveRule takes any that is not the config's.
	Rules() []Rule
	AddRule(Rule) error
	RemoveRule(text string) error

	// Checks is what must hold before a task is complete. SetChecks replaces it, for the unfinished task too.
	Checks() journal.Required
	SetChecks(journal.Required)

	// Model and Profile say where the next request goes. Profiles is the servers that SetModel can name.
	Model() string
	Profile() string
	Profiles() map[string]ModelConfig

	// SetModel does not ask the server whether it has the model. Config.Large never takes over from one chosen here.
	SetModel(profile, name string) error

	// Commands lists the names that a message can start with, as /name: the user's own prompts, and skills.
	Commands() []Command

	// Reveal lets the model see one secret, by its placeholder or its name.
	Reveal(name string) error
}

// Command is a prompt or a skill, as a front end offers it.
type Command struct{ Name, Argument, Description string }

// Rule lets a call run unasked, or forbids it.
type Rule struct {
	Text  string
	Deny  bool
	Scope RuleScope
}

// RuleScope says where a rule is kept.
type RuleScope string

// The scopes of a rule.
const (
	InConfig    RuleScope = "config" // or given as a flag
	InWorkspace RuleScope = "workspace"
	InSession   RuleScope = "session"
)

// Job is a command that runs in the background.
type Job struct {
	Number  int
	Command string
	Started time.Time
}

// WindowUse is what the model's next request would hold, in tokens.
type WindowUse struct {
	Window int // 0 if it is not known
	Parts  []WindowPart
}

// WindowPart is one kind of thing in the window, named for the user.
type WindowPart = window.Part

// Answer is the user's word on a call. Its zero value denies.
type Answer struct {
	Choice Choice
	Text   string // with No, a reason that the model will hear; with Edited, the command or the plan
	From   string // where it was given, for the audit
}

// Choice is what the user answers when a call asks for approval.
type Choice string

// The choices. Each Always is a Yes that also keeps the question's Always rules, if it has any.
// For a write in the workspace, either of them sets the session's mode to ApproveEdits.
const (
	No                Choice = "no"
	Yes               Choice = "yes"
	YesToAll          Choice = "yes to all" // the question's Later calls too, unless one turns out otherwise than it was shown
	AlwaysInSession   Choice = "always in this session"
	AlwaysInWorkspace Choice = "always in this workspace"
	Edited            Choice = "edited" // run another command in its place, unless a deny rule forbids that one
)

// Accepts reports whether the choice is some kind of yes. An unknown one is not.
func (c Choice) Accepts() bool {
	return slices.Contains([]Choice{Yes, YesToAll, AlwaysInSession, AlwaysInWorkspace, Edited}, c)
}

// ApprovalMode says which calls run unasked.
type ApprovalMode string

// The approval modes. A read runs in all of them.
const (
	ApproveRead  ApprovalMode = "read"  // everything else is denied
	ApproveAsk   ApprovalMode = "ask"   // everything else asks
	ApproveEdits ApprovalMode = "edits" // writes in the workspace run too; risky calls ask
	ApproveAll   ApprovalMode = "all"   // everything runs
)

// ApprovalModes returns the modes, strictest first.
func ApprovalModes() []ApprovalMode {
	return []ApprovalMode{ApproveRead, ApproveAsk, ApproveEdits, ApproveAll}
}

// MissingMentions returns the names after an @ in a message for which nothing would be read.
func MissingMentions(message, workspace string) []string { return mention.Missing(message, workspace) }

// OpensMention reports whether text[at] is an @ that may name a file: not one inside an address or a path.
func OpensMention(text string, at int) bool { return mention.Opens(text, at) }
