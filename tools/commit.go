package tools

import (
	"context"
	"errors"
	"fmt"
)

// commit makes a planned write. It holds the file's lock from its last look at the content until the new one is in place.
func commit(ctx context.Context, env Env, planned plannedWrite) Result {
	at := planned.old.at
	if planned.old.hash == "" && ctx.Err() == nil {
		if err := at.MakeFolder(); err != nil {
			return env.explain(ctx, at, err)
		}
	}
	waiting, cancel := context.WithTimeout(ctx, env.timeout())
	defer cancel()
	unlock, err := at.Lock(waiting)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return failure("file is busy", "Nothing was written: another process holds the lock on the folder of %s. Try again, or tell the user.", at.Name)
	case err != nil:
		return failure("interrupted", "Interrupted. Nothing was written.")
	}
	defer unlock()

	now, err := env.load(ctx, at)
	if err != nil {
		return failure("not changed", "%v", err)
	}
	if now.hash != planned.old.hash {
		if planned, err = planned.onto(env, now); err != nil {
			return failure("changed meanwhile", "Nothing was written. %v", changedSinceRead(at))
		}
	}
	if ctx.Err() != nil {
		return failure("interrupted", "Interrupted. Nothing was written.")
	}
	if planned.change.Before != planned.change.After {
		if err := at.Write(planned.next.Bytes()); err != nil {
			return env.explain(ctx, at, err)
		}
		env.encodings.set(planned.change.After, planned.next.Encoding())
	}
	return planned.result()
}

// onto plans the same call again, for a file that has changed since it was approved.
// Only an append, or an edit with one exact match, still adds and removes the text that was approved.
func (p plannedWrite) onto(env Env, now original) (plannedWrite, error) {
	if p.next.whole {
		return plannedWrite{}, errChanged
	}
	now.secret, now.stale = p.old.secret, true
	return planWrite(env, now, p.rewrite)
}

func (p plannedWrite) result() Result {
	change := p.change
	shown := &Shown{Path: change.Path, Hash: change.After}
	if !p.next.whole && p.old.Text != "" {
		shown.From = change.Before
	}
	if change.Before == change.After {
		return Result{Output: change.Path + " already has this content. Nothing changed.", Note: "no change", Shown: shown}
	}
	result := Result{
		Output: fmt.Sprintf("Changed %s: %s added, %d removed.", change.Path, counted(change.Added, "line", "lines"), change.Removed),
		Note:   fmt.Sprintf("+%d −%d", change.Added, change.Removed),
		Seen:   map[string]string{change.Path: change.After},
		Shown:  shown,
	}
	switch {
	case change.Before == "":
		result.Output = fmt.Sprintf("Created %s with %s.", change.Path, counted(change.Added, "line", "lines"))
	case p.old.stale && !p.next.whole:
		result.Output += " Other parts of it have changed since you last read it."
		result.Seen = nil // they are still unseen, and a later write must not drop them
	}
	result.Output += p.next.remark
	return result
}

var errChanged = errors.New("it has changed")
