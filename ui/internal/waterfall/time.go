package waterfall

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/engine"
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
