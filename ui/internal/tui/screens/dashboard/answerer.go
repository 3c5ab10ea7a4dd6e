package dashboard

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets/approval"
)

// answerer shows the selected task's open approval, and takes a yes or a no for it. So that typing never approves,
// a key counts only after the keyboard has rested, and only if no other key follows at once.
type answerer struct {
	theme    *themes.Theme
	steering steering
	reopened func() tea.Cmd // has follow called again

	question *question // nil if none is open
	answered *question // the last one answered, which the history may still show as open
	pending  *pendingAnswer
	lastKey  time.Time
	ticking  bool // a redraw is on its way
}

// question is an open approval. Selecting its task again makes a new one.
type question struct {
	prompt *approval.Prompt
	task   journal.Summary
	seq    int       // of its event, as one call can ask twice
	since  time.Time // from when it has shown as it does now
	whole  bool      // all of it was in the last frame
}

func (q *question) is(task journal.Summary, asked *transcript.Question) bool {
	return q != nil && q.task.Task == task.Task && q.seq == asked.Seq
}

// pendingAnswer is a key that may yet prove to be a word's first letter.
type pendingAnswer struct {
	question *question
	yes      bool
}

func (a *answerer) reset() { a.question, a.pending = nil, nil }

// follow takes the selected task and its open question, which may be nil.
func (a *answerer) follow(task journal.Summary, asked *transcript.Question) tea.Cmd {
	switch {
	case asked == nil || task.State != journal.Waiting || a.answered.is(task, asked):
		a.question = nil
	case !a.question.is(task, asked):
		body := asked.Asked
		body.Always, body.Later = nil, nil // only the chat offers those
		a.question = &question{prompt: approval.New(a.theme, asked.Seq, body), task: task, seq: asked.Seq, since: time.Now()}
	}
	return a.redrawUntilRested()
}

// rested reports whether a question is open, and neither it nor the keyboard has moved of late.
func (a *answerer) rested() bool {
	return a.question != nil && min(time.Since(a.lastKey), time.Since(a.question.since)) >= approval.Quiet
}

func (a *answerer) redrawUntilRested() tea.Cmd {
	if a.question == nil || a.rested() || a.ticking {
		return nil
	}
	a.ticking = true
	return screen.Later(approval.Quiet/4, func() tea.Cmd {
		a.ticking = false
		return a.redrawUntilRested()
	})
}

// press takes the key for yes or no. rested is how things stood just before it.
func (a *answerer) press(yes, rested bool) tea.Cmd {
	if !rested || yes && !a.question.whole {
		return nil
	}
	pending := &pendingAnswer{a.question, yes}
	a.pending = pending
	return screen.Later(approval.Hold, func() tea.Cmd {
		if a.pending != pending {
			return nil
		}
		return a.settle(true)
	})
}

// settle sends the pending answer or drops it.
func (a *answerer) settle(send bool) tea.Cmd {
	q, yes := a.pending.question, a.pending.yes
	if a.pending = nil; !send || q != a.question || yes && !q.whole {
		return nil
	}
	choice := engine.No
	if yes {
		choice = engine.Yes
	}
	return a.send(q, choice, "", func() {})
}

// send names the question by its Seq, so the task refuses the answer if it has gone on to another.
// After a failure, a question that is still open shows again.
func (a *answerer) send(q *question, choice engine.Choice, reason string, failed func()) tea.Cmd {
	a.question, a.answered = nil, q
	return a.steering.steer(q.task, func(session engine.Session) error {
		return session.Answer(q.seq, engine.Answer{Choice: choice, Text: reason, From: "dashboard"})
	}, func(err error) tea.Cmd {
		if err == nil {
			return nil
		}
		if failed(); a.answered == q {
			a.answered = nil
		}
		return a.reopened()
	})
}

// height is how many lines the question would like, up to most.
func (a *answerer) height(width, most int) int {
	if a.question == nil {
		return 0
	}
	return len(a.question.prompt.View(width, most, ""))
}

// view returns at most room lines, and notes whether they are all of the question.
// Without takesKeys, letters are going to a box of text, so it hints at no answer.
func (a *answerer) view(width, room int, takesKeys bool) []string {
	q := a.question
	if q == nil {
		return nil
	}
	if whole := a.height(width, room+1) <= room; whole != q.whole {
		q.whole, q.since = whole, time.Now()
	}
	explain := explainKey.Hint("no, and say why")
	if q.prompt.IsPlan() {
		explain = explainKey.Hint("ask for changes")
	}
	mayAnswer := takesKeys && a.rested()
	hints := a.theme.Muted.Render("…")
	switch {
	case a.pending != nil && a.pending.yes:
		hints = q.prompt.Echo(approval.Yes)
	case a.pending != nil:
		hints = q.prompt.Echo(approval.No)
	case mayAnswer:
		hints = label.Hints(a.theme, yesKey.Hint("yes"), noKey.Hint("no"), explain, openKey.Hint("more choices"))
	}
	lines := q.prompt.View(width, room+1, hints)
	if q.whole {
		return lines
	}
	more := a.theme.Warning.Render("┃ … too long to approve here   ") + label.Hints(a.theme, openKey.Hint("read it all"))
	if mayAnswer {
		more += "   " + label.Hints(a.theme, noKey.Hint("no"))
	}
	return append(lines[:max(0, room-1)], more)[:room]
}
