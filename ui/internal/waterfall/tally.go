package waterfall

import (
	"fmt"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/ui/internal/label"
)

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

// totals is the legend too.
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
