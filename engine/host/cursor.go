package host

import (
	"context"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/internal/control"
)

// pollInterval is how often a cursor looks for what other processes have added, unless it can ask them.
const pollInterval = 500 * time.Millisecond

// cursor implements engine.Cursor.
type cursor struct {
	session *session
	read    int             // events
	changed <-chan struct{} // nil before the first update
	seen    int             // the version of what another process last sent
}

func (c *cursor) Next(ctx context.Context) (update engine.Update, err error) {
	for c.changed != nil && !c.hasNews() {
		if err := c.wait(ctx); err != nil {
			return update, err
		}
	}
	update, c.changed, err = c.session.log.UpdateSince(c.read)
	c.read += len(update.Events)
	return update, err
}

func (c *cursor) hasNews() bool {
	select {
	case <-c.changed:
		return true
	default:
		return false
	}
}

// wait returns when there may be news.
func (c *cursor) wait(ctx context.Context) error {
	now := c.session.log.Now()
	if now.Elsewhere {
		live, err := c.askOwner(ctx)
		if ctx.Err() != nil || c.hasNews() {
			return ctx.Err()
		}
		if own, _ := c.session.log.Live(); err != nil || own.Saved != live.Saved {
			if err := c.session.runner.refresh(); err != nil {
				return err
			}
		}
		if c.seen = live.Version; err == nil {
			c.session.log.ShowOthers(live)
		}
	}
	var poll <-chan time.Time
	if !now.Running {
		poll = time.After(pollInterval)
	}
	select {
	case <-c.changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-poll:
		return c.session.runner.refresh()
	}
}

// askOwner waits for the other process's next change, unless one happens here first.
func (c *cursor) askOwner(ctx context.Context) (control.Live, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func(changed <-chan struct{}) {
		select {
		case <-changed:
			cancel()
		case <-ctx.Done():
		}
	}(c.changed)
	reply, err := c.session.socket().Call(ctx, control.Request{Op: control.Watch, Number: c.seen})
	return reply.Live, err
}
