package dashboard

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/worktree"
)

const (
	maxFinished = 200

	pollInterval = 500 * time.Millisecond
	// From busy tasks on, every read finds news and costs a frame, so the reads are further apart.
	busy         = 10
	busyInterval = time.Second
	// ageInterval is how often a list with no news is drawn again, for the ages in it.
	ageInterval = 20 * time.Second
)

// listing is the sessions' latest tasks, the most recently active first.
type listing struct {
	tasks    []journal.Summary
	projects map[string]string // by workspace
}

// feed reads the listing outside Update, in one command at a time.
type feed struct {
	overview  *engine.Overview
	worktrees worktree.Dir
	hurried   chan struct{}

	last  listing
	given time.Time // when next last returned
}

func newFeed(host Host) *feed {
	return &feed{
		overview: host.History.Overview(maxFinished), worktrees: host.Worktrees,
		hurried: make(chan struct{}, 1), last: listing{projects: map[string]string{}},
	}
}

// hurry has the next read come soon, to show what the user has just done. Any goroutine may call it.
func (f *feed) hurry() {
	const toCommit = 50 * time.Millisecond
	time.AfterFunc(toCommit, func() {
		select {
		case f.hurried <- struct{}{}:
		default:
		}
	})
}

// next waits until there is something new to draw. The first call does not wait.
func (f *feed) next(ctx context.Context) (listing, error) {
	defer func() { f.given = time.Now() }()
	for {
		if !f.given.IsZero() {
			select {
			case <-ctx.Done():
				return listing{}, ctx.Err()
			case <-f.hurried:
			case <-time.After(f.interval()):
			}
		}
		tasks, err := f.overview.Read()
		if err != nil {
			return listing{}, err
		}
		if !slices.Equal(tasks, f.last.tasks) || time.Since(f.given) >= ageInterval {
			f.last = listing{tasks, f.projectsOf(tasks)}
			return f.last, nil
		}
	}
}

func (f *feed) interval() time.Duration {
	running := 0
	for _, task := range f.last.tasks {
		if task.State.Active() && task.State != journal.Waiting {
			running++
		}
	}
	if running >= busy {
		return busyInterval
	}
	return pollInterval
}

// projectsOf names a worktree after the folder that it was made from.
func (f *feed) projectsOf(tasks []journal.Summary) map[string]string {
	projects := maps.Clone(f.last.projects)
	for _, task := range tasks {
		if projects[task.Workspace] == "" {
			projects[task.Workspace] = cells.Line(filepath.Base(f.worktrees.Origin(task.Workspace)))
		}
	}
	return projects
}
