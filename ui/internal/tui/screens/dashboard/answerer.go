package dashboard

import (
	"slices"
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
	theme *themes.Theme
	host  Host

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
func (a *answerer) press(yes, rested bool) (tea.Cmd, error) {
	switch {
	case a.question == nil:
	case a.host.elsewhere(a.question.task):
		return nil, errElsewhere
	case rested && (a.question.whole || !yes):
		pending := &pendingAnswer{a.question, yes}
		a.pending = pending
		return screen.Later(approval.Hold, func() tea.Cmd {
			if a.pending == pending {
				a.settle(true)
			}
			return nil
		}), nil
	}
	return nil, nil
}

// settle sends the pending answer or drops it. It checks the running session, since the history may lag behind it.
func (a *answerer) settle(send bool) {
	q, yes := a.pending.question, a.pending.yes
	a.pending = nil
	session, events := a.host.running(q.task)
	isAsked := func(event journal.Event) bool {
		_, is := event.Body.(journal.Asked)
		return is
	}
	if !send || q != a.question || yes && !q.whole || len(events) < q.seq || slices.ContainsFunc(events[q.seq:], isAsked) {
		return
	}
	choice := engine.No
	if yes {
		choice = engine.Yes
	}
	_ = session.Answer(q.seq, engine.Answer{Choice: choice, From: "dashboard"})
	a.question, a.answered = nil, q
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
	elsewhere := a.host.elsewhere(q.task)
	mayAnswer := takesKeys && a.rested() && !elsewhere
	hints := a.theme.Muted.Render("…")
	switch {
	case elsewhere:
		hints = a.theme.Muted.Render("Answer in the terminal that runs this task")
	case a.pending != nil && a.pending.yes:
		hints = q.prompt.Echo(approval.Yes)
	case a.pending != nil:
		hints = q.prompt.Echo(approval.No)
	case mayAnswer:
		hints = label.Hints(a.theme, yesKey.Hint("yes"), noKey.Hint("no"), openKey.Hint("more choices"))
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
