package journal

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// maxLine is the most of a command or an error that a Summary keeps, in characters.
const maxLine = 200

// Session is the state of a session, which Apply builds from its events.
type Session struct {
	Task         Summary // the latest one
	Work                 // of that task
	Prefix       Prefix
	Conversation []Event  // what the model sees: each Message, Reply, Result and Hint
	Queued       []string // messages that wait to join it
	Summary      string   // the model's summary of what compaction has dropped
	Digest       int      // the Seq of the Hint in Conversation that replaces what was dropped; 0 if none
	Scale        float64  // the server's count of the last prompt, over our estimate; 0 if unknown
	Allowed      []string // the rules that the user has saved for this session
	Forbidden    []string // likewise, to deny
	Setup        Setup    // zero if none is recorded
	Skills       []Skill  // those loaded, the latest last
	LoadedTools  []string // likewise
	LastChanged  string   // the ID of the latest Changed

	requests int // the user's messages, except those that only ran a call of the user's own
}

// Work is what one task was asked, and has done.
type Work struct {
	Messages  []string // the user's
	Request   Request
	Steps     []Step
	Seen      map[string]string // each file's hash when it was last read or written
	Plan      []PlanItem
	Required  Required
	Protect   []string // the patterns of every Granted
	Changes   []Change // in the order in which they were made, with any undo of them
	Checks    []Check  // as they last ran
	Escalated bool
	Baseline  Baseline
	Start     AttemptStart
	Parts     []string // of the latest message, if the model is taken through them one at a time
	Part      int      // how many of them it has been set
	JobStart  int      // how many Steps there were when the latest message or part came
	PartForm  Form     // what the last of those wants
	Targets   []string // the files that the latest message wants written, as the model reads it
	Reminded  []string // the Targets, once the model has been reminded of them

	AlteredTests []Change // by earlier tasks that did not complete for that reason
}

// Step is a call and its progress so far.
type Step struct {
	Call
	Round    int
	Staged   bool // reins made the call
	Declined bool // the user said no to it, or to a further step of it
	Subject  string
	Source   string  // see Action
	Intent   *Intent // nil until it starts
	Result   *Result // nil until it ends
	Changes  []Change
}

// Skill is one that a session has loaded.
type Skill struct {
	Loaded        // the latest event, with the latest Text that was not empty
	Task   string // that last loaded it
	Seq    int    // of the Hint in Conversation that holds its Text, unless that has been compacted
}

// Apply updates the session with its next event.
func (s *Session) Apply(event Event) {
	if s.Seen == nil {
		s.Seen = map[string]string{}
	}
	task := &s.Task
	if s.applySetting(event) {
		return
	}
	if task.State.Active() && task.State != Waiting {
		task.Spent.Time += max(0, event.Time.Sub(task.Updated))
	}
	switch body := event.Body.(type) {
	case Started:
		s.start(event, body)
	case Forked:
		s.start(event, Started{})
		task.Title, task.Parent, s.LastChanged = body.Title, "", ""
	case Granted:
		task.Limit, task.Earlier = body.Limit, task.Spent
		s.Start = AttemptStart{} // no attempt may take back what the user did during the pause
		s.Protect = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Protect, body.Protect))))
	case Moved:
		task.State, task.Reason = body.To, body.Reason
		s.Request.stopped = s.Request.stopped || body.To == Paused
		if body.To == Failed {
			task.noteError(body.Detail)
		}
		if body.To == Cancelled { // its queued messages must not start the next task
			s.Queued = nil
		}
	case Prefix:
		if body.Model != s.Prefix.Model {
			s.Scale = 0
		}
		s.Prefix, task.Model, task.Mode, task.Window, task.Context = body, body.Model, body.Mode, body.Window, 0
	case Queued:
		s.Queued = append(s.Queued, body.Text)
	case Withdrawn:
		s.Queued = nil
	case Message:
		if len(s.Queued) > 0 && s.Queued[0] == body.Text {
			s.Queued = s.Queued[1:]
		}
		s.Request.takeMessage()
		s.Start, s.Parts, s.Part, s.PartForm, s.Targets, task.Attempt = AttemptStart{}, nil, 0, Form{}, nil, 0
		s.JobStart, s.Reminded = len(s.Steps), nil
		s.Messages, s.requests = append(s.Messages, body.Text), s.requests+1
		s.Conversation = append(s.Conversation, event)
	case Reply:
		if s.Start.Seq == 0 && !body.Staged {
			s.beginAttempt(event.Seq)
		}
		s.reply(event.Round, body)
		s.Conversation = append(s.Conversation, event)
	case Asked:
		s.noteAction(event.Call, body.Action)
	case Decided:
		s.noteAction(event.Call, body.Action).Declined = body.By == "user" && !body.Approved
	case Intent:
		s.noteAction(event.Call, body.Action).Intent = &body
	case Result:
		s.result(event.Call, body)
		s.Conversation = append(s.Conversation, event)
	case Hint:
		s.Conversation, s.Part = append(s.Conversation, event), max(s.Part, body.Part)
		if body.Part > 0 {
			s.JobStart = len(s.Steps)
		}
		if body.KeepsWork {
			s.Start = AttemptStart{}
		}
		if body.DropsTargets {
			s.Reminded, s.Targets = s.Targets, nil
		}
	case Restarted:
		s.restart(body)
	case Baseline:
		s.Baseline = body
	case Escalated:
		s.Escalated = true
	case SideRequest:
		if task.Spent.Tokens += body.Usage.Completion; body.Form == nil {
			task.Spent.Tokens += body.Usage.Prompt
		} else { // its prompt is the conversation's, which is counted once
			s.Request.takeForm(*body.Form, len(s.Messages))
		}
		task.Spent.Cost += body.Usage.Cost
		if body.Parts != nil {
			s.Parts = body.Parts
		}
		if body.PartForm != nil {
			s.PartForm = *body.PartForm
		}
		if body.Targets != nil {
			s.Targets = body.Targets
		}
	case Required:
		s.Required = body
	case Changed:
		if s.LastChanged = max(s.LastChanged, body.ID); body.Task == "" {
			s.changed(event.Call, body.Changes)
		}
	case Undone:
		if !body.Pending && (body.Task == task.Task || body.Rewind > 0) {
			s.changed("", body.Changes)
		}
	case Checked:
		s.Checks = body.Checks
	case Compacted:
		s.compact(body)
	case Loaded:
		s.load(event, body)
	}
	s.updateStall(event)
	task.Spent.Rounds, task.Updated = event.Round, event.Time
}

// applySetting takes the events that are no activity. They leave Updated alone, so the session keeps its place in a list.
func (s *Session) applySetting(event Event) (taken bool) {
	switch body := event.Body.(type) {
	case Renamed:
		s.Task.Title = body.Title
	case Opened:
		s.Task.Workspace, s.Task.Parent = body.Workspace, cmp.Or(body.Parent, s.Task.Parent)
		return event.Seq > 1
	case Setup:
		s.Setup = body
	case Allowed:
		s.Allowed = append(s.Allowed, body.Rule)
	case Forbidden:
		s.Forbidden = append(s.Forbidden, body.Rule)
	case Revoked:
		isIt := func(rule string) bool { return rule == body.Rule }
		s.Allowed, s.Forbidden = slices.DeleteFunc(slices.Clone(s.Allowed), isIt), slices.DeleteFunc(slices.Clone(s.Forbidden), isIt)
	default:
		return false
	}
	return true
}

func (s *Session) start(event Event, body Started) {
	last := s.Task
	s.Task = Summary{
		Session: last.Session, Title: cmp.Or(last.Title, body.Goal), Workspace: last.Workspace, Parent: last.Parent,
		Model: last.Model, Mode: last.Mode, Context: last.Context, Window: last.Window,
		Task: event.Task, Goal: body.Goal, State: Idle, Started: event.Time,
	}
	work := Work{Seen: map[string]string{}}
	if last.State == Failed && last.Goal == body.Goal { // another try at the same request
		work.Messages, work.Required, work.Changes, work.Plan = s.Messages, s.Required, s.Changes, s.Plan
		work.Request, work.AlteredTests, work.Protect, work.Baseline = s.Request, s.AlteredTests, s.Protect, s.Baseline
	} else if last.State != Completed {
		work.AlteredTests = s.alteredTests()
	}
	s.Work = work
}

func (s *Session) reply(round int, body Reply) {
	task, usage := &s.Task, body.Usage
	task.Spent.Tokens += max(0, usage.Prompt-task.Context) + usage.Completion
	task.Spent.Cost += usage.Cost
	if usage.Prompt > 0 {
		task.Context = usage.Prompt + usage.Completion
	}
	if usage.Estimate > 0 {
		s.Scale = float64(usage.Prompt) / float64(usage.Estimate)
	}
	if body.Staged && s.Prefix.Model == "" { // no model is set, so the user made this call, and asked nothing
		s.requests--
		task.CallsOnly = s.requests == 0
	}
	for _, call := range body.Calls {
		s.Steps = append(s.Steps, Step{Call: call, Round: round, Staged: body.Staged})
	}
}

func (s *Session) noteAction(call string, action Action) *Step {
	step := s.Step(call)
	step.Subject, step.Source = action.Subject, action.Source
	s.Task.LastTool = oneLine(action.Tool + " " + action.Subject)
	return step
}

func (s *Session) result(call string, body Result) {
	step := s.Step(call)
	step.Result = &body
	if body.Outcome == Skipped {
		return
	}
	if body.Outcome == OK && step.Intent != nil {
		s.changed(call, step.Intent.Assumed)
	}
	s.Task.Spent.Calls++
	if sub := body.Subtask; sub != nil {
		s.Task.Spent.Calls += sub.Spent.Calls
		s.Task.Spent.Tokens += sub.Spent.Tokens
		s.Task.Spent.Cost += sub.Spent.Cost
	}
	s.Task.LastTool = oneLine(step.Name + " " + step.Subject)
	if body.Outcome == Errored || body.Outcome == Invalid || body.Outcome == Refused {
		s.Task.noteError(cmp.Or(body.Note, body.Output))
	}
	if body.Plan != nil {
		s.Plan = body.Plan
	}
	maps.Copy(s.Seen, body.Seen)
}

func (s *Session) changed(call string, changes []Change) {
	step := s.Step(call)
	step.Changes, s.Changes = Joined(step.Changes, changes), Joined(s.Changes, changes)
}

// Joined appends changes. It does not copy the first ones, since one command may make a hundred thousand.
func Joined(earlier, later []Change) []Change {
	if len(earlier) == 0 {
		return slices.Clip(later)
	}
	return append(earlier, later...)
}

// load records a skill or tools. It makes new slices, since a watcher may still be reading the old ones.
func (s *Session) load(event Event, body Loaded) {
	s.LoadedTools = append(slices.DeleteFunc(slices.Clone(s.LoadedTools), func(name string) bool { return slices.Contains(body.Tools, name) }), body.Tools...)
	if body.Skill == "" {
		return
	}
	skill, others := Skill{body, event.Task, event.Seq}, []Skill{}
	for _, earlier := range s.Skills {
		if earlier.Skill != body.Skill {
			others = append(others, earlier)
		} else if body.Text == "" {
			skill.Text, skill.Seq = earlier.Text, earlier.Seq
		}
	}
	s.Skills = slices.Concat(others, []Skill{skill})
	if body.Text != "" {
		event.Body = Hint{Text: body.Text}
		s.Conversation = append(s.Conversation, event)
	}
}

// TaskSkills returns the skills that the latest task has loaded.
func (s *Session) TaskSkills() []Skill {
	return slices.DeleteFunc(slices.Clone(s.Skills), func(skill Skill) bool { return skill.Task != s.Task.Task })
}

// compact rewrites the conversation into a new slice, since a request may still be reading the old one.
// The digest is a Hint with the Seq of the last event that it replaces.
func (s *Session) compact(body Compacted) {
	dropped, last := map[int]bool{}, 0
	for _, seq := range body.Dropped {
		dropped[seq], last = true, max(last, seq)
	}
	var kept []Event
	for _, event := range s.Conversation {
		if result, isResult := event.Body.(Result); isResult && body.Trimmed[event.Seq] != "" {
			result.Output, result.Image, result.Pictures = body.Trimmed[event.Seq], nil, nil
			event.Body = result
		}
		if shorter, found := body.Replies[event.Seq]; found {
			event.Body = shorter
		}
		if event.Seq == last {
			event.Call, event.Body, s.Digest = "", Hint{Text: body.Digest}, last
		} else if dropped[event.Seq] {
			continue
		}
		kept = append(kept, event)
	}
	s.Conversation, s.Summary, s.Task.Context = kept, body.Summary, body.After
}

// updateStall sets Summary.Stalled when a guard finds a stall, and clears it on a resume, a change or a new result.
func (s *Session) updateStall(event Event) {
	switch body := event.Body.(type) {
	case Granted:
		s.Task.Stalled = ""
	case Hint:
		if body.Guard == "stall" {
			s.Task.Stalled = cmp.Or(body.Note, "no progress")
		}
	case Result:
		step := s.Step(event.Call)
		sameCall := func(other Step) bool {
			return other.ID != step.ID && other.Name == step.Name && other.Arguments == step.Arguments
		}
		sameOutput := func(other Step) bool {
			return other.ID != step.ID && other.Result != nil && other.Result.Output == body.Output
		}
		if body.Outcome == Refused && slices.ContainsFunc(s.Steps, sameCall) {
			s.Task.Stalled = oneLine(body.Note)
		} else if s.Task.Stalled != "" && body.Outcome == OK && (step.Changed() || !slices.ContainsFunc(s.Steps, sameOutput)) {
			s.Task.Stalled = ""
		}
	}
}

// Step finds a call's step. For an unknown call it returns a throwaway, so callers need no check.
func (s *Session) Step(call string) *Step {
	for i := range slices.Backward(s.Steps) {
		if s.Steps[i].ID == call {
			return &s.Steps[i]
		}
	}
	return &Step{}
}

func (s *Summary) noteError(text string) {
	s.Errors++
	s.LastError = oneLine(text)
}

// oneLine returns the start of a text, on one line.
func oneLine(text string) string {
	var line []rune
	for word := range strings.FieldsSeq(text) {
		if line = append(line, []rune(" "+word)...); len(line) > maxLine {
			return string(line[1:maxLine]) + "…"
		}
	}
	return strings.TrimSpace(string(line))
}
