package model

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"agent/reins/store/journal"
)

// The reason for stopping is an argument of a guided answer. Any other answer has it as its last line.
const (
	stopLead         = "Stopping because:"
	stopInstructions = "Give each tool call its reason. End your final answer with a line of its own that starts \"" + stopLead +
		"\" and says in a few words why no more work is needed."
	stopReach = 1000 // bytes from an answer's end within which that line begins
)

// explainedAnswer has its reason last, so that the text streams at once.
var explainedAnswer = journal.Tool{
	Name: answerTool.Name, Description: answerTool.Description, Explained: true,
	Schema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string","description":"The answer"},` +
		`"reason":{"type":"string","description":"Why no more work is needed, in one short line"}},"required":["text","reason"]}`),
}

var stopLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[*_]*stopping because[*_]*:[*_]*([^\n]*)\s*$`)
})

func askingWhy(plain journal.Prefix) journal.Prefix {
	if Explains(plain.Tools) {
		plain.System += "\n\n" + stopInstructions
	}
	return plain
}

func cutStopLine(text string) (answer, reason string, found bool) {
	from := max(0, len(text)-stopReach)
	at := stopLine().FindStringSubmatchIndex(text[from:])
	if at == nil || withinSentence(text[:from+at[0]], text[from+at[0]:]) {
		return text, "", false
	}
	return strings.TrimRight(text[:from+at[0]], " \t\r\n"), oneLine(strings.TrimRight(text[from+at[2]:from+at[3]], "*_ \r")), true
}

// withinSentence is true of the answer's own words, as in "it keeps stopping because: …", and of a quotation.
func withinSentence(before, line string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, " "))
	opensQuote := strings.HasSuffix(before, `"`) || strings.HasSuffix(before, "`")
	return opensQuote || unicode.IsLetter(last) && strings.HasPrefix(line, "s")
}

// takeStopLine leaves the line as the answer if there is nothing else.
func takeStopLine(reply journal.Reply) journal.Reply {
	if answer, reason, _ := cutStopLine(reply.Text); answer != "" && reason != "" {
		reply.Written, reply.Text, reply.Reason = cmp.Or(reply.Written, reply.Text), answer, reason
	}
	return reply
}

// withStopLine is a reply's text as it goes back.
func withStopLine(reply journal.Reply) string {
	if reply.Reason == "" {
		return reply.Text
	}
	return reply.Text + "\n\n" + stopLead + " " + reply.Reason
}

// hidingStopLine keeps the line, and what may become it, out of a draft.
func hidingStopLine(drafter func(Draft) Draft) func(Draft) Draft {
	return func(raw Draft) Draft {
		draft := drafter(raw)
		if answer, _, found := cutStopLine(draft.Text); found {
			draft.Text = answer
		} else if end := strings.LastIndexByte(draft.Text, '\n'); end >= 0 && strings.HasPrefix(stopLead, draft.Text[end+1:]) {
			draft.Text = draft.Text[:end+1]
		}
		return draft
	}
}

// answerReason is that of a guided answer. Arguments with no text may be the user's own JSON, with a reason of its own.
func answerReason(arguments string, q Question) string {
	given, _ := membersOf(arguments)
	if !Explains(q.Prefix.Tools) || q.AnswerSchema != nil && given.value("text") == "" {
		return ""
	}
	_, reason := takeReason(arguments)
	return reason
}
