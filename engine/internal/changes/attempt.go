package changes

import (
	"context"
	"slices"

	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
)

// TakeBack returns the files to how they were before some of the running task's changes, and reports whether they all are.
// It changes nothing if it would have to leave any, such as one that the user has edited since.
func (t *Tracker) TakeBack(made []journal.Change) (whole bool, err error) {
	r, err := t.planUndo(made, nil, false)
	isLeft := func(step workspace.Step) bool { return step.Left != "" && !step.Already && !step.ByProduct }
	if err != nil || slices.ContainsFunc(r.steps, isLeft) || slices.ContainsFunc(r.nets, func(net journal.NetChange) bool { return net.Midway && !net.ByProduct }) {
		return false, err
	}
	due := r.due()
	if len(due) == 0 {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	steps, err := t.Workspace().Apply(ctx, t.log.Task().Session, due)
	done := journal.Changed{TakenBack: true}
	for _, step := range steps {
		if step.Made {
			done.Changes = append(done.Changes, step.Change)
		}
	}
	t.log.Record(done)
	return err == nil && !slices.ContainsFunc(steps, isLeft), err
}
