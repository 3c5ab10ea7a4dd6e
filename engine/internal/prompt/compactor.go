package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/prompt/window"
	"agent/reins/engine/internal/router"
	"agent/reins/store/journal"
)

// mostFailedSummaries is how many in a row may come to nothing before a session stops asking for them.
const mostFailedSummaries = 2

const summaryPurpose = "summary"

// errNothingToCompact means that the window holds little but what must stay in it.
var errNothingToCompact = errors.New("there is nothing to compact yet")

// Compactor makes room in one session's window. Only Request may be called while a task runs, from outside it.
type Compactor struct {
	log             *eventlog.Log
	router          *router.Router
	warmer          *Warmer
	requested       atomic.Bool
	failedSummaries int // in a row
}

// NewCompactor returns one for a session.
func NewCompactor(log *eventlog.Log, router *router.Router, warmer *Warmer) *Compactor {
	return &Compactor{log: log, router: router, warmer: warmer}
}

// Request has the running task compact before its next round.
func (c *Compactor) Request() { c.requested.Store(true) }

// Now compacts, however much room there is.
func (c *Compactor) Now(ctx context.Context) error {
	session := c.log.State()
	tight := window.Size(session) * 10 / 7 // a window in which the session is just due
	if c.failedSummaries = 0; !c.compact(ctx, session, window.Room{Window: min(tight, cmp.Or(session.Prefix.Window, tight))}) {
		return cmp.Or(ctx.Err(), errNothingToCompact)
	}
	return nil
}

// IfDue compacts if the window is nearly full or the user has asked, and reports whether it tried.
func (c *Compactor) IfDue(ctx context.Context) (tried bool) {
	session := c.log.State()
	switch room := c.router.Room(session.Prefix.Window); {
	case c.requested.Swap(false):
		_ = c.Now(ctx) // the task goes on either way
	case room.Due(session):
		c.compact(ctx, session, room)
	default:
		return false
	}
	return true
}

// CheckRoom fails the task if what is left after compaction is still too large.
func (c *Compactor) CheckRoom() error {
	session := c.log.State()
	room := c.router.Room(session.Prefix.Window)
	// reins' own estimate must agree. A wrong count from the server would otherwise fail the session for good.
	if size := min(window.Size(session), window.Estimate(session)); room.Window > 0 && size > room.Most() {
		return tooLarge(fmt.Sprintf("the instructions and this task's messages take about %d tokens, and the window is %d", size, room.Window))
	}
	return nil
}

// AfterOverflow compacts by the count that the server has given, and reports whether to ask again.
func (c *Compactor) AfterOverflow(ctx context.Context, overflow *model.Overflow) (again bool, err error) {
	session := c.log.State()
	if overflow.Prompt > window.Size(session) {
		session.Scale = float64(overflow.Prompt) / float64(window.Estimate(session))
	}
	if c.compact(ctx, session, c.router.Room(session.Prefix.Window)) {
		return true, nil
	}
	if overflow.Cut || ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	return false, tooLarge(fmt.Sprintf("%v. Nothing more can be left out of a request of about %d tokens", overflow, window.Size(session)))
}

func tooLarge(what string) *eventlog.Stop {
	return eventlog.Fail(journal.Crowded, what+". Send a shorter message, with long text in a file; or give the model a larger window (model.context).")
}

// compact reports whether it made any room.
func (c *Compactor) compact(ctx context.Context, session journal.Session, room window.Room) bool {
	compaction := room.Compact(session)
	event := compaction.Event("")
	if event.After >= event.Before {
		return false
	}
	c.warmer.stop() // what it reads is about to change
	if summarised := compaction.Event(c.summarise(ctx, compaction, room)); summarised.After < event.Before {
		event = summarised
	}
	if ctx.Err() != nil { // the summary can be had next time
		return false
	}
	c.log.Record(event)
	return true
}

// summarise returns "" if there is no summary to be had. Compaction does without one.
func (c *Compactor) summarise(ctx context.Context, compaction *window.Compaction, room window.Room) string {
	if _, needed := compaction.Request(room.Window); !needed || c.failedSummaries >= mostFailedSummaries {
		return ""
	}
	defer c.log.Busy("Compacting")()
	_ = c.log.Save() // a summary can take minutes, and a crash must not lose the last round; the next save reports a fault
	reply, asked, err := c.askInConversation(ctx, compaction, room)
	if !asked {
		reply, asked, err = c.askApart(ctx, compaction, room)
	}
	switch {
	case ctx.Err() != nil || !asked:
	case err != nil:
		c.failedSummaries++
		c.log.Notice("Compacting without a summary: " + err.Error())
	case !compaction.Useful(reply.Text):
		c.failedSummaries++
	default:
		c.failedSummaries = 0
	}
	return reply.Text
}

// askInConversation has the main model write the summary as its next turn, which keeps the server's cache.
// asked is false if only a request of its own will do.
func (c *Compactor) askInConversation(ctx context.Context, compaction *window.Compaction, room window.Room) (reply journal.Reply, asked bool, err error) {
	prefix := c.log.State().Prefix
	next, fits := compaction.Continuation(room)
	if !fits || c.router.HasSmall() || prefix.Model != c.router.Name() {
		return reply, false, nil
	}
	main, err := c.router.Main(ctx)
	if err == nil {
		reply, err = main.Summarise(ctx, model.Question{Prefix: prefix, Conversation: next.Conversation, Size: next.Size}, next.Question, next.MaxTokens)
	}
	if err == nil {
		c.router.RecordSide(summaryPurpose, main.Name(), reply)
	}
	_, overflowed := errors.AsType[*model.Overflow](err)
	_, adapted := errors.AsType[*model.Adapted](err)
	return reply, !overflowed && !adapted, err
}

// askApart sends only what is leaving, cut to the window of the model for side requests. asked is false if that has no room.
func (c *Compactor) askApart(ctx context.Context, compaction *window.Compaction, room window.Room) (reply journal.Reply, asked bool, err error) {
	small, err := c.router.Small(ctx)
	if err != nil {
		return reply, true, err
	}
	request, needed := compaction.Request(cmp.Or(small.Prefix("", nil).Window, room.Window))
	if !needed {
		return reply, false, nil
	}
	reply, err = c.router.SideRequest(ctx, summaryPurpose, model.SideRequest{System: request.System, Question: request.Question, MaxTokens: request.MaxTokens})
	return reply, true, err
}
