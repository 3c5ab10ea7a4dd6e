package model

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

var (
	//go:embed prompts/form.md
	formInstructions string
	//go:embed prompts/form_examples.json
	formExamples []byte
)

const (
	formCue = "Form?"

	maxQuoted  = 2000 // bytes of a request that is no longer the conversation's last turn
	formTokens = 120
	minOdds    = 0.9 // the probability below which a form stops nothing
)

// kind is a word that the form offers. A small model chooses better among everyday verbs than between "change" and "reply".
// "edit" is not one: the model has seen it in the tools' names, and picks it for questions too.
type kind struct {
	name  journal.Kind
	wants journal.Wants
}

var kinds = slices.Concat(
	kindsOf(journal.ReplyOnly, "answer", "explain", "howto", "advise", "summarize", "compare", "review", "compose", "show", "count", journal.KindRun, journal.KindChat),
	kindsOf(journal.ChangeFiles, journal.KindModify, journal.KindAdd, journal.KindFix, journal.KindCreate, "save", journal.KindMove, journal.KindCopy, journal.KindDelete),
	kindsOf(journal.Remember, "remember"),
	kindsOf(journal.Forget, "forget"),
)

func kindsOf(wants journal.Wants, names ...journal.Kind) (of []kind) {
	for _, name := range names {
		of = append(of, kind{name, wants})
	}
	return of
}

func wantsOf(name journal.Kind) journal.Wants {
	if i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == name }); i >= 0 {
		return kinds[i].wants
	}
	if wants := journal.Wants(name); wants == journal.ChangeFiles || wants == journal.ReplyOnly {
		return wants
	}
	return ""
}

func formSchema() json.RawMessage {
	var names []string
	for _, k := range kinds {
		names = append(names, rawjson.Quote(string(k.name)))
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{"wants":{"type":"string","enum":[%s]},"check":{"type":"string"},"change_tests":{"type":"boolean"},`+
		`"steps":{"type":"integer"}},"required":["wants","check","change_tests","steps"],"additionalProperties":false}`, strings.Join(names, ","))
}

// withForm teaches the form in a prefix, where the server keeps it cached. Each form then costs only a few tokens.
func withForm(prefix journal.Prefix) journal.Prefix {
	var pairs [][2]string
	if err := json.Unmarshal(formExamples, &pairs); err != nil {
		panic(err) // the file is embedded
	}
	var turns []journal.Turn
	for _, pair := range pairs {
		turns = append(turns, journal.Turn{Role: wire.RoleUser, Text: pair[0] + "\n\n" + formCue}, journal.Turn{Role: wire.RoleAssistant, Text: pair[1]})
	}
	prefix.System += "\n\n" + strings.TrimSpace(formInstructions)
	prefix.Examples = append(prefix.Examples, turns...)
	return prefix
}

// FillForm asks what a request wants. It adds one turn to the conversation as Ask would send it, so the server keeps its cache.
// The reply is as the model wrote it. If that cannot be read, the form is the zero one.
func (m *Model) FillForm(ctx context.Context, q Question, request string) (journal.Form, journal.Reply, error) {
	reply, written, err := m.askAbout(ctx, q, formQuestion(q, request), formSchema(), formTokens)
	return readForm(reply.Text, written), reply, err
}

// formQuestion is the turn that asks for the form. It repeats the instructions and the request only where they are not already in place.
func formQuestion(q Question, request string) string {
	var parts []string
	instructions := strings.TrimSpace(formInstructions)
	if !strings.Contains(q.Prefix.System, instructions) {
		parts = append(parts, instructions, "The user's request was:")
	}
	var last journal.Message
	if len(q.Conversation) > 0 {
		last, _ = q.Conversation[len(q.Conversation)-1].Body.(journal.Message)
	}
	if parts != nil || last.Text != request {
		if len(request) > maxQuoted {
			request = strings.ToValidUTF8(request[:maxQuoted/2]+"\n…\n"+request[len(request)-maxQuoted/2:], "")
		}
		parts = append(parts, request)
	}
	return strings.Join(append(parts, formCue), "\n\n")
}

// readForm takes the first object in a text, since a server may ignore the schema.
func readForm(text string, written []wire.Token) journal.Form {
	var said struct {
		Wants, Check rawjson.Text
		Steps        json.RawMessage
		ChangeTests  json.RawMessage `json:"change_tests"`
	}
	_, object, _ := strings.Cut(text, "{")
	if json.NewDecoder(strings.NewReader("{"+object)).Decode(&said) != nil {
		return journal.Form{}
	}
	name := journal.Kind(strings.ToLower(strings.TrimSpace(string(said.Wants))))
	form := journal.Form{Wants: wantsOf(name), Kind: name, ChangeTests: strings.Trim(string(said.ChangeTests), `"`) == "true"}
	if form.Wants == "" {
		return journal.Form{}
	}
	if form.Wants == journal.ChangeFiles || name == journal.KindRun { // which may turn out to be a change
		form.Check = strings.TrimSpace(string(said.Check))
	}
	form.Steps, _ = strconv.Atoi(string(said.Steps)) // anything else is no count
	form.Odds = oddsOf(form.Wants, written)
	form.Unsure = form.Odds > 0 && form.Odds < minOdds
	return form
}

// oddsOf is the probability that the model gave to the kinds that mean wants, as a share of all kinds. It is 0 if that is not known.
func oddsOf(wants journal.Wants, written []wire.Token) float64 {
	const longestLead = 40
	lead := "" // the end of what came before, without white space
	var odds float64
	for _, t := range written {
		if chosen := kindAfter(lead, t.Text); chosen != "" {
			var own, all float64
			for _, rival := range t.Alternatives {
				if other := kindAfter(lead, rival.Text); other != "" {
					if all += math.Exp(rival.Logprob); other == wants {
						own += math.Exp(rival.Logprob)
					}
				}
			}
			if odds = 0; all > 0 { // the last such place counts, as reasoning may hold a draft
				odds = max(own/all, 0.001)
			}
		}
		lead += strings.Join(strings.Fields(t.Text), "")
		lead = lead[max(0, len(lead)-longestLead):]
	}
	return math.Round(odds*1000) / 1000
}

// kindAfter returns what the form would want if text came after lead, or "" unless text begins the value of "wants".
func kindAfter(lead, text string) journal.Wants {
	const key = `"wants":"`
	whole := lead + strings.TrimSpace(text)
	at := strings.LastIndex(whole, key)
	if at < 0 || at+len(key) < len(lead) {
		return ""
	}
	start := strings.TrimRight(whole[at+len(key):], `",}`)
	if i := slices.IndexFunc(kinds, func(k kind) bool { return start != "" && strings.HasPrefix(string(k.name), start) }); i >= 0 {
		return kinds[i].wants
	}
	return ""
}
