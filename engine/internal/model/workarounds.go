package model

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"agent/reins/engine/internal/model/habits"
	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// A workaround is a change to requests that a server has refused. It is known by its name, which is one of:
// an optional field to leave out, noEffort, the result of schemaWorkaround or limitWorkaround, or the name of a rewrite.

const (
	noSchema   = "no schema"
	noEffort   = "no effort beside tools"
	replyLimit = "a reply of at most " // and a number of tokens
)

// limitWorkaround names the workaround for a refused limit on the reply, or returns "". The server's own limit is
// taken to be the largest number in its message that is below the one that was sent.
func limitWorkaround(r wire.Request, f *transport.Error) string {
	if f.Recognised || !f.Refusal.Matches(`max_?(completion_?|new_?|output_?)?tokens|(output|completion) tokens|num_predict`) {
		return ""
	}
	sent, limit := r.Limited(cmp.Or(r.MaxTokens, r.Window/2)), 0
	for _, word := range regexp.MustCompile(`\w[\w-]*(,\d{3})*`).FindAllString(f.Refusal.Message(), -1) {
		if n, err := strconv.Atoi(strings.ReplaceAll(word, ",", "")); err == nil && n < sent {
			limit = max(limit, n)
		}
	}
	if limit < 2*shortReply { // a smaller number is a status or a lower bound
		return ""
	}
	return replyLimit + strconv.Itoa(limit)
}

// namedBy returns the workarounds for a field that a refusal has named. Any other may have worked by chance.
func namedBy(refusal *transport.Refusal, r wire.Request, tried []string) []string {
	return slices.DeleteFunc(slices.Clone(tried), func(name string) bool {
		if name == wire.LogprobsField && len(r.Tools) > 0 { // they may be refused only beside tools, and guided mode needs them
			return true
		}
		isField := !isRewrite(name) && !strings.HasPrefix(name, noSchema) && transport.Mentions(refusal.Body, strings.ToLower(name))
		return !isField && name != noEffort && !strings.HasPrefix(name, replyLimit)
	})
}

// schemaWorkaround names the workaround that leaves out r's schema. A server may refuse a schema only beside tools.
func schemaWorkaround(r wire.Request) string {
	if len(r.Tools) > 0 {
		return noSchema + " beside tools"
	}
	return noSchema
}

func withWorkarounds(r wire.Request, names ...string) wire.Request {
	r.Workarounds = slices.Concat(r.Workarounds, names)
	return r
}

// applyWorkarounds changes the request as r.Workarounds says, except that the wire leaves out the optional fields.
func applyWorkarounds(r wire.Request) wire.Request {
	if slices.Contains(r.Workarounds, noSchema) || slices.Contains(r.Workarounds, schemaWorkaround(r)) {
		r.Schema = nil
	}
	for _, name := range r.Workarounds {
		if digits, isLimit := strings.CutPrefix(name, replyLimit); isLimit {
			limit, _ := strconv.Atoi(digits) // limitWorkaround wrote it
			r.ReplyLimit = r.Limited(limit)
		} else if name == noEffort && len(r.Tools) > 0 {
			r.Think = "none"
		}
	}
	for _, rewrite := range rewrites {
		if slices.Contains(r.Workarounds, rewrite.name) {
			r.Turns = rewrite.apply(slices.Clone(r.Turns))
		}
	}
	return r
}

// workaroundsToTry returns the sets of workarounds to try after err: each candidate alone, and then all together.
func workaroundsToTry(w wire.Wire, r wire.Request, err error) [][]string {
	f, ok := transport.AsRefusal(err)
	if !ok {
		return nil
	}
	names := candidates(r, w.OptionalFields(applyWorkarounds(r)), f)
	tries := slices.Collect(slices.Chunk(names, 1))
	if len(names) > 1 {
		tries = append(tries, names)
	}
	return tries
}

// candidates returns the workarounds that might mend a refusal, likeliest first. Each would change what is sent.
func candidates(r wire.Request, fields []string, f *transport.Error) (names []string) {
	sent, refusal := applyWorkarounds(r), f.Refusal
	consider := func(name string, likely bool) {
		if likely && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	consider(schemaWorkaround(r), sent.Schema != nil && f.MayBeAboutFormat() && refusal.Matches(`(\b|_)format\b|schema|grammar|guided|structured|sampler`))
	if !f.BlamesRequest() {
		return names
	}
	consider(noEffort, len(r.Tools) > 0 && sent.Think != "none" && refusal.Matches(`tools.*reasoning.effort|reasoning.effort.*tools`))
	limit := limitWorkaround(sent, f)
	consider(limit, limit != "")
	for _, field := range fields {
		consider(field, transport.Mentions(refusal.Body, strings.ToLower(field)) || isThinkSwitch(field) && refusal.Matches(`think`))
	}
	for _, rewrite := range rewrites {
		consider(rewrite.name, f.MayBeAboutFormat() && refusal.Matches(rewrite.pattern) && !reflect.DeepEqual(applyWorkarounds(withWorkarounds(r, rewrite.name)).Turns, sent.Turns))
	}
	// After a refusal with no known cause, try without the parts that the user did not ask for.
	if !f.Recognised && !f.Transient {
		consider(wire.LogprobsField, slices.Contains(fields, wire.LogprobsField))
		consider(schemaWorkaround(r), sent.Schema != nil)
		unnamed := len(names) == 0 && refusal.Matches(`extra (input|field)|(unknown|unrecogni.ed|unsupported) (field|param|request arg)`)
		for _, field := range fields {
			consider(field, unnamed || isThinkSwitch(field) && r.ThinkingOff() || isOpaque(field, sent.Turns))
		}
	}
	return names
}

// isOpaque reports whether a field came with a message or a call, perhaps from another server.
func isOpaque(field string, turns []wire.Turn) bool {
	holds := func(opaque string) bool {
		fields, _ := rawjson.ParseObject(opaque)
		return fields.Get(field) != ""
	}
	return slices.ContainsFunc(turns, func(t wire.Turn) bool {
		return holds(t.Opaque) || slices.ContainsFunc(t.Calls, func(call journal.Call) bool { return holds(call.Opaque) })
	})
}

func isThinkSwitch(field string) bool {
	return field == "think" || field == "chat_template_kwargs"
}

// sameRefusal ignores digits, since they may be only a message's position or a request's ID.
func sameRefusal(a, b error) bool {
	first, firstRefused := transport.AsRefusal(a)
	second, secondRefused := transport.AsRefusal(b)
	words := func(f *transport.Error) string {
		return strings.Join(strings.FieldsFunc(f.Refusal.Message(), unicode.IsDigit), "")
	}
	return firstRefused && secondRefused && first.Refusal.Status == second.Refusal.Status && words(first) == words(second)
}

// rewrite is a workaround for a chat template that is strict about the conversation's format.
type rewrite struct {
	name    string // as the Notebook and the journal hold it
	pattern string // a regular expression for the refusals that it may mend, in either case
	// apply may change the slice, but not its turns' calls. A longer conversation must only add to its result.
	apply func(turns []wire.Turn) []wire.Turn
}

const (
	aboutEmpty = `(content|text|message)\b.{0,60}(empty|null|blank|at least 1)|(empty|null|blank)\b.{0,30}(content|text|message)|content\W+(is )?required`
	aboutIDs   = `call\W?_?ids?\b|calls\W+\d+\W+id\b|tool_use\W?_?id|\bids? (must|should|format)`
)

// rewrites are tried, and applied, in this order.
var rewrites = []rewrite{
	{
		"no system role",
		`system\W+(role|message|prompt|instruction|turn)|role\b.{0,40}\bsystem|developer instruction|alternat(e|ing)\b|only .{0,20}user.{0,10}assistant`,
		foldSystem,
	},
	{"one call a turn", `(single|one|multiple|parallel|several)\W+(tool|function|call)|parallel_tool`, splitCalls},
	{"named results", `\bname\b`, eachTurn(func(t *wire.Turn) { t.Named = t.Role == wire.RoleTool })},
	{"no text beside calls", `content\b.{0,30}tool.calls.{0,20}not both`, eachTurn(dropTextBesideCalls)},
	{"no empty text", aboutEmpty, eachTurn(fillText)},
	{"null for empty text", aboutEmpty, eachTurn(func(t *wire.Turn) { t.NullText = t.Text == "" && len(t.Calls) > 0 })},
	{"no reasoning", `reasoning|thinking|content\W+(\d+\W+)?type`, eachTurn(func(t *wire.Turn) { t.Reasoning, t.Details = "", nil })},
	{"reasoning in every turn", `reasoning|thinking`, fillReasoning},
	{"stand-in signatures", `thought.?signature`, eachTurn(signCall)},
	{"own IDs", aboutIDs, renameCalls(func(call journal.Call, _ int) string { return call.ID })},
	{"call_ IDs", aboutIDs, renameCalls(func(call journal.Call, _ int) string { return "call_" + digest(call.ID, 24) })},
	{"numbered IDs", aboutIDs, renameCalls(func(call journal.Call, n int) string { return fmt.Sprintf("functions.%s:%d", call.Name, n) })},
	{"nine-character IDs", aboutIDs, renameCalls(nineCharacters)},
}

func isRewrite(name string) bool {
	return slices.ContainsFunc(rewrites, func(r rewrite) bool { return r.name == name })
}

func eachTurn(change func(*wire.Turn)) func([]wire.Turn) []wire.Turn {
	return func(turns []wire.Turn) []wire.Turn {
		for i := range turns {
			change(&turns[i])
		}
		return turns
	}
}

// foldSystem makes the system message the start of the first user turn.
func foldSystem(turns []wire.Turn) []wire.Turn {
	if len(turns) == 0 || turns[0].Role != wire.RoleSystem {
		return turns
	}
	turns[0].Role = wire.RoleUser
	first, taken := wire.JoinUserTurns(turns)
	return append([]wire.Turn{first}, turns[taken:]...)
}

// splitCalls gives each call a turn of its own, followed by its result.
func splitCalls(turns []wire.Turn) []wire.Turn {
	var out []wire.Turn
	var waiting []journal.Call
	for _, t := range turns {
		if len(t.Calls) > 1 {
			t.Calls, waiting = t.Calls[:1], t.Calls[1:]
		}
		out = append(out, t)
		if t.Role == wire.RoleTool && len(waiting) > 0 {
			out, waiting = append(out, wire.Turn{Role: wire.RoleAssistant, Calls: waiting[:1]}), waiting[1:]
		}
	}
	return out
}

func dropTextBesideCalls(t *wire.Turn) {
	if len(t.Calls) > 0 {
		t.Text = ""
	}
}

func fillText(t *wire.Turn) {
	switch {
	case strings.TrimSpace(t.Text) != "":
	case len(t.Calls) > 0:
		t.Text = "Calling " + t.Calls[0].Name + "."
	default:
		t.Text = "(nothing)"
	}
}

// signCall is for the calls that reins made, or another model. Only a turn's first call carries a signature.
func signCall(t *wire.Turn) {
	if len(t.Calls) > 0 && t.Calls[0].Opaque == "" {
		t.Calls = slices.Clone(t.Calls)
		t.Calls[0].Opaque = habits.Unsigned
	}
}

// fillReasoning writes a space where there was none, since some servers take an empty string for missing.
func fillReasoning(turns []wire.Turn) []wire.Turn {
	field := ""
	return eachTurn(func(t *wire.Turn) {
		if t.Role == wire.RoleAssistant {
			field = cmp.Or(t.ReasoningField, field)
			t.Reasoning, t.ReasoningField = cmp.Or(t.Reasoning, " "), field
		}
	})(turns)
}

// renameCalls gives each call, and its result, the ID that is made from it and its number in the conversation.
func renameCalls(newID func(call journal.Call, n int) string) func([]wire.Turn) []wire.Turn {
	return func(turns []wire.Turn) []wire.Turn {
		renamed := map[string]string{}
		return eachTurn(func(t *wire.Turn) {
			t.Calls = slices.Clone(t.Calls)
			for i, call := range t.Calls {
				t.Calls[i].ID, t.Calls[i].ServerID = newID(call, len(renamed)), ""
				renamed[call.ID] = t.Calls[i].ID
			}
			t.Answers.ID, t.Answers.ServerID = renamed[t.Answers.ID], ""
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
