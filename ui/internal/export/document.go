// Package export writes a session for use outside reins: as Markdown for people, or as JSON for programs.
package export

import (
	"cmp"
	"time"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/changeset"
	"agent/reins/ui/internal/label"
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

// Kind is what an Entry tells of.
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

	Changed *changeset.Counts `json:"changed,omitempty"` // by a call that is not a file tool's; in a note, by a job or the checks
	changed string            // that in words

	Seq int `json:"-"` // of the event that it begins with
}

// Ending is how a call ended and what it changed, in a few words.
func (e Entry) Ending() string {
	return label.Beside(cmp.Or(e.Note, e.Outcome, "unfinished"), e.changed)
}

// Of returns the document of a session's events.
func Of(session string, events []journal.Event) Document {
	r := reader{Document: Document{Format: 1, ID: session, Entries: []Entry{}}, calls: map[string]int{}, apart: map[*changeset.Set]int{}}
	var state journal.Session
	for _, event := range events {
		state.Apply(event)
		r.take(event)
		r.takeChanges(event)
	}
	if len(events) > 0 {
		r.Started = events[0].Time
	}
	r.Title, r.Workspace, r.Updated = state.Task.Title, state.Task.Workspace, state.Task.Updated
	return r.Document
}

type reader struct {
	Document
	messages int
	calls    map[string]int // each one's entry
	changes  changeset.Tracker
	apart    map[*changeset.Set]int // each one's note
}

func (r *reader) take(event journal.Event) {
	switch body := event.Body.(type) {
	case journal.Prefix:
		r.Model = body.Model
	case journal.Forked:
		r.ForkedFrom = body.Session
	case journal.Message:
		r.messages++
		r.add(event, Entry{Kind: User, Text: body.Text, Number: r.messages})
	case journal.Reply:
		r.reply(event, body)
	case journal.Decided:
		r.call(event).Subject = body.Subject
	case journal.Intent:
		r.call(event).Subject = body.Subject
	case journal.Result:
		call := r.call(event)
		call.Text, call.Outcome, call.Note = body.Output, string(body.Outcome), body.Note
	case journal.Notice:
		r.note(event, body.Text)
	case journal.Hint:
		r.note(event, body.Note)
	case journal.Moved:
		if body.Detail != "" {
			r.note(event, string(body.To)+": "+body.Detail)
		}
	}
}

func (r *reader) takeChanges(event journal.Event) {
	set, isNew := r.changes.Apply(event)
	if set != nil && !set.Apart {
		call := r.call(event)
		call.Changed, call.changed = set.Counts(), set.Summary()
	} else if isNew {
		r.apart[set] = len(r.Entries)
		r.add(event, Entry{Kind: Note})
	}
	if i, noted := r.apart[set]; noted {
		r.Entries[i].Text, r.Entries[i].Changed = set.Line(), set.Counts()
	}
}

func (r *reader) add(event journal.Event, entry Entry) {
	entry.Seq, entry.Time, entry.Task = event.Seq, event.Time, event.Task
	r.Entries = append(r.Entries, entry)
}

func (r *reader) note(event journal.Event, text string) {
	if text != "" {
		r.add(event, Entry{Kind: Note, Text: text})
	}
}

func (r *reader) reply(event journal.Event, reply journal.Reply) {
	if reply.Text != "" || reply.Reasoning != "" {
		r.add(event, Entry{Kind: Assistant, Text: reply.Text, Reasoning: reply.Reasoning, Model: r.Model})
	}
	for _, call := range reply.Calls {
		r.calls[call.ID] = len(r.Entries)
		r.add(event, Entry{Kind: Tool, Tool: call.Name, Arguments: call.Arguments})
	}
}

// call finds the entry that an event is about. One made in an event of an unknown type has none.
func (r *reader) call(event journal.Event) *Entry {
	if i, known := r.calls[event.Call]; known {
		return &r.Entries[i]
	}
	return &Entry{}
}
