package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agent/reins/engine/internal/memory"
	"agent/reins/engine/internal/window"
	"agent/reins/store/journal"
)

const memoryGuard = window.Recalled

// A small model obeys best an order that comes last and is put as the user's own.
const (
	factsLead       = "Notes from our earlier sessions, in case they help:"
	preferencesLead = "My standing instructions. Follow them in this reply too, unless I have just asked otherwise:"
)

// recall adds to a new message the few facts that bear on it.
func (t *task) recall(ctx context.Context, message string) {
	if !t.config.Memory.Enabled {
		return
	}
	session := t.log.session()
	facts, err := t.bank().Recall(ctx, memory.Need{Query: message, Room: memoryRoom(session.Prefix.Window), Standing: true, Needless: needless(session)})
	t.memoryFailed(err)
	if len(facts) > 0 {
		t.log.record(journal.Hint{Guard: memoryGuard, Note: "recalled " + plural(len(facts), "fact"), Text: recollection(facts)})
	}
}

// recallLost brings back what the task needs of the facts that compaction has taken out with an earlier one.
func (t *task) recallLost(ctx context.Context, before journal.Session) {
	if session := t.log.session(); recollections(session) < recollections(before) {
		t.recall(ctx, strings.Join(session.Messages, "\n"))
	}
}

func recollections(session journal.Session) (count int) {
	for _, event := range session.Conversation {
		if hint, isHint := event.Body.(journal.Hint); isHint && hint.Guard == memoryGuard {
			count++
		}
	}
	return count
}

// memoryRoom is in bytes: about a twentieth of the window, up to 500 tokens of Chinese.
func memoryRoom(size int) int {
	const unknownWindow, most = 8192, 1500
	return min(most, cmp.Or(size, unknownWindow)/20*3)
}

// needless picks out the facts that the model has before it.
func needless(session journal.Session) func(Fact) bool {
	return func(fact Fact) bool {
		return slices.ContainsFunc(session.Conversation, func(event journal.Event) bool {
			switch body := event.Body.(type) {
			case journal.Hint:
				return body.Guard == memoryGuard && strings.Contains(body.Text+"\n", "- "+memory.Line(fact)+"\n")
			case journal.Message:
				return strings.Contains(body.Text, memory.Line(fact))
			case journal.Result:
				return strings.HasPrefix(body.Output, "Recalled:") && strings.Contains(body.Output, memory.Line(fact))
			default:
				return false
			}
		})
	}
}

func recollection(facts []Fact) string {
	var notes, preferences string
	for _, fact := range facts {
		if fact.Standing {
			preferences = cmp.Or(preferences, preferencesLead) + "\n- " + memory.Line(fact)
		} else {
			notes = cmp.Or(notes, factsLead) + "\n- " + memory.Line(fact)
		}
	}
	return strings.TrimSpace(notes + "\n\n" + preferences)
}

func (t *task) bank() memory.Bank {
	return t.session.engine.Memory(t.log.task().Workspace).bank(func(err error) { t.log.noticeOnce(wordsOnly, err) })
}

// memoryFailed tells the user, and no more: a task does not need memory to finish.
func (t *task) memoryFailed(err error) {
	if err != nil {
		t.log.noticeOnce("Memory could not be used: ", err)
	}
}

// noticeOnce gives a session one notice of each kind.
func (l *log) noticeOnce(kind string, cause error) {
	l.mu.Lock()
	given := slices.ContainsFunc(l.events, func(event journal.Event) bool {
		notice, _ := event.Body.(journal.Notice)
		return strings.HasPrefix(notice.Text, kind)
	})
	l.mu.Unlock()
	if !given {
		l.record(journal.Notice{Text: kind + cause.Error()})
	}
}
