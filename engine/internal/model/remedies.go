package model

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// remedy is a way of reshaping a conversation that a strict template has refused.
type remedy struct {
	name    string // as it is written in the Notebook
	pattern string // a regular expression for the refusals that it may mend, in either case
	// reshape may change the slice, but not its turns' calls. A longer conversation must only add to its result.
	reshape func(turns []turn) []turn
}

const (
	aboutEmpty = `(content|text|message)\b.{0,60}(empty|null|blank|at least 1)|(empty|null|blank)\b.{0,30}(content|text|message)|content\W+(is )?required`
	aboutIDs   = `call\W?_?ids?\b|calls\W+\d+\W+id\b|tool_use\W?_?id|\bids? (must|should|format)`
)

// remedies are tried, and applied, in this order.
var remedies = []remedy{
	{
		"no system role",
		`system\W+(role|message|prompt|instruction|turn)|role\b.{0,40}\bsystem|developer instruction|alternat(e|ing)\b|only .{0,20}user.{0,10}assistant`,
		foldSystem,
	},
	{"one call a turn", `(single|one|multiple|parallel|several)\W+(tool|function|call)|parallel_tool`, splitCalls},
	{"named results", `\bname\b`, eachTurn(func(t *turn) { t.named = t.role == roleTool })},
	{"no text beside calls", `content\b.{0,30}tool.calls.{0,20}not both`, eachTurn(dropTextBesideCalls)},
	{"no empty text", aboutEmpty, eachTurn(fillText)},
	{"null for empty text", aboutEmpty, eachTurn(func(t *turn) { t.nullText = t.text == "" && len(t.calls) > 0 })},
	{"no reasoning", `reasoning|thinking`, eachTurn(func(t *turn) { t.reasoning, t.details = "", nil })},
	{"reasoning in every turn", `reasoning|thinking`, fillReasoning},
	{"call_ IDs", aboutIDs, renameCalls(func(call journal.Call, _ int) string { return "call_" + digest(call.ID, 24) })},
	{"numbered IDs", aboutIDs, renameCalls(func(call journal.Call, n int) string { return fmt.Sprintf("functions.%s:%d", call.Name, n) })},
	{"nine-character IDs", aboutIDs, renameCalls(nineCharacters)},
}

func eachTurn(change func(*turn)) func([]turn) []turn {
	return func(turns []turn) []turn {
		for i := range turns {
			change(&turns[i])
		}
		return turns
	}
}

// foldSystem makes the system message the start of the first user turn.
func foldSystem(turns []turn) []turn {
	if len(turns) == 0 || turns[0].role != roleSystem {
		return turns
	}
	turns[0].role = roleUser
	first, taken := joinUserTurns(turns)
	return append([]turn{first}, turns[taken:]...)
}

// splitCalls gives each call a turn of its own, followed by its result.
func splitCalls(turns []turn) []turn {
	var out []turn
	var waiting []journal.Call
	for _, t := range turns {
		if len(t.calls) > 1 {
			t.calls, waiting = t.calls[:1], t.calls[1:]
		}
		out = append(out, t)
		if t.role == roleTool && len(waiting) > 0 {
			out, waiting = append(out, turn{role: roleAssistant, calls: waiting[:1]}), waiting[1:]
		}
	}
	return out
}

func dropTextBesideCalls(t *turn) {
	if len(t.calls) > 0 {
		t.text = ""
	}
}

func fillText(t *turn) {
	switch {
	case strings.TrimSpace(t.text) != "":
	case len(t.calls) > 0:
		t.text = "Calling " + t.calls[0].Name + "."
	default:
		t.text = "(nothing)"
	}
}

// fillReasoning writes a space where there was none, since some servers take an empty string for missing.
func fillReasoning(turns []turn) []turn {
	field := ""
	return eachTurn(func(t *turn) {
		if t.role == roleAssistant {
			field = cmp.Or(t.reasoningField, field)
			t.reasoning, t.reasoningField = cmp.Or(t.reasoning, " "), field
		}
	})(turns)
}

// renameCalls gives each call, and its result, the ID that is made from it and its number in the conversation.
func renameCalls(newID func(call journal.Call, n int) string) func([]turn) []turn {
	return func(turns []turn) []turn {
		renamed := map[string]string{}
		return eachTurn(func(t *turn) {
			t.calls = slices.Clone(t.calls)
			for i, call := range t.calls {
				t.calls[i].ID = newID(call, len(renamed))
				renamed[call.ID] = t.calls[i].ID
			}
			t.answers.ID = renamed[t.answers.ID]
		})(turns)
	}
}

// nineCharacters undoes the other forms, for a server that now has another model under the same name.
func nineCharacters(call journal.Call, _ int) string {
	if len(call.ID) == 9 {
		return call.ID
	}
	return digest(call.ID, 9)
}

func digest(text string, length int) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:length]
}
