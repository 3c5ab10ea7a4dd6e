package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"agent/reins/engine/internal/agent"
	"agent/reins/engine/internal/changes"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/trace"
	"agent/reins/store"
	"agent/reins/store/journal"
)

// owner holds a session's lock in the store, which lets one process at a time add to its journal.
// Whoever takes the lock first repairs what a dead process has left unfinished.
type owner struct {
	store *store.Store
	parts *agent.Session
	log   *eventlog.Log
	claim io.Closer // held while a task runs, and after it for as long as there are unsaved events
}

// acquire takes the lock, and reads what other processes have added.
func (o *owner) acquire() error {
	if o.claim != nil {
		return o.log.Save()
	}
	claim, err := o.store.Claim(o.log.Task().Session)
	if err != nil {
		return err
	}
	if err = o.log.CatchUp(true); errors.Is(err, store.ErrBadTail) {
		err = o.recoverJournal(err)
	}
	if err != nil {
		claim.Close()
		return err
	}
	o.claim = claim
	o.parts.Trace.Skip(o.log.Recent())
	if o.log.Task().State.Active() {
		o.recoverTask()
	}
	o.parts.Files.Collect(o.log.Task().Updated)
	return nil
}

// release saves the session and gives up the lock, if it is held. If saving fails it is kept, so that the events still fit later.
func (o *owner) release() error {
	if o.claim == nil {
		return nil
	}
	if o.log.Task().State != "" { // else it has had no message, and is not to be stored
		if err := o.log.Save(); err != nil {
			return err
		}
	}
	claim := o.claim
	o.claim = nil
	return claim.Close()
}

// refresh follows a session whose lock is not held here. It takes the lock only to repair a damaged journal.
func (o *owner) refresh() error {
	if o.claim != nil {
		return nil
	}
	err := o.log.CatchUp(false)
	if !errors.Is(err, store.ErrBadTail) {
		return err
	}
	if err = o.acquire(); errors.Is(err, store.ErrOwned) {
		return nil
	}
	return cmp.Or(err, o.release())
}

// recoverTask closes what a dead owner left open. A write is settled by looking at its file; no command is run again.
func (o *owner) recoverTask() {
	at := o.log.Task().Updated // the last moment at which it is known to have run
	o.parts.Files.ScanIfBusy()
	o.parts.Files.Collect(at)
	session := o.log.State()
	for _, step := range session.Steps {
		if step.Result != nil || step.Intent == nil {
			continue
		}
		if earlier := o.resultSoFar(step.ID); earlier != nil {
			o.log.Add(journal.Event{Time: at, Call: step.ID, Body: *earlier})
		} else if step.Intent.Change != nil {
			o.log.Add(journal.Event{Time: at, Call: step.ID, Body: o.recoverWrite(at, step)})
		}
	}
	agent.RecordStop(o.log, at, eventlog.Pause(journal.Interrupted, trace.Crashed))
}

// resultSoFar is nil unless the call has asked to take a further step, and has not begun it.
func (o *owner) resultSoFar(call string) *journal.Result {
	for _, event := range slices.Backward(o.log.Recent()) {
		if event.Call != call {
			continue
		}
		switch body := event.Body.(type) {
		case journal.Asked:
			return body.Earlier
		case journal.Intent:
			return nil
		}
	}
	return nil
}

func (o *owner) recoverWrite(at time.Time, call journal.Step) journal.Result {
	change := *call.Intent.Change
	ctx, cancel := context.WithTimeout(context.Background(), changes.Patience)
	defer cancel()
	step, wasMade, err := o.parts.Files.Workspace().FinishWrite(ctx, o.parts.Files.Caller(call.ID), change)
	if o.parts.Files.Collect(at); wasMade && len(call.Changes) == 0 { // its span is lost, so only the intent can tell of it
		o.log.Add(journal.Event{Time: at, Call: call.ID, Body: journal.Changed{Changes: []journal.Change{change}}})
	}
	switch {
	case step.Overtaken:
		return journal.Result{
			Outcome: journal.Unknown, Note: "overtaken",
			Output: fmt.Sprintf("This call was interrupted, and something else has changed %s since. Read it before you change it.", change.Path),
		}
	case !step.Made && err != nil:
		return agent.OutcomeUnknown
	case !step.Made:
		return agent.NotRun
	}
	result := journal.Result{
		Outcome: journal.OK, Output: fmt.Sprintf("Wrote %s.", change.Path), Note: fmt.Sprintf("+%d −%d", change.Added, change.Removed),
		Shown: &journal.Shown{Path: change.Path, Hash: change.After.Hash, From: change.Before.Hash},
	}
	if !wasMade {
		result.Note += ", finished after a crash"
	}
	if last := o.log.State().Seen[change.Path]; last == "" || last == change.Before.Hash { // else parts of it are still unseen
		result.Seen = map[string]string{change.Path: change.After.Hash}
	}
	return result
}

// recoverJournal lets a session go on from its last good event. What came after it is unknown, so no open call is settled.
func (o *owner) recoverJournal(fault error) error {
	path, err := o.store.SetTailAside(o.log.Task().Session)
	if err != nil {
		return err
	}
	if len(o.log.Recent()) == 0 {
		if err := o.reopen(); err != nil {
			return err
		}
	}
	if session := o.log.State(); session.Task.State.Active() {
		for _, step := range session.Steps {
			if step.Result == nil {
				o.log.Add(journal.Event{Time: session.Task.Updated, Call: step.ID, Body: agent.OutcomeUnknown})
			}
		}
		agent.RecordStop(o.log, session.Task.Updated, eventlog.Pause(journal.Interrupted, "the record of its later steps is damaged"))
	}
	notice := fmt.Sprintf("Opened at the last good event, as %v.", fault)
	if path != "" {
		notice += " The rest is kept in " + path
	}
	o.log.Notice(notice)
	if len(o.log.State().Conversation) > 0 {
		o.log.Record(journal.Hint{Text: "The record of what you did after this point was lost. Check the files before you repeat any step."})
	}
	return nil
}

// reopen begins a journal again when even its first event is lost. Its summary still names the workspace.
func (o *owner) reopen() error {
	row, err := o.store.Session(o.log.Task().Session)
	if errors.Is(err, store.ErrNoSession) {
		return fmt.Errorf("nothing of session %s can be read; start another", o.log.Task().Session)
	} else if err == nil {
		o.log.Record(journal.Opened{Workspace: row.Workspace})
	}
	return err
}

// reportRepairs passes on what the store has had to mend.
func (o *owner) reportRepairs() {
	if notice := o.store.TakeNotice(); notice != "" {
		o.log.Notice(notice)
	}
}
