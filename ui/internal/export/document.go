// Package export writes a session for use outside reins: as Markdown for people, or as JSON for programs.
//
// Of makes a Document from the session's transcript, and a Format writes or saves it.
package export

import (
	"cmp"
	"time"

	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/plain"
)

// Document is a session as JSON. Scripts rely on it: fields and kinds may be added, and none may change.
type Document struct {
	Format     int       `json:"format"` // 1
	ID         string    `json:"id"`
	Title      string    `json:"title"`
	Workspace  string    `json:"workspace"`
	Model      string    `json:"model"` // the latest
	ForkedFrom string    `json:"forked_from,omitempty"`
	Started    time.Time `json:"started"`
	Updated    time.Time `json:"updated"`
	Entries    []Entry   `json:"entries"`
}

// Kind is what an Entry is.
type Kind string

// The kinds of entry.
const (
	User      Kind = "user"      // Text is a message
	Assistant Kind = "assistant" // Text is the model's reply, in Markdown
	Tool      Kind = "tool"      // Text is what the model was told of a call
	Note      Kind = "note"      // Text is reins's own: a notice, a guard's hint, or why a task stopped short
)

// Entry is one step of the conversation.
type Entry struct {
	Kind Kind      `json:"kind"`
	Time time.Time `json:"time"`
	Task string    `json:"task,omitempty"`
	Text string    `json:"text"`

	Number    int    `json:"number,omitempty"` // of a user's message, from 1: what `sessions fork` takes
	Model     string `json:"model,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`

	Tool      string `json:"tool,omitempty"`
	Arguments string `json:"arguments,omitempty"` // as the model wrote them, so not always JSON
	Subject   string `json:"subject,omitempty"`   // the path, the pattern or the command
	Outcome   string `json:"outcome,omitempty"`   // ok, error, invalid, refused, denied, skipped or unknown; none while it runs
	Note      string `json:"note,omitempty"`      // "84 lines", "exit 1"

	Changed *plain.Counts `json:"changed,omitempty"` // by a call that is not a file tool's; in a note, by a job or the checks
	changed string        // that in words

	Seq int `json:"-"` // of the event that it begins with
}

// Ending is how a call ended and what it changed, in a few words.
func (e Entry) Ending() string {
	return label.Beside(cmp.Or(e.Note, e.Outcome, "unfinished"), e.changed)
}

// Of returns the document of a session's events.
func Of(session string, events []journal.Event) Document {
	var state journal.Session
	for _, event := range events {
		state.Apply(event)
	}
	d := Document{Format: 1, ID: session, Title: state.Task.Title, Workspace: state.Task.Workspace, Updated: state.Task.Updated, Entries: []Entry{}}
	if len(events) > 0 {
		d.Started = events[0].Time
	}
	messages := 0
	for _, from := range transcript.Of(events) {
		e := Entry{Seq: from.Seq, Time: from.Time, Task: from.Task, Text: from.Text}
		switch from.Kind {
		case transcript.ModelChange:
			d.Model = from.Prefix.Model
		case transcript.Fork:
			d.ForkedFrom = from.Forked.Session
		case transcript.Message:
			messages++
			e.Kind, e.Number = User, messages
		case transcript.Reply:
			if from.Text != "" || from.Detail != "" {
				e.Kind, e.Reasoning, e.Model = Assistant, from.Detail, d.Model
			}
		case transcript.ToolCall:
			e.setCall(from.Call)
		case transcript.FilesChanged:
			e.Kind, e.Text, e.Changed = Note, label.ChangesLine(from.Changes), plain.CountsOf(from.Changes)
		case transcript.Guard, transcript.Context:
			if e.Text = from.Hint.Note; e.Text != "" {
				e.Kind = Note
			}
		case transcript.Notice, transcript.TaskStop:
			if e.Text != "" {
				e.Kind = Note
			}
		}
		if e.Kind != "" {
			d.Entries = append(d.Entries, e)
		}
	}
	return d
}

func (e *Entry) setCall(call *transcript.Call) {
	e.Kind, e.Tool, e.Arguments = Tool, call.Name, call.Arguments
	e.Changed, e.changed = plain.CountsOf(call.Changes), label.ChangesSize(call.Changes)
	if call.Settled != nil {
		e.Subject = call.Settled.Subject
	}
	if result := call.Result; result != nil {
		e.Text, e.Outcome, e.Note = result.Output, string(result.Outcome), result.Note
	}
}
