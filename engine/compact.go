package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/window"
	"agent/reins/store/journal"
)

// mostFailedSummaries is how many in a row may come to nothing before a session stops asking for them.
const mostFailedSummaries = 2

// errNothingToCompact means that the window holds little but what must stay in it.
var errNothingToCompact = errors.New("there is nothing to compact yet")

// Compact makes room in the window now, and returns once it has. A running task does it before its next round.
func (s *Session) Compact(ctx context.Context) error {
	s.lockSettled()
	defer s.control.Unlock()
	if s.running.Load() != nil {
		s.compactNext.Store(true)
		return nil
	}
	if err := s.own(); err != nil {
		return err
	}
	session := s.log.session()
	if s.failedSummaries = 0; !s.compact(ctx, session, s.tightRoom(session)) {
		return cmp.Or(s.release(), ctx.Err(), errNothingToCompact)
	}
	return s.release()
}

func (s *Session) room(session journal.Session) window.Room {
	return window.Room{Window: session.Prefix.Window, Reply: s.engine.config.Profiles[s.Profile()].MaxOutputTokens}
}

// tightRoom is a window in which the session as it stands is due for compaction.
func (s *Session) tightRoom(session journal.Session) window.Room {
	tight := window.Size(session) * 10 / 7
	return window.Room{Window: min(tight, cmp.Or(session.Prefix.Window, tight))}
}

// makeRoom compacts the conversation if it is due, and fails the task if what must stay cannot fit.
func (t *task) makeRoom(ctx context.Context) error {
	session := t.log.session()
	room := t.session.room(session)
	switch {
	case t.session.compactNext.Swap(false):
		t.session.failedSummaries = 0
		t.compact(ctx, session, t.session.tightRoom(session))
	case room.Due(session):
		t.compact(ctx, session, room)
	default:
		return nil
	}
	// A session that failed on the server's word alone could never ask it again.
	session = t.log.session()
	if size := min(window.Size(session), window.Estimate(session)); ctx.Err() == nil && room.Window > 0 && size > room.Most() {
		return tooLarge(fmt.Sprintf("the instructions and this task's messages take about %d tokens, and the window is %d", size, room.Window))
	}
	return context.Cause(ctx)
}

// afterOverflow takes in the smaller window or the larger count that an overflow has shown, and reports whether to ask again.
func (t *task) afterOverflow(ctx context.Context, overflow *model.Overflow) (again bool, err error) {
	before := t.log.session().Prefix.Window
	t.settlePrefix()
	session := t.log.session()
	if now := session.Prefix.Window; now != before {
		t.log.record(journal.Notice{Text: fmt.Sprintf("The request did not fit, so the window is now taken to be %d tokens.", now)})
	}
	if overflow.Prompt > window.Size(session) {
		session.Scale = float64(overflow.Prompt) / float64(window.Estimate(session))
	}
	if t.compact(ctx, session, t.session.room(session)) {
		return true, nil
	}
	if overflow.Cut || ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	return false, tooLarge(fmt.Sprintf("%v. Nothing more can be left out of a request of about %d tokens", overflow, window.Size(session)))
}

func tooLarge(what string) *ending {
	return &ending{journal.Failed, journal.Crowded, what + ". Send a shorter message, with long text in a file; or give the model a larger window (model.context)."}
}

func (t *task) compact(ctx context.Context, session journal.Session, room window.Room) bool {
	defer t.recallLost(ctx, session)
	return t.session.compact(ctx, session, room)
}

// compact reports whether it made any room.
func (s *Session) compact(ctx context.Context, session journal.Session, room window.Room) bool {
	compaction := room.Compact(session)
	event := compaction.Event("")
	if event.After >= event.Before {
		return false
	}
	if summarised := compaction.Event(s.summarise(ctx, compaction, room)); summarised.After < event.Before {
		event = summarised
	}
	if ctx.Err() != nil { // the summary can be had next time
		return false
	}
	s.log.record(event)
	return true
}

// summarise returns "" if there is no summary to be had. Compaction does without one.
func (s *Session) summarise(ctx context.Context, compaction *window.Compaction, room window.Room) string {
	if _, needed := compaction.Request(room.Window); !needed || s.failedSummaries >= mostFailedSummaries {
		return ""
	}
	defer s.log.busyWith("Compacting")()
	_ = s.log.save() // a summary can take minutes, and a crash must not lose the last round; the next save reports a fault
	var reply journal.Reply
	small, err := s.smallModel(ctx)
	if err == nil {
		request, needed := compaction.Request(cmp.Or(small.Prefix("", nil).Window, room.Window))
		if !needed {
			return ""
		}
		reply, err = s.aside(ctx, "summary", model.Aside{System: request.System, Question: request.Question, MaxTokens: request.MaxTokens})
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		s.failedSummaries++
		s.log.record(journal.Notice{Text: "Compacting without a summary: " + err.Error()})
	case !compaction.Useful(reply.Text):
		s.failedSummaries++
	default:
		s.failedSummaries = 0
	}
	return reply.Text
}
