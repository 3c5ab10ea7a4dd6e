// Package journal defines what can happen in a session, and folds those events into its present state.
//
// The transcript, the model's conversation, the dashboard row and the report all derive from the same events,
// whether the session is live or reopened. The package is plain data, and imports nothing else of reins.
//
// Start at Event in this file, and then Session.Apply in fold.go. call.go has the events of a tool call, change.go those
// about files, verdict.go those that judge a task, and attempt.go the one that starts it afresh.
// summary.go has a task's states and its row in a list.
// codec.go lists every type of event, so a new one is added there too. JSON names are stored, and must not change.
package journal

import (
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

// Opened is the first event of a session. It comes again if the session's folder has moved.
type Opened struct {
	Workspace string `json:"workspace"`
	Parent    string `json:"parent,omitempty"` // the session that has handed it a sub-task
}

// Setup is how the user has set the session to work, from here on.
type Setup struct {
	Approval string   `json:"approval"`          // the mode
	Plans    bool     `json:"plans,omitempty"`   // the model only reads and proposes
	Folders  []string `json:"folders,omitempty"` // further ones that count as the workspace, each absolute and outside it
}

// Started begins a task.
type Started struct {
	Goal string `json:"goal"` // the start of the user's message, on one line
}

// StartedBy returns the event that starts a task for a message.
func StartedBy(message string) Started {
	return Started{Goal: oneLine(message)}
}

// Granted sets the task's budget: the totals at which it pauses. Each resume grants a new one.
type Granted struct {
	Limit   Budget   `json:"limit"`
	Protect []string `json:"protect,omitempty"` // paths that are protected from now until the task ends
}

// Moved is a change of the task's state.
type Moved struct {
	To       State     `json:"to"`
	Reason   Reason    `json:"reason,omitempty"`   // set when it pauses, fails or is cancelled
	Detail   string    `json:"detail,omitempty"`   // the reason as a sentence for the user
	Report   string    `json:"report,omitempty"`   // Markdown: what was done, what remains, how to go on
	Evidence *Evidence `json:"evidence,omitempty"` // set whenever the task stops, completed or not
}

// Prefix sets the model, and the start of every later request: the system message, the tools and the examples.
type Prefix struct {
	Model    string `json:"model"`
	Mode     string `json:"mode"`             // the calling mode
	Window   int    `json:"window,omitempty"` // in tokens; 0 if the server does not say
	System   string `json:"system"`
	Tools    []Tool `json:"tools"`              // those offered; unless the mode is native, System describes them
	Examples []Turn `json:"examples,omitempty"` // turns that come before the conversation

	// These say what System holds.
	Workspace    string        `json:"workspace,omitempty"`
	Situation    string        `json:"situation,omitempty"` // its lines that can go out of date, such as the day's
	Instructions []Instruction `json:"instructions,omitempty"`
}

// Instruction is a file of instructions that the model has been given.
type Instruction struct {
	Name   string `json:"name"`          // relative to the workspace, or absolute if it is the user's
	Tokens int    `json:"tokens"`        // that were sent
	Cut    int    `json:"cut,omitempty"` // tokens that did not fit
}

// Offers reports whether the model is offered the named tool.
func (p Prefix) Offers(name string) bool {
	return slices.ContainsFunc(p.Tools, func(tool Tool) bool { return tool.Name == name })
}

// Explains reports whether the model is asked to give a reason with its calls.
func (p Prefix) Explains() bool {
	return slices.ContainsFunc(p.Tools, func(tool Tool) bool { return tool.Explained })
}

// Turn is one message of a worked example.
type Turn struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

// Tool is a tool's definition, as it is sent to the model.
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
	ReasoningField string `json:"reasoning_field,omitempty"` // the JSON field that the server used, which later requests must use too
	Calls          []Call `json:"calls,omitempty"`
	Usage          Usage  `json:"usage"`
	CutOff         bool   `json:"cut_off,omitempty"`     // it ran into the output limit or the window
	Interrupted    bool   `json:"interrupted,omitempty"` // the task stopped while it streamed; it has no calls
	Written        string `json:"written,omitempty"`     // the model's raw text, if calls or an answer were parsed from it
	Garbled        string `json:"garbled,omitempty"`     // the error, if a call could not be parsed
	Babbled        bool   `json:"babbled,omitempty"`     // reins stopped it for repeating itself; it has no calls
	Staged         bool   `json:"staged,omitempty"`      // reins made its calls, and the model was not asked
	Reason         string `json:"reason,omitempty"`      // why the model stops here, if it was asked to say

	// These let the request and the response be rebuilt exactly.
	Shape    Shape  `json:"shape,omitzero"`
	Block    Block  `json:"block,omitzero"`     // the further reply in which a guided model wrote its call's code
	InText   bool   `json:"in_text,omitempty"`  // Calls were parsed from Written
	Unmended []Call `json:"unmended,omitempty"` // the calls as the server gave them, if any was repaired

	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"` // OpenRouter's signed record, which must go back with the calls
	Opaque           string          `json:"opaque,omitempty"`            // a JSON object: the message's other fields that only the server reads
}

// Block is a guided model's reply to the question for one argument.
type Block struct {
	Question string `json:"question"`
	Alone    bool   `json:"alone,omitempty"` // it was asked without the conversation
	Written  string `json:"written"`
	Usage    Usage  `json:"usage"` // its Completion and Writing are counted in the Reply's too
}

// Shape holds the options that a request was built with, besides the prefix and the conversation.
type Shape struct {
	Constrained bool     `json:"constrained,omitempty"` // this one reply was held to a schema, whatever the mode
	Remedies    []string `json:"remedies,omitempty"`    // the names of the workarounds for a strict chat template
	Unseen      []string `json:"unseen,omitempty"`      // the calls whose images were left out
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

// Hint is a message from reins to the model. It is appended to the tool result or the user's turn before it.
// After a plain reply, it is sent as a user turn.
type Hint struct {
	Guard string `json:"guard,omitempty"` // the one that acted, by its config key; empty if the hint only gives context
	Note  string `json:"note,omitempty"`  // one line for the user
	Text  string `json:"text"`
	Part  int    `json:"part,omitempty"` // the part of the request that it sets the model, from 1

	About        Topic         `json:"about,omitempty"`
	Instructions []Instruction `json:"instructions,omitempty"` // those of a folder, which Text holds

	Plans        bool `json:"plans,omitempty"`         // it tells the model only to plan
	DropsTargets bool `json:"drops_targets,omitempty"` // it names the unwritten targets, which then no longer hold
	KeepsWork    bool `json:"keeps_work,omitempty"`    // no later attempt goes back past it
}

// Topic is what a Hint is about, if reins needs to find it again.
type Topic string

// The topics.
const (
	AboutListing     Topic = "listing"
	AboutChecks      Topic = "checks"
	AboutMissingFile Topic = "missing file"
	AboutSituation   Topic = "situation" // it replaces Prefix.Situation
	AboutPlanning    Topic = "planning"  // whether the model is only to plan
)

// LastHint returns the latest one on a topic that the model still sees, or the zero Hint.
func (s *Session) LastHint(about Topic) Hint {
	for _, event := range slices.Backward(s.Conversation) {
		if hint, _ := event.Body.(Hint); hint.About == about {
			return hint
		}
	}
	return Hint{}
}

// InstructionsBefore lists those that the model has been given before a place in the conversation.
func (s *Session) InstructionsBefore(place int) []Instruction {
	given := slices.Clone(s.Prefix.Instructions)
	for _, event := range s.Conversation[:place] {
		hint, _ := event.Body.(Hint)
		given = append(given, hint.Instructions...)
	}
	return given
}

// Escalated moves the task to the large model, where a guard would have paused it.
type Escalated struct {
	Model string `json:"model"`
	Why   string `json:"why"`
}

// SideRequest is a request outside the conversation, such as the form's or the judge's.
type SideRequest struct {
	Purpose string   `json:"purpose"`
	Model   string   `json:"model"`
	Text    string   `json:"text"` // the reply
	Usage   Usage    `json:"usage"`
	Form    *Form    `json:"form,omitempty"`  // the parsed reply, if the request was for the form
	Parts   []string `json:"parts,omitempty"` // or if it was for the separate steps of the user's request

	PartForm *Form    `json:"part_form,omitempty"` // or if it was for the form of one of those, which has no Check
	Targets  []string `json:"targets,omitempty"`   // or if it was for the named files that are to be written
}

// Compacted makes room in the model's window. It changes what the model sees, and nothing else.
type Compacted struct {
	Dropped []int          `json:"dropped,omitempty"` // the Seq of each event that leaves the conversation
	Trimmed map[int]string `json:"trimmed,omitempty"` // the shortened output of a result, by its Seq
	Replies map[int]Reply  `json:"replies,omitempty"` // a shortened reply, by its Seq
	Summary string         `json:"summary,omitempty"` // the model's summary of all that was dropped so far
	Digest  string         `json:"digest,omitempty"`  // the text that replaces it: the summary, and facts from the journal
	Before  int            `json:"before"`            // tokens
	After   int            `json:"after"`
}

// Loaded gives the model a skill, or the definitions of tools that it knew only by name, for the rest of the session.
type Loaded struct {
	Skill   string   `json:"skill,omitempty"`
	Version string   `json:"version,omitempty"`
	Hash    string   `json:"hash,omitempty"`    // of all of the skill's files
	Folder  string   `json:"folder,omitempty"`  // which the model may read
	Files   []string `json:"files,omitempty"`   // some of those in it
	Text    string   `json:"text,omitempty"`    // its instructions as sent; empty if the model still has them
	Scripts []string `json:"scripts,omitempty"` // its tools, in the order that its instructions name them
	Tools   []string `json:"tools,omitempty"`   // other tools, which are now offered with their definitions
	Checks  Required `json:"checks,omitzero"`   // the skill's completion checks, for this task
}

// Remembered is a change to the memory that outlasts the session.
type Remembered struct {
	Fact       string `json:"fact"` // its ID
	Text       string `json:"text"`
	Everywhere bool   `json:"everywhere,omitempty"` // it is the user's, and not only this workspace's
	Replaced   string `json:"replaced,omitempty"`   // the text of the fact that it replaced
	Forgotten  bool   `json:"forgotten,omitempty"`  // it was removed, at the user's request or to make room
}

// Forked follows the events that a fork copied from its parent. Those are the parent's tasks, so they count
// in no audit, list of tasks or undo of the fork. It belongs to no task.
type Forked struct {
	Session string `json:"session"`
	Title   string `json:"title"`
	Draft   string `json:"draft,omitempty"` // the parent's next message, for the user to edit and send

	Later []Change `json:"later,omitempty"` // the parent's later changes to files, which a rewind of the fork undoes too
}

// Renamed is the user's own title for the session.
type Renamed struct {
	Title string `json:"title"`
}

// RenamedTo returns the event for a title, which it shortens to one line.
func RenamedTo(title string) Renamed {
	return Renamed{Title: oneLine(title)}
}

// ForkSeq returns the Seq of a journal's last Forked event, or 0. The events up to it were copied from another session.
func ForkSeq(events []Event) (seq int) {
	for _, event := range events {
		if _, isFork := event.Body.(Forked); isFork {
			seq = event.Seq
		}
	}
	return seq
}
