package tools

import (
	"context"
	"sync"
	"time"
)

const firstPatience = 5 * time.Second

// poll is what the model has had of a running job's output.
type poll struct {
	sync.Mutex
	shown    string
	patience time.Duration // the last wait that brought nothing
}

// polling makes a read of a kept output say if its job still runs. How one ended is its output's last line.
//
// A read that would show nothing new waits for news, twice as long each time, up to the timeout. It says how long,
// so it is no repeat to the guards until then.
func (e Env) polling(name string, read func(context.Context) Result) func(context.Context) Result {
	return func(ctx context.Context) Result {
		j := e.Shells.job(outputNumber(name))
		if j == nil {
			return read(ctx)
		}
		page, waited := j.news(ctx, read, e.timeout())
		switch {
		case e.Shells.job(j.number) == nil || ctx.Err() != nil:
			return read(ctx)
		case waited > 0:
			page.Output = footed(page.Output, "Still running, with nothing new in %v. To wait longer, read it again. To stop it, run: kill %%%d", waited, j.number)
		default:
			page.Output = footed(page.Output, "Still running. To stop it, run: kill %%%d", j.number)
		}
		page.Failed = page.Failed && page.Note != pastTheEnd // those lines are yet to come
		page.Note = "still running"
		return page
	}
}

// news also returns how long it waited, if that was in vain.
func (j *job) news(ctx context.Context, read func(context.Context) Result, longest time.Duration) (page Result, waited time.Duration) {
	p := &j.poll
	p.Lock()
	defer p.Unlock()
	select {
	case <-j.spoke: // what is about to be read
	default:
	}
	if page = read(ctx); page.Output == p.shown {
		waited = min(max(2*p.patience, firstPatience), longest)
		j.watch(ctx, j.spoke, waited)
		j.watch(ctx, nil, jobSettle) // its end often follows its news
		if page = read(ctx); page.Output != p.shown {
			waited = 0
		}
	}
	p.shown, p.patience = page.Output, waited
	return page, waited
}
