// Package journal defines what can happen in a session, and folds those events into its present state.
//
// The journal is the truth: the transcript, the model's conversation, the dashboard row and the report
// all derive from the same events, whether the session is live or reopened.
package journal

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

// Event is one entry of a session's journal. It never changes once written.
type Event struct {
	Seq   int // its place in the journal, from 1
	Time  time.Time
	Task  string
	Round int    // the task's model requests so far
	Call  string // the ID of the call that an Asked, Decided, Intent, Changed or Result is about
	Body  Body   // nil if this version of reins does not know the event's type
}

// Opened is the first event of a session.
type Opened struct {
	Workspace string `json:"workspace"`
}

// Started begins a task.
type Started struct {
	Goal string `json:"goal"` // the start of the user's message, on one line
}

// StartedBy returns the start of a task that is named after the user's own words.
func StartedBy(message string) Started {
	return Started{Goal: brief(message)}
}

// Granted sets the totals at which the task pauses. Each resume brings a new one.
type Granted struct {
	Limit Budget `json:"limit"`
}

// Moved is a change of the task's state.
type Moved struct {
	To       State     `json:"to"`
	Reason   Reason    `json:"reason,omitempty"`   // set when it pauses, fails or is cancelled
	Detail   string    `json:"detail,omitempty"`   // the reason as a sentence for the user
	Report   string    `json:"report,omitempty"`   // Markdown: what was done, what remains, how to go on
	Evidence *Evidence `json:"evidence,omitempty"` // set whenever the task stops, completed or not
}

// Prefix is what opens every request from here on.
type Prefix struct {
	Model    string `json:"model"`
	Mode     string `json:"mode"`             // the calling mode
	Window   int    `json:"window,omitempty"` // in tokens; 0 if the server does not say
	System   string `json:"system"`
	Tools    []Tool `json:"tools"`              // on offer; unless the mode is native, System describes them
	Examples []Turn `json:"examples,omitempty"` // turns that come before the conversation
}

// Offers reports whether the model is told of the named tool.
func (p Prefix) Offers(name string) bool {
	return slices.ContainsFunc(p.Tools, func(tool Tool) bool { return tool.Name == name })
}

// Turn is one message of a worked example.
type Turn struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

// Tool is a tool as the model is told of it.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	Explained   bool            `json:"explained,omitempty"` // Schema has an argument for the call's reason, which the tool does not take
}

// Queued is a message that waits for the running task's next round.
type Queued struct {
	Text string `json:"text"`
}

// Withdrawn takes back every message that is queued.
type Withdrawn struct{}

// Message is a user's turn in the conversation.
type Message struct {
	Text string `json:"text"`
}

// Reply is the model's turn.
type Reply struct {
	Text           string `json:"text,omitempty"`
	Reasoning      string `json:"reasoning,omitempty"`
	ReasoningField string `json:"reasoning_field,omitempty"` // the name it came under, and must go back under
	Calls          []Call `json:"calls,omitempty"`
	Usage          Usage  `json:"usage"`
	CutOff         bool   `json:"cut_off,omitempty"`     // it ran into the output limit or the window
	Interrupted    bool   `json:"interrupted,omitempty"` // the task stopped while it streamed; it has no calls
	Written        string `json:"written,omitempty"`     // what the model wrote, if calls or an answer were read out of it
	Garbled        string `json:"garbled,omitempty"`     // what is wrong with a call that could not be read
	Babbled        bool   `json:"babbled,omitempty"`     // it was ended for repeating itself; it has no calls
	Staged         bool   `json:"staged,omitempty"`      // reins made its calls, and the model was not asked
	Reason         string `json:"reason,omitempty"`      // the model's, for stopping here, if it was asked for one

	// With these, the round can be shown as it was.
	Shape    Shape  `json:"shape,omitzero"`
	InText   bool   `json:"in_text,omitempty"`  // Calls were read out of Written
	Unmended []Call `json:"unmended,omitempty"` // the calls as the server gave them, if any was repaired

	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"` // OpenRouter's signed record, which must go back with the calls
}

// Shape is what decided the messages of a request, beside the prefix and the conversation.
type Shape struct {
	Constrained bool     `json:"constrained,omitempty"` // this one reply was held to a schema, whatever the mode
	Remedies    []string `json:"remedies,omitempty"`    // for a strict template, by name
	Unseen      []string `json:"unseen,omitempty"`      // the calls whose images were left out
}

// Call is a tool call as the model meant it.
type Call struct {
	ID        string `json:"id"` // ours, not the server's: unique in the session
	Name      string `json:"name"`
	Arguments string `json:"arguments"`         // meant to be a JSON object, but may be anything
	Repairs   string `json:"repairs,omitempty"` // what was mended to read it so, in a few words
	Reason    string `json:"reason,omitempty"`  // the model's, if it was asked for one
}

// Target is what the call seems to be about, for showing one that no tool has taken in.
// The audit keeps it, so it is never a file's content.
func (c Call) Target() string {
	var named struct{ Command, URL, Pattern, Path string }
	_ = json.Unmarshal([]byte(c.Arguments), &named) // what cannot be read names nothing
	return cmp.Or(named.Command, named.URL, named.Pattern, named.Path)
}

// Usage is what one request cost: the server's counts, or estimates where it gave none.
type Usage struct {
	Prompt     int           `json:"prompt"` // cached tokens included
	Cached     int           `json:"cached,omitempty"`
	Completion int           `json:"completion"`
	Estimate   int           `json:"estimate,omitempty"`    // of Prompt, made before the request
	FirstToken time.Duration `json:"first_token,omitempty"` // the wait for the reply to begin
	Writing    time.Duration `json:"writing,omitempty"`     // the time that the completion took
	Cost       float64       `json:"cost,omitempty"`        // at the config's prices
}

// Notice is something that the user should know and the model need not.
type Notice struct {
	Text string `json:"text"`
}

// PlanItem is one step of the model's own plan.
type PlanItem struct {
	Text string `json:"text"`
	Done bool   `json:"done,omitempty"`
}

// Hint is something that reins tells the model. It rides on the tool result or the user's turn before it;
// after a plain reply, it is a user turn.
type Hint struct {
	Guard string `json:"guard,omitempty"` // the one that acted, by its config key; empty for mere context
	Note  string `json:"note,omitempty"`  // one line for the user
	Text  string `json:"text"`
}

// Escalated moves the task to the large model, where a guard would have paused it.
type Escalated struct {
	Model string `json:"model"`
	Why   string `json:"why"`
}

// Aside is a request outside the conversation, such as the form's or the judge's.
type Aside struct {
	Purpose string `json:"purpose"`
	Model   string `json:"model"`
	Text    string `json:"text"` // the reply
	Usage   Usage  `json:"usage"`
	Form    *Form  `json:"form,omitempty"` // what the reply says, if it was to say what the request wants
}
