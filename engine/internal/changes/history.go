package changes

import (
	"io"

	"agent/reins/engine"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/store/journal"
)

// History shows and takes back what a session's tasks have done to files. It implements engine.Files.
type History struct {
	log     *eventlog.Log
	tracker *Tracker
	own     func(work func() error) error
}

// NewHistory takes a function that runs work with the session owned and no task running.
func NewHistory(tracker *Tracker, own func(work func() error) error) History {
	return History{tracker.log, tracker, own}
}

// WhileIdle runs work that changes files, with the journal up to date.
func (h History) WhileIdle(work func() error) error {
	return h.own(func() error {
		h.tracker.ScanIfBusy()
		h.tracker.Collect(h.log.Task().Updated)
		return work()
	})
}

// settledEvents includes what a running command, or one during which reins was killed, has changed so far.
func (h History) settledEvents() ([]journal.Event, error) {
	h.tracker.ScanIfBusy()
	return h.tracker.Events()
}

// Changes implements engine.Files.
func (h History) Changes(task string) (engine.Changes, error) {
	return h.PreviewUndo(engine.UndoOptions{Task: task})
}

// AllChanges implements engine.Files.
func (h History) AllChanges() (engine.Changes, error) {
	events, err := h.settledEvents()
	if err != nil {
		return engine.Changes{}, err
	}
	r, err := h.tracker.planUndo(In(events), nil, false)
	if err == nil && len(r.nets) == 0 {
		err = engine.ErrNoChanges
	}
	return engine.Changes{Goal: h.log.Task().Title, Files: r.describe(), Updated: h.log.Task().Updated}, err
}

// Diff implements engine.Files.
func (h History) Diff(changes []journal.Change) []engine.FileChange {
	return h.tracker.review(changes).describe()
}

// WritePatch implements engine.Files.
func (h History) WritePatch(out io.Writer, task string) ([]engine.Omitted, error) {
	events, err := h.settledEvents()
	if err != nil {
		return nil, err
	}
	l, _, err := findTask(events, task)
	if err != nil {
		return nil, err
	}
	return h.tracker.Workspace().Patch(out, journal.Net(l.changes))
}

// WriteWholePatch implements engine.Files.
func (h History) WriteWholePatch(out io.Writer) ([]engine.Omitted, error) {
	events, err := h.settledEvents()
	if err != nil {
		return nil, err
	}
	return h.tracker.Workspace().Patch(out, journal.Net(In(events)))
}

// Checkpoints implements engine.Files.
func (h History) Checkpoints() (all []engine.Checkpoint, err error) {
	events, err := h.settledEvents()
	if err != nil {
		return nil, err
	}
	var changes [][]journal.Change
	uncounted := map[int]bool{}
	var assumed assumedChanges
	for _, event := range events {
		made := assumed.madeBy(event)
		switch body := event.Body.(type) {
		case journal.Message:
			all, changes = append(all, engine.Checkpoint{Message: len(all) + 1, Text: body.Text, Time: event.Time}), append(changes, nil)
		case journal.Changed:
			made, uncounted[len(all)-1] = body.Changes, uncounted[len(all)-1] || body.Uncounted
		}
		if last := len(all) - 1; last >= 0 {
			changes[last] = append(changes[last], made...)
		}
	}
	for i := range all {
		if all[i].Changed = journal.TallyOf(changes[i]); uncounted[i] {
			all[i].Changed.Added, all[i].Changed.Removed = 0, 0
		}
	}
	return all, nil
}
