package waterfall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// A task of more than maxUnfolded rounds shows its first and last few, and the rest in about maxBands rows.
const (
	maxUnfolded             = 30
	firstRounds, lastRounds = 3, 5
	maxBands                = 10
)

// band is a run of steps that are all drawn, or folded into one row.
type band struct {
	steps  []engine.TraceStep
	folded bool
	number int // among the folded
}

func bands(steps []engine.TraceStep, rounds int, all bool) (found []band) {
	if all || rounds <= maxUnfolded {
		return []band{{steps: steps}}
	}
	size := (rounds - firstRounds - lastRounds + maxBands - 1) / maxBands
	for _, step := range steps {
		if step.Type == "state" && journal.State(step.Name).Active() {
			continue
		}
		var next band
		if step.Round > firstRounds && step.Round <= rounds-lastRounds && !isTurningPoint(step) {
			next = band{folded: true, number: (step.Round - firstRounds - 1) / size}
		}
		if n := len(found); n == 0 || found[n-1].folded != next.folded || found[n-1].number != next.number {
			found = append(found, next)
		}
		last := &found[len(found)-1]
		last.steps = append(last.steps, step)
	}
	return found
}

// isTurningPoint is true of what is never folded.
func isTurningPoint(s engine.TraceStep) bool {
	return s.Type == "message" || s.Type == "state" || s.Type == "pause" || s.Type == "escalation"
}

func (p *page) band(steps []engine.TraceStep) {
	first, last, tally := steps[0].Round, steps[len(steps)-1].Round, tallyOf(steps)
	var drawn times
	for _, step := range steps {
		drawn.add(p.drawn(timesOf(step)))
	}
	title := fmt.Sprintf("rounds %d–%d", first, last)
	if first == last {
		title = fmt.Sprint("round ", first)
	}
	words := label.Spread(p.theme.Muted.Render("… ")+title, p.theme.Muted.Render(label.Plural(tally.calls, "call")), p.words)
	p.row(p.round, words, tally.times.sum(), drawn)
	if events := tally.events(); events != nil {
		p.remark(strings.Join(events, " · "), p.theme.Muted)
	}
}

// slowest names the step that took longest, which a fold may hide.
func slowest(steps []engine.TraceStep) string {
	work := func(s engine.TraceStep) int64 { t := timesOf(s); return int64(t.sum() - t[waiting]) }
	s := slices.MaxFunc(steps, func(a, b engine.TraceStep) int { return cmp.Compare(work(a), work(b)) })
	what := string(s.Type)
	if s.Type == "tool" {
		what = s.Name
	}
	return cells.Line(fmt.Sprintf("The slowest step: %s in round %d, %s.", what, s.Round, duration(s.Took())))
}
