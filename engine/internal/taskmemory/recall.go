package taskmemory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/engine/internal/lists"
	"agent/reins/engine/internal/memory"
	"agent/reins/engine/internal/prompt/window"
	"agent/reins/store/journal"
)

const memoryGuard = window.Recalled

// A small model obeys best an order that comes last and is put as the user's own.
const (
	factsLead       = "Notes from our earlier sessions, in case they help:"
	preferencesLead = "My standing instructions. Follow them in this reply too, unless I have just asked otherwise:"
)

// AddRecalled adds to a new message the few facts that bear on it.
func (m *Memory) AddRecalled(ctx context.Context, message string) {
	if !m.Config.Memory.Enabled {
		return
	}
	session := m.Log.State()
	facts, err := m.bank().Recall(ctx, memory.Need{Query: message, Room: memoryRoom(session.Prefix.Window), Standing: true, Needless: inWindow(session)})
	m.reportFault(err)
	if len(facts) > 0 {
		m.Log.Record(journal.Hint{Guard: memoryGuard, Note: "recalled " + lists.Plural(len(facts), "fact"), Text: recallText(facts)})
	}
}

// RecallLost recalls again if compaction has dropped recalled facts since the session was as before.
func (m *Memory) RecallLost(ctx context.Context, before journal.Session) {
	if session := m.Log.State(); countRecalls(session) < countRecalls(before) {
		m.AddRecalled(ctx, strings.Join(session.Messages, "\n"))
	}
}

func countRecalls(session journal.Session) (count int) {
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

// inWindow picks out the facts that the model has before it.
func inWindow(session journal.Session) func(engine.Fact) bool {
	return func(fact engine.Fact) bool {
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

func recallText(facts []engine.Fact) string {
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
