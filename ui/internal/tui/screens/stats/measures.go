package stats

import (
	"fmt"
	"math"
	"time"

	"agent/reins/engine"
	"agent/reins/ui/internal/label"
)

// measure is one figure, as a card and a column show it.
type measure struct {
	title, heading string
	of             func(engine.Figures) float64 // NaN for a mean of nothing
	format         func(float64) string
}

var (
	completed   = measure{"Tasks done", "DONE", func(f engine.Figures) float64 { return float64(f.Completed) }, count}
	tasks       = measure{"Tasks", "TASKS", func(f engine.Figures) float64 { return float64(f.Tasks) }, count}
	rounds      = measure{"Rounds", "ROUNDS", func(f engine.Figures) float64 { return float64(f.Rounds) }, count}
	tokens      = measure{"Tokens", "TOKENS", func(f engine.Figures) float64 { return float64(f.Prompt + f.Completion) }, count}
	cost        = measure{"Cost", "COST", func(f engine.Figures) float64 { return float64(f.Nanocost) / 1e9 }, amount}
	firstToken  = measure{"First token", "WAIT", func(f engine.Figures) float64 { return ratio(f.FirstToken, f.Timed) / 1e6 }, seconds}
	speed       = measure{"Tokens/s", "TOK/S", func(f engine.Figures) float64 { return ratio(f.Written, f.Writing) * 1e6 }, rate}
	calls       = measure{"Calls", "CALLS", func(f engine.Figures) float64 { return float64(f.Calls) }, count}
	failures    = measure{"Failed calls", "FAILED", func(f engine.Figures) float64 { return float64(f.CallsFailed) }, count}
	success     = measure{"Tool success", "OK", func(f engine.Figures) float64 { return ratio(f.CallsOK, f.CallsOK+f.CallsFailed) }, percent}
	repairs     = measure{"Repairs", "REPAIRS", func(f engine.Figures) float64 { return float64(f.Repairs) }, count}
	guardStops  = measure{"Guard stops", "STOPS", func(f engine.Figures) float64 { return float64(f.GuardStops) }, count}
	compactions = measure{"Compactions", "COMPACT", func(f engine.Figures) float64 { return float64(f.Compactions) }, count}

	cards = []measure{completed, rounds, tokens, firstToken, speed, success, repairs, guardStops, compactions, cost}

	// A narrow table loses its last columns.
	columns     = []measure{tasks, completed, rounds, tokens, cost, firstToken, speed, success, repairs, guardStops, compactions}
	toolColumns = []measure{calls, success, failures, repairs}
)

func (m measure) text(figures engine.Figures) string {
	if value := m.of(figures); !math.IsNaN(value) {
		return m.format(value)
	}
	return "-"
}

func ratio(part, whole int64) float64 {
	if whole <= 0 {
		return math.NaN()
	}
	return float64(part) / float64(whole)
}

func count(n float64) string {
	if n >= 999_950_000 {
		return fmt.Sprintf("%.1fG", n/1e9)
	}
	return label.Count(int(n))
}

func amount(n float64) string {
	if n == 0 {
		return "-"
	}
	return label.Cost(n)
}

func seconds(n float64) string {
	switch {
	case n < 0.9995:
		return fmt.Sprintf("%.0fms", n*1e3)
	case n < 10:
		return fmt.Sprintf("%.1fs", n)
	default:
		return label.Clock(time.Duration(math.Round(n)) * time.Second)
	}
}

func rate(n float64) string {
	if n < 9.95 {
		return fmt.Sprintf("%.1f", n)
	}
	return count(math.Round(n))
}

// percent never rounds a failure away.
func percent(share float64) string {
	if share < 1 {
		share = min(share, 0.99)
	}
	return fmt.Sprintf("%.0f%%", share*100)
}
