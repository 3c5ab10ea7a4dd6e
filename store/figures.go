package store

import (
	"cmp"
	"math"
	"time"

	"agent/reins/store/journal"
)

// Figures counts what happened. Each field is a sum of whole numbers, so the order of adding never shows.
type Figures struct {
	Tasks, Completed, Failed, Cancelled int64 // of the tasks that asked a model
	Rounds, GuardStops, Compactions     int64

	Prompt, Cached, Completion int64 // tokens; Prompt includes Cached
	Nanocost                   int64 // billionths of the prices' currency

	Timed, FirstToken int64 // the requests with a timing, and their waits in microseconds
	Written, Writing  int64 // the completion tokens with a timing, and their microseconds

	Calls, CallsOK, CallsFailed int64 // the model's own
	Repairs, Garbled            int64
}

// fields gives the order in which they are stored, so a new one goes at the end.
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
	longestName = 200     // in characters: a model may invent a tool's name
	mostTokens  = 1 << 32 // in one request, so that a server's wild count cannot overflow a sum
	mostCost    = 1e6     // likewise
)

// counter is what must be known of a journal so far, to count its next event.
type counter struct {
	Inherited int               `json:"inherited,omitempty"` // the events up to this one count in another session
	Workspace string            `json:"workspace"`
	Model     string            `json:"model"`
	Working   bool              `json:"working,omitempty"` // the model has been asked since the task last stopped
	Calls     map[string]string `json:"calls,omitempty"`   // the tool of each call of the model's that awaits its result
}

// count tells add what an event brings to each model and tool.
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
	case journal.Aside:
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
		if tool, awaited := c.Calls[event.Call]; awaited {
			delete(c.Calls, event.Call)
			add(c.Model, tool, outcomeFigures(body.Outcome))
		}
	}
}

// move leaves out the user's own call: as a task it has no round, and in a paused one it repeats the pause.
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
	tokens := func(n int) int64 { return min(max(0, int64(n)), mostTokens) }
	figures := Figures{
		Prompt: tokens(usage.Prompt), Cached: tokens(usage.Cached), Completion: tokens(usage.Completion),
		Nanocost: int64(math.Round(min(max(0, usage.Cost), mostCost) * 1e9)),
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

func oneIf(so bool) int64 {
	if so {
		return 1
	}
	return 0
}

// shortName also mends bad UTF-8 as the journal's JSON does, so that a recount finds the same name.
func shortName(name string) string {
	characters := []rune(name)
	return string(characters[:min(len(characters), longestName)])
}
