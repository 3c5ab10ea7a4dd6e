package stats

import (
	"math"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/themes"
)

// bars is a period cut into equal runs of days, the last of which ends today.
type bars struct {
	figures []engine.Figures
	days    int // in each
}

// daysBefore counts calendar days, which summer time does not stretch.
func daysBefore(day string, now time.Time) int {
	then, _ := time.Parse(time.DateOnly, day) // Read wrote it
	today, _ := time.Parse(time.DateOnly, now.Local().Format(time.DateOnly))
	return int(today.Sub(then).Hours() / 24)
}

// barsOf makes no more than most. A day that lies ahead, by another machine's clock, joins today.
func barsOf(days []Row, span, most int, now time.Time) bars {
	each := (span + most - 1) / most
	b := bars{make([]engine.Figures, (span+each-1)/each), each}
	for _, day := range days {
		back := min(max(0, daysBefore(day.Name, now))/each, len(b.figures)-1)
		b.figures[len(b.figures)-1-back].Add(day.Figures)
	}
	return b
}

func (b bars) peak(m measure) (peak float64) {
	for _, figures := range b.figures {
		if value := m.of(figures); value > peak {
			peak = value
		}
	}
	return peak
}

// draw scales from zero to the peak. Anything above zero gets a bar, and the rest a dot.
func (b bars) draw(theme *themes.Theme, m measure, width, height int) []string {
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	eighths, peak := len(blocks)-1, b.peak(m)
	pitch := max(1, width/len(b.figures))
	thickness := max(1, pitch-1)
	lines := make([]string, height)
	for _, figures := range b.figures {
		tall := 0
		if value := m.of(figures); value > 0 {
			tall = max(1, int(math.Round(value/peak*float64(height*eighths-1)))) // so that it never touches the text above
		}
		for i := range lines {
			part := min(max(0, tall-(height-1-i)*eighths), eighths)
			switch {
			case part > 0:
				lines[i] += theme.Accent.Render(strings.Repeat(string(blocks[part]), thickness))
			case i == height-1:
				lines[i] += theme.Faint.Render(strings.Repeat("·", thickness))
			default:
				lines[i] += strings.Repeat(" ", thickness)
			}
			lines[i] += strings.Repeat(" ", pitch-thickness)
		}
	}
	return lines
}
