package engine

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"agent/reins/store/journal"
)

const (
	noticeAt  = 0.8
	costUnits = 1e9 // in one of the prices' currency
)

// Price is what a million tokens cost. Cached ones cost Input unless Cached is set.
type Price struct {
	Input, Cached, Output float64
}

func (p Price) of(usage journal.Usage) float64 {
	fresh := float64(usage.Prompt - usage.Cached)
	return (fresh*p.Input + float64(usage.Cached)*cmp.Or(p.Cached, p.Input) + float64(usage.Completion)*p.Output) / 1e6
}

// gauge is one of the budgets.
type gauge struct {
	name, setting string
	read          func(journal.Budget) int64
	format        func(int64) string
}

var (
	roundGauge = gauge{"round", "--max-rounds", func(b journal.Budget) int64 { return int64(b.Rounds) }, formatCount}
	tokenGauge = gauge{"token", "--max-tokens", func(b journal.Budget) int64 { return int64(b.Tokens) }, formatCount}
	callGauge  = gauge{"tool call", "budget.max_tool_calls", func(b journal.Budget) int64 { return int64(b.Calls) }, formatCount}
	timeGauge  = gauge{"time", "--max-time", func(b journal.Budget) int64 { return int64(b.Time) }, formatTime}
	costGauge  = gauge{"cost", "budget.max_cost", func(b journal.Budget) int64 { return int64(math.Round(b.Cost * costUnits)) }, formatCost}
)

func formatCount(n int64) string { return strconv.FormatInt(n, 10) }
func formatTime(n int64) string  { return time.Duration(n).String() }
func formatCost(n int64) string  { return strconv.FormatFloat(float64(n)/costUnits, 'f', -1, 64) }

// grant returns the limit that lets a task spend a whole allowance more.
func grant(spent, allowance journal.Budget) journal.Budget {
	limit := journal.Budget{
		Rounds: spent.Rounds + min(allowance.Rounds, math.MaxInt-spent.Rounds),
		Tokens: spent.Tokens + min(allowance.Tokens, math.MaxInt-spent.Tokens),
		Calls:  spent.Calls + min(allowance.Calls, math.MaxInt-spent.Calls),
		Time:   spent.Time + min(allowance.Time, math.MaxInt64-spent.Time),
	}
	if allowance.Cost > 0 {
		limit.Cost = spent.Cost + allowance.Cost
	}
	return limit
}

// meter holds a task to its allowance: a notice at 80%, a pause at 100%.
type meter struct {
	log       *log
	allowance journal.Budget
	noticed   map[string]bool
	clock     *time.Timer // time is the one budget that can run out in the middle of a step
}

func newMeter(l *log, allowance journal.Budget, halt func(error)) *meter {
	m := &meter{log: l, allowance: allowance, noticed: map[string]bool{}}
	m.clock = time.AfterFunc(allowance.Time, func() { halt(m.exhausted(timeGauge)) })
	return m
}

func (m *meter) beforeRound() error {
	gauges := []gauge{roundGauge, tokenGauge, callGauge, timeGauge}
	if m.allowance.Cost > 0 {
		gauges = append(gauges, costGauge)
	}
	return m.check(gauges...)
}

// beforeCall ignores rounds and tokens: the calls of a reply that is paid for may still run.
func (m *meter) beforeCall() error {
	return m.check(callGauge, timeGauge)
}

func (m *meter) check(gauges ...gauge) error {
	task := m.log.task()
	left := func(g gauge) int64 { return g.read(task.Limit) - g.read(task.Spent) }
	for _, g := range gauges {
		if left(g) <= 0 {
			return m.exhausted(g)
		}
	}
	for _, g := range gauges {
		allowed := g.read(m.allowance)
		if used := float64(allowed-left(g)) / float64(allowed); used >= noticeAt && !m.noticed[g.name] {
			m.noticed[g.name] = true
			m.log.record(journal.Notice{Text: fmt.Sprintf("The task has used %d%% of its %s budget of %s.", int(used*100), g.name, g.format(allowed))})
		}
	}
	return nil
}

func (m *meter) exhausted(g gauge) *ending {
	detail := fmt.Sprintf("the task used up its %s budget of %s (%s sets it)", g.name, g.format(g.read(m.allowance)), g.setting)
	return &ending{journal.Paused, journal.OverBudget, detail}
}

func (m *meter) stopClock() {
	m.clock.Stop()
}

func (m *meter) startClock() {
	task := m.log.task()
	m.clock.Reset(task.Limit.Time - task.Spent.Time)
}
