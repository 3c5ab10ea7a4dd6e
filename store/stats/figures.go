package stats

import (
	"cmp"
	"math"
	"time"

	"agent/reins/store/journal"
)

// Figures counts what happened. Every field is a whole number, so a sum does not depend on the order of adding.
type Figures struct {
	Tasks       int64 `json:"tasks,omitempty"` // those that asked a model, as for the next three
	Completed   int64 `json:"completed,omitempty"`
	Failed      int64 `json:"failed,omitempty"`
	Cancelled   int64 `json:"cancelled,omitempty"`
	Rounds      int64 `json:"rounds,omitempty"`
	GuardStops  int64 `json:"guard_stops,omitempty"`
	Compactions int64 `json:"compactions,omitempty"`

	Prompt     int64 `json:"prompt,omitempty"` // tokens, with the cached ones
	Cached     int64 `json:"cached,omitempty"`
	Completion int64 `json:"completion,omitempty"`
	Nanocost   int64 `json:"nanocost,omitempty"` // billionths of the prices' currency

	Timed      int64 `json:"timed,omitempty"`       // the requests that have a timing
	FirstToken int64 `json:"first_token,omitempty"` // their waits, in microseconds
	Written    int64 `json:"written,omitempty"`     // their completion tokens
	Writing    int64 `json:"writing,omitempty"`     // the microseconds that those took

	Calls       int64 `json:"calls,omitempty"` // the model's own
	CallsOK     int64 `json:"calls_ok,omitempty"`
	CallsFailed int64 `json:"calls_failed,omitempty"`
	Repairs     int64 `json:"repairs,omitempty"`
	Garbled     int64 `json:"garbled,omitempty"`
}

// fields lists every figure. Format 1 stored them in this order, so a new one goes at the end.
func (f *Figures) fields() [20]*int64 {
	return [...]*int64{
		&f.Tasks, &f.Completed, &f.Failed, &f.Cancelled, &f.Rounds, &f.GuardStops, &f.Compactions,
		&f.Prompt, &f.Cached, &f.Completion, &f.Nanocost, &f.Timed, &f.FirstToken, &f.Written, &f.Writing,
		&f.Calls, &f.CallsOK, &f.CallsFailed, &f.Repairs, &f.Garbled,
	}
}

// Add adds other's figures to f's.
func (f *Figures) Add(other Figures) {
	more := other.fields()
	for i, field := range f.fields() {
		*field += *more[i]
	}
}

const (
	maxName   = 200     // in characters: a model may invent a tool's name
	maxTokens = 1 << 32 // in one request, so that a server's wild count cannot overflow a sum
	maxCost   = 1e6     // likewise
)

// counter is the state that is needed to count a session's next event. It is stored, so that an append reads no journal.
type counter struct {
	Inherited int               `json:"inherited,omitempty"` // the events up to this one count in another session
	Workspace string            `json:"workspace"`
	Model     string            `json:"model"`
	Working   bool              `json:"working,omitempty"` // the model has been asked since the task last stopped
	Calls     map[string]string `json:"calls,omitempty"`   // the tool's name, by ID, for each call that has no result yet
}

// count calls add with an event's figures for each model and tool.
func (c *counter) count(event journal.Event, add func(model, tool string, figures Figures)) {
	switch body := event.Body.(type) {
	case journal.Opened:
		c.Workspace = body.Workspace
	case journal.Prefix:
		c.Model = shortName(body.Model)
	case journal.Moved:
		add(c.Model, "", c.move(event.Round, body))
	case journal.Compacted:
		add(c.Model, "", Figures{Compactions: 1})
	case journal.SideRequest:
		add(shortName(body.Model), "", usageFigures(body.Usage))
	case journal.Reply:
		if body.Staged {
			return
		}
		figures := usageFigures(body.Usage)
		figures.Garbled = oneIf(body.Garbled != "")
		add(c.Model, "", figures)
		c.Calls = map[string]string{}
		for _, call := range body.Calls {
			c.Calls[call.ID] = cmp.Or(shortName(call.Name), "?")
			add(c.Model, c.Calls[call.ID], Figures{Repairs: oneIf(call.Repairs != "")})
		}
	case journal.Result:
		if tool, pending := c.Calls[event.Call]; pending {
			delete(c.Calls, event.Call)
			add(c.Model, tool, outcomeFigures(body.Outcome))
		}
	}
}

// move counts a change of state. It leaves out those around a call that the user made: a task of only that call
// has no round, and in a paused task the call repeats the pause.
func (c *counter) move(round int, moved journal.Moved) Figures {
	if moved.To == journal.Planning {
		c.Working = true
		return Figures{Rounds: 1, Tasks: oneIf(round == 1)}
	}
	if moved.To.Active() || round == 0 {
		return Figures{}
	}
	guarded := c.Working && (moved.Reason == journal.Guarded || moved.Reason == journal.Unchanged || moved.Reason == journal.Unproven || moved.Reason == journal.OverBudget)
	c.Working = false
	return Figures{
		Completed: oneIf(moved.To == journal.Completed), Failed: oneIf(moved.To == journal.Failed),
		Cancelled: oneIf(moved.To == journal.Cancelled), GuardStops: oneIf(guarded),
	}
}

func usageFigures(usage journal.Usage) Figures {
	tokens := func(n int) int64 { return min(max(0, int64(n)), maxTokens) }
	figures := Figures{
		Prompt: tokens(usage.Prompt), Cached: tokens(usage.Cached), Completion: tokens(usage.Completion),
		Nanocost: int64(math.Round(min(max(0, usage.Cost), maxCost) * 1e9)),
	}
	if usage.Writing >= time.Microsecond && usage.Completion > 0 {
		figures.Timed, figures.FirstToken = 1, usage.FirstToken.Microseconds()
		figures.Written, figures.Writing = figures.Completion, usage.Writing.Microseconds()
	}
	return figures
}

func outcomeFigures(outcome journal.Outcome) Figures {
	return Figures{
		Calls:       oneIf(outcome != journal.Skipped),
		CallsOK:     oneIf(outcome == journal.OK),
		CallsFailed: oneIf(outcome == journal.Errored || outcome == journal.Invalid || outcome == journal.Refused),
	}
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

// shortName cuts a name. It also replaces bad UTF-8 as the journal's JSON does, so that a recount finds the same name.
func shortName(name string) string {
	characters := []rune(name)
	return string(characters[:min(len(characters), maxName)])
}
