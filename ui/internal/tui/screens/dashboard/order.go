package dashboard

import (
	"cmp"
	"slices"
	"time"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/tui/widgets/attention"
)

// stale is the age from which a paused task is no longer listed near the top.
const stale = 24 * time.Hour

// family is a task with its sub-tasks, which move through the list together.
type family struct {
	tasks   []journal.Summary
	urgency int
}

// ordered takes tasks latest first, and returns the most urgent first, each above its sub-tasks.
func ordered(tasks []journal.Summary) []journal.Summary {
	var families []*family
	bySession := map[string]*family{}
	for _, task := range tasks {
		if task.Parent == "" {
			bySession[task.Session] = &family{[]journal.Summary{task}, urgency(task)}
		}
	}
	for _, task := range tasks {
		switch parent := bySession[task.Parent]; {
		case task.Parent == "":
			families = append(families, bySession[task.Session])
		case parent == nil:
			families = append(families, &family{[]journal.Summary{task}, urgency(task)})
		default:
			if parent.tasks = append(parent.tasks, task); task.State.Active() { // one that has stopped is its parent's concern
				parent.urgency = min(parent.urgency, urgency(task))
			}
		}
	}
	slices.SortStableFunc(families, func(a, b *family) int {
		if a.urgency != b.urgency || a.urgency == halted || a.urgency == resting {
			return a.urgency - b.urgency
		}
		// By their start, or they would swap places at every step.
		return cmp.Or(b.tasks[0].Started.Compare(a.tasks[0].Started), cmp.Compare(a.tasks[0].Session, b.tasks[0].Session))
	})
	rows := make([]journal.Summary, 0, len(tasks))
	for _, f := range families {
		slices.SortStableFunc(f.tasks[1:], func(a, b journal.Summary) int { return a.Started.Compare(b.Started) })
		rows = append(rows, f.tasks...)
	}
	return rows
}

// The urgencies, from the top of the list.
const (
	asking = iota
	halted
	troubled
	working
	resting
)

func urgency(task journal.Summary) int {
	switch {
	case task.State == journal.Waiting:
		return asking
	case attention.Halted(task) && time.Since(task.Updated) < stale && task.Parent == "":
		return halted
	case task.State.Active() && warnings(task) != nil:
		return troubled
	case task.State.Active():
		return working
	default:
		return resting
	}
}
