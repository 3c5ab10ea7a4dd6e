// Package stats adds the store's tallies up by day, model and tool, and shows them.
//
// Start with Read, which makes a Report. table.go gives that as text, json.go as JSON, and screen.go as the /stats screen.
package stats

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/ui/internal/worktree"
)

// Filter chooses what counts. A zero field lets all through.
type Filter struct {
	From, Until time.Time
	Workspace   string // with its worktrees
	Model       string
}

// Row is the figures of one day, model or tool.
type Row struct {
	Name string
	engine.Figures
}

// Report is what passed a filter.
type Report struct {
	Total  engine.Figures
	Days   []Row // local days with any figure, oldest first, named like 2026-01-31
	Models []Row // the most used first
	Tools  []Row // likewise

	Known []string // every model of the period and the workspace, whichever was asked for
}

// Read adds up the stored tallies.
func Read(history engine.History, worktrees worktree.Dir, filter Filter) (Report, error) {
	tallies, err := history.Stats(filter.From, filter.Until)
	var report Report
	days, models, tools, known, origins := sums{}, sums{}, sums{}, map[string]bool{}, map[string]string{}
	var quarter time.Time
	var day string
	for _, tally := range tallies {
		if filter.Workspace != "" && tally.Workspace != filter.Workspace {
			if origins[tally.Workspace] == "" {
				origins[tally.Workspace] = worktrees.Origin(tally.Workspace)
			}
			if origins[tally.Workspace] != filter.Workspace {
				continue
			}
		}
		if known[tally.Model] = true; filter.Model != "" && tally.Model != filter.Model {
			continue
		}
		if !tally.Time.Equal(quarter) {
			quarter, day = tally.Time, tally.Time.Local().Format(time.DateOnly)
		}
		report.Total.Add(tally.Figures)
		days.add(day, tally.Figures)
		models.add(tally.Model, tally.Figures)
		if tally.Tool != "" {
			tools.add(tally.Tool, tally.Figures)
		}
	}
	report.Days = days.rows(func(Row) int64 { return 0 })
	report.Models = models.rows(func(row Row) int64 { return row.Rounds })
	report.Tools = tools.rows(func(row Row) int64 { return row.Calls })
	report.Known = slices.Sorted(maps.Keys(known))
	return report, err
}

// LastDays is the local midnight that begins a period of whole days ending today.
func LastDays(days int, now time.Time) time.Time {
	year, month, day := now.Local().Date()
	start := time.Date(year, month, day-days+1, 0, 0, 0, 0, time.Local)
	if start.Hour() == 23 { // where summer time skips midnight
		return start.Add(time.Hour)
	}
	return start
}

type sums map[string]*engine.Figures

func (s sums) add(name string, figures engine.Figures) {
	if s[name] == nil {
		s[name] = new(engine.Figures)
	}
	s[name].Add(figures)
}

// rows puts the heaviest first, and equals by name.
func (s sums) rows(weight func(Row) int64) []Row {
	rows := make([]Row, 0, len(s))
	for name, figures := range s {
		rows = append(rows, Row{name, *figures})
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), strings.Compare(a.Name, b.Name)) })
	return rows
}
