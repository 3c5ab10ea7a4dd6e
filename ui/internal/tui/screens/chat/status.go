package chat

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// statusLine is what the foot of the chat says in one frame.
type statusLine struct {
	theme *themes.Theme
	task  journal.Summary
	usage journal.Usage // of the last reply
	model string        // the one that the next task would use
	mode  engine.ApprovalMode
	plans bool

	hints     []string // the most needed last
	keepHints bool     // facts give way to them
}

// view is one line in a window that is wide or low, and else two: how the task goes, and then how it is set up.
// A line drops its last facts and its first hints as the window narrows.
func (s statusLine) view(width, height int) []string {
	work, setting := s.work(), s.setting(width)
	switch {
	case width >= wideWindow:
		return []string{s.line(slices.Concat(work, setting), s.hints, width)}
	case height < lowWindow:
		return []string{s.line(slices.Concat(work[:1], setting[1:2], work[1:]), s.hints, width)}
	default:
		return []string{s.line(work, nil, width), s.line(setting, s.hints, width)}
	}
}

func (s statusLine) line(facts, hints []string, width int) string {
	for {
		left, right := label.Join(s.theme, facts...), label.Hints(s.theme, hints...)
		switch over := cells.Width(left)+cells.Width(right)+2*min(1, len(hints)) > width; {
		case over && len(hints) > 1 && (!s.keepHints || len(facts) == 0):
			hints = hints[1:]
		case over && (len(facts) > 1 || len(facts) > 0 && s.keepHints):
			facts = facts[:len(facts)-1]
		default:
			return label.Spread(left, right, width)
		}
	}
}

func (s statusLine) work() []string {
	task, muted := s.task, s.theme.Muted.Render
	facts := []string{muted(string(journal.Idle))}
	if task.Task != "" {
		facts = []string{label.State(s.theme, task.State)}
	}
	if task.Attempt > 0 {
		facts = append(facts, muted(fmt.Sprintf("attempt %d of %d", task.Attempt, task.Attempts)))
	}
	if task.Spent.Rounds > 0 { // a command of the user's own takes none
		facts = append(facts, muted(fmt.Sprintf("round %d/%d", task.Spent.Rounds, task.Limit.Rounds)))
	}
	if task.Window > 0 && task.Context > 0 {
		facts = append(facts, muted("context ")+label.Meter(s.theme, task.Context, task.Window)+muted(fmt.Sprintf(" %d%%", 100*task.Context/task.Window)))
	}
	if task.Spent.Tokens > 0 {
		facts = append(facts, muted(label.Count(task.Spent.Tokens)+" tokens"))
	}
	if task.Spent.Cost > 0 {
		facts = append(facts, muted("cost "+label.Cost(task.Spent.Cost)))
	}
	if usage := s.usage; usage.Writing > 0 {
		facts = append(facts, muted(speed(float64(usage.Completion)/usage.Writing.Seconds())+" tok/s"))
	}
	return facts
}

func speed(rate float64) string {
	if rate < 10 {
		return fmt.Sprintf("%.1f", rate)
	}
	return label.Count(int(rate))
}

func (s statusLine) setting(width int) []string {
	model, modeStyle := s.model, s.theme.Muted
	if s.task.State.Active() { // the large one may have taken over
		model = cmp.Or(s.task.Model, model)
	}
	if s.mode == engine.ApproveAll {
		modeStyle = s.theme.Danger
	}
	facts := []string{s.theme.Muted.Render(cells.Cut(cells.Line(cmp.Or(model, "no model")), width/3)), modeStyle.Render("approve: " + string(s.mode))}
	if s.plans {
		facts[1] = s.theme.Accent.Render("plan mode") + s.theme.Muted.Render(", then ") + facts[1]
	}
	if s.task.Mode != "" && s.task.Model == model {
		facts = append(facts, s.theme.Muted.Render(cells.Line(s.task.Mode)+" calls"))
	}
	return facts
}

// activity says what the task is busy with, and for how long. A running call says so on its own line.
func activity(latest engine.Update, since time.Time, callRunning bool) string {
	if latest.Since.After(since) {
		since = latest.Since
	}
	clock := " · " + label.Clock(time.Since(since))
	switch state, draft := latest.Task.State, latest.Draft; {
	case latest.Activity != "":
		return latest.Activity + clock
	case !state.Active(), state == journal.Waiting, state == journal.Executing && callRunning:
		return ""
	case draft.Loading:
		return drafting(draft) + clock
	case state == journal.Parsing:
		return "Connecting to the server" + clock
	case state == journal.Reflecting:
		return "Checking the work" + clock
	case state != journal.Planning:
		return "Working" + clock
	case draft.Retry != "":
		return fmt.Sprintf("Trying again in %s (%s): %s", label.Clock(time.Until(draft.RetryAt)+time.Second), interruptKey.Hint("stops"), draft.Retry)
	default:
		return drafting(draft) + clock
	}
}

func drafting(draft engine.Draft) string {
	switch {
	case draft.Queued:
		return "Queued behind another task"
	case draft.Calling != "":
		return "Writing a call to " + cells.Line(draft.Calling)
	case draft.Text != "":
		return "Writing"
	case draft.Reasoning != "":
		return "Thinking"
	case draft.Loading:
		return "Loading the model"
	case draft.Reading == 0:
		return "Waiting for the model"
	case draft.Read > 0:
		return fmt.Sprintf("Reading %s tokens: %d%%", label.Count(draft.Reading), 100*draft.Read/draft.Reading)
	case draft.Mute:
		return fmt.Sprintf("Reading about %s tokens, or writing a call", label.Count(draft.Reading))
	default:
		return fmt.Sprintf("Reading about %s tokens", label.Count(draft.Reading))
	}
}
