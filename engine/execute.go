package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"agent/reins/engine/internal/check"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// slowRead is how long a read may run before other terminals are told of it.
const slowRead = 250 * time.Millisecond

// execute records the intent and runs the action. It returns a result even with an error, and any further step.
func (t *task) execute(ctx context.Context, call string, action tools.Action, intent journal.Intent) (journal.Result, *tools.Action, error) {
	watched := action.Change == nil && action.Effect != tools.Read && (action.Command || action.Source.Name != "")
	switch {
	case action.Change != nil:
		intent.Change = t.beforeWrite(ctx, action.Change)
		intent.Diff = startOfDiff(t.keys.hide(action.Change.Diff))
	case watched && action.Command:
		t.beforeCommand(ctx, action.Subject)
	case watched:
		t.beforeCommand(ctx, asOperands(action.Subject))
	}
	t.log.move(journal.Executing)
	t.log.recordFor(call, intent)
	if action.Effect == tools.Read {
		defer time.AfterFunc(slowRead, func() { _ = t.log.save() }).Stop()
	} else if err := t.commit(); err != nil { // a crash must never hide a side effect
		return notRun, nil, err
	}

	ran := action.Run(ctx)
	result := resultOf(ran)
	if watched && !t.afterCommand(call) && action.Command && !ran.Failed {
		t.pointOutIdleEdit(action.Subject, &result)
	}
	switch {
	case ran.Failed && action.Change != nil && store.OutOfRoom(ran.Output):
		return result, nil, &ending{journal.Paused, journal.StoreFault, "the disk is full, so " + action.Change.Path + " could not be written; make room, and go on"}
	case ran.Failed && action.Change == nil && ctx.Err() != nil: // a write is made whole or not at all
		result = outcomeUnknown
		result.Output = ran.Output + "\n" + result.Output
	}
	return result, ran.Next, nil
}

// startOfDiff keeps the journal small: the whole of a change is in the copies.
func startOfDiff(diff string) string {
	const most = 8 << 10
	if len(diff) <= most {
		return diff
	}
	return diff[:strings.LastIndexByte(diff[:most], '\n')+1] + "\\ The rest is left out here\n"
}

func resultOf(ran tools.Result) journal.Result {
	result := journal.Result{Outcome: journal.OK, Output: ran.Output, Note: ran.Note, Seen: ran.Seen, Kept: ran.Kept, Image: (*journal.Image)(ran.Image)}
	result.Shown = (*journal.Shown)(ran.Shown)
	if ran.Failed {
		result.Outcome = journal.Errored
	}
	if ran.Plan != nil {
		result.Plan = []journal.PlanItem{}
		for _, item := range ran.Plan {
			result.Plan = append(result.Plan, journal.PlanItem(item))
		}
	}
	return result
}

// beforeWrite keeps both contents: the old for undo, and the new to finish the write after a crash.
func (t *task) beforeWrite(ctx context.Context, c *tools.Change) *journal.Change {
	t.recordBaselines(ctx, []string{c.Path})
	copies := t.copier()
	return &journal.Change{
		Path: c.Path, Before: c.Before, After: c.After, Added: c.Added, Removed: c.Removed,
		Folder:   missingFolder(t.log.task().Workspace, c.Path),
		Uncopied: cmp.Or(copies.keep(c.Before, c.Old), copies.keep(c.After, c.New)),
	}
}

// asOperands writes a call's arguments as a command on them, so that any file among them is watched as a command's is.
func asOperands(arguments string) string {
	const longestPath = 1000
	var values map[string]any
	_ = json.Unmarshal([]byte(arguments), &values) // they have passed the schema
	command := []string{"cat"}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if text, isText := values[name].(string); isText && len(text) <= longestPath && !strings.ContainsAny(text, "'\n") {
			command = append(command, "'"+text+"'")
		}
	}
	return strings.Join(command, " ")
}

func (t *task) beforeCommand(ctx context.Context, command string) {
	session := t.log.session()
	t.recordBaselines(ctx, t.log.watch.follow(session, check.Named(command, session.Task.Workspace)))
	t.log.watch.look(session.Task.Workspace, t.copier()) // what has changed until now is not this command's doing
}

func (t *task) afterCommand(call string) (changed bool) {
	var changes []journal.Change
	copies := t.copier()
	for _, altered := range t.log.watch.look(t.log.task().Workspace, copies) {
		changes = append(changes, altered.keep(copies))
	}
	if changes != nil {
		t.log.recordFor(call, journal.Altered{Changes: changes})
	}
	return changes != nil
}

// pointOutIdleEdit tells of a sed -i that changed nothing: it exits with 0, and a model takes that for success.
func (t *task) pointOutIdleEdit(command string, result *journal.Result) {
	edited := check.Edited(command, t.log.task().Workspace)
	unwatched := func(path string) bool { _, known := t.log.watch.files[path]; return !known }
	if len(edited) > 0 && !slices.ContainsFunc(edited, unwatched) {
		result.Output += "\n[Nothing has changed in " + strings.Join(distinct(edited), " or ") + ". Read it to see why.]"
		result.Note += ", nothing changed"
	}
}

func (t *task) recordBaselines(ctx context.Context, paths []string) {
	for _, baseline := range check.Baselines(ctx, t.log.session(), paths, t.env()) {
		t.log.record(baseline)
	}
}
