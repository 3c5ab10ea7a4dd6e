package agent

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"agent/reins/engine/internal/eventlog"
	"agent/reins/store/journal"
)

const (
	noticeAt  = 0.8
	costUnits = 1e9 // in one of the prices' currency
)

// gauge reads and words one of the things that a budget limits.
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

func formatTime(n int64) string { return time.Duration(n).String() }

func formatCost(n int64) string { return strconv.FormatFloat(float64(n)/costUnits, 'f', -1, 64) }

// Grant returns the limit that lets a task spend a whole allowance more.
func Grant(spent, allowance journal.Budget) journal.Budget {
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

// budget holds a task to its allowance: a notice at 80%, a pause at 100%.
type budget struct {
	log       *eventlog.Log
	allowance journal.Budget
	noticed   map[string]bool
	clock     *time.Timer // time is the one budget that can run out in the middle of a step
}

func newBudget(l *eventlog.Log, allowance journal.Budget, halt func(error)) *budget {
	b := &budget{log: l, allowance: allowance, noticed: map[string]bool{}}
	b.clock = time.AfterFunc(allowance.Time, func() { halt(b.exhausted(timeGauge)) })
	return b
}

func (b *budget) beforeRound() error {
	gauges := []gauge{roundGauge, tokenGauge, callGauge, timeGauge}
	if b.allowance.Cost > 0 {
		gauges = append(gauges, costGauge)
	}
	return b.check(gauges...)
}

// beforeCall ignores rounds and tokens: the calls of a reply that is paid for may still run.
func (b *budget) beforeCall() error {
	return b.check(callGauge, timeGauge)
}

func (b *budget) check(gauges ...gauge) error {
	task := b.log.Task()
	left := func(g gauge) int64 { return g.read(task.Limit) - g.read(task.Spent) }
	for _, g := range gauges {
		if left(g) <= 0 {
			return b.exhausted(g)
		}
	}
	for _, g := range gauges {
		allowed := g.read(b.allowance)
		if used := float64(allowed-left(g)) / float64(allowed); used >= noticeAt && !b.noticed[g.name] {
			b.noticed[g.name] = true
			b.log.Notice(fmt.Sprintf("The task has used %d%% of its %s budget of %s.", int(used*100), g.name, g.format(allowed)))
		}
	}
	return nil
}

func (b *budget) exhausted(g gauge) *eventlog.Stop {
	detail := fmt.Sprintf("the task used up its %s budget of %s (%s sets it)", g.name, g.format(g.read(b.allowance)), g.setting)
	return eventlog.Pause(journal.OverBudget, detail)
}

func (b *budget) stopClock() {
	b.clock.Stop()
}

func (b *budget) startClock() {
	task := b.log.Task()
	b.clock.Reset(task.Limit.Time - task.Spent.Time)
}
