package waterfall

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/engine"
	"agent/reins/ui/internal/label"
)

// The kinds of time.
const (
	reading = iota // until the model's first token, queueing and retries included
	writing
	working // tools and checks
	waiting // for the user's approval
	kinds
)

var strokes = [kinds]string{"─", "━", "■", "·"}

// times is how long something spent on each kind.
type times [kinds]time.Duration

func timesOf(step engine.TraceStep) (t times) {
	switch step.Type {
	case "model", "aside":
		if step.Usage != nil {
			t[writing] = min(step.Took(), time.Duration(step.Usage.Writing*float64(time.Second)))
		}
		t[reading] = step.Took() - t[writing]
	case "tool", "checks":
		t[working] = step.Took()
	case "approval":
		t[waiting] = step.Took()
	}
	return t
}

func (t times) sum() time.Duration {
	return t[reading] + t[writing] + t[working] + t[waiting]
}

func (t *times) add(more times) {
	for kind := range t {
		t[kind] += more[kind]
	}
}

// drawn is what one step takes of the axis.
func (p *page) drawn(t times) times {
	t[waiting] = min(t[waiting], p.longestWait)
	return t
}

func (p *page) stroke(kind, length int) string {
	return [kinds]lipgloss.Style{p.theme.Accent, p.theme.Accent, p.theme.Success, p.theme.Warning}[kind].Render(strings.Repeat(strokes[kind], length))
}

// bar draws the next stretch of the axis. One too short for a cell gets a tick, so that it is not taken for more.
func (p *page) bar(t times) string {
	cell := func() int { return int(float64(p.at)/float64(max(p.span, 1))*float64(p.axis) + 0.5) }
	start, bar := cell(), ""
	for kind, spent := range t {
		from := cell()
		if p.at += spent; cell() > from {
			bar += p.stroke(kind, cell()-from)
		}
	}
	end := cell()
	if end == start {
		start = min(start, p.axis-1)
		bar, end = p.theme.Muted.Render("╷"), start+1
	}
	return strings.Repeat(" ", start) + bar + strings.Repeat(" ", p.axis-end)
}

// duration fits timeWidth.
func duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1ms"
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Truncate(100*time.Millisecond).Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", int(d.Minutes()), int(d.Seconds())%60)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
	default:
		return fmt.Sprintf("%dd", int(d.Hours()/24))
	}
}

// tally is what some steps add up to.
type tally struct {
	times                      times
	paused                     time.Duration
	prompt, cached, completion int
	cost                       float64

	calls, failures, repairs, guards, compactions int
}

func tallyOf(steps []engine.TraceStep) (t tally) {
	for _, s := range steps {
		t.times.add(timesOf(s))
		if usage := s.Usage; usage != nil {
			t.prompt, t.cached, t.completion, t.cost = t.prompt+usage.Prompt, t.cached+usage.Cached, t.completion+usage.Completion, t.cost+usage.Cost
		}
		switch s.Type {
		case "tool":
			t.calls++
		case "guard":
			t.guards++
		case "compaction":
			t.compactions++
		case "pause":
			t.paused += s.Took()
		}
		switch s.Outcome {
		case "refused":
			t.guards++
		case "error", "invalid", "garbled", "babbled", "failed":
			t.failures++
		}
		if s.Repairs != "" {
			t.repairs++
		}
	}
	return t
}

func (t tally) events() (events []string) {
	for _, each := range []struct {
		n    int
		noun string
	}{{t.failures, "failure"}, {t.repairs, "repair"}, {t.guards, "guard event"}, {t.compactions, "compaction"}} {
		if each.n > 0 {
			events = append(events, label.Plural(each.n, each.noun))
		}
	}
	return events
}

// totals draws the time spent on each kind of work. Its rows also serve as the legend.
func (p *page) totals(t tally) {
	p.line("")
	read := label.Count(t.prompt) + " tokens"
	if t.cached > 0 {
		read += ", " + label.Count(t.cached) + " cached"
	}
	written := label.Count(t.completion) + " tokens"
	if t.cost > 0 {
		written += ", cost " + label.Cost(t.cost) + " in all"
	}
	names, details := [kinds]string{"model reads", "model writes", "tools", "waiting"}, [kinds]string{read, written, label.Plural(t.calls, "call"), "for approval"}
	for kind, spent := range t.times {
		share := ""
		if kind != waiting { // which would dwarf the work
			share = fmt.Sprintf("%.0f%%", 100*float64(spent)/float64(max(1, t.times.sum()-t.times[waiting])))
		}
		if spent > 0 {
			p.prose(fmt.Sprintf("%s %-12s %*s %4s  ", p.stroke(kind, 2), names[kind], timeWidth, duration(spent), share), details[kind], p.theme.Muted)
		}
	}
	if t.paused > 0 {
		p.line(fmt.Sprintf("   %-12s %*s", "paused", timeWidth, duration(t.paused)))
	}
	if events := t.events(); events != nil {
		p.prose("   ", strings.Join(events, " · "), p.theme.Muted)
	}
}
