package model

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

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

	mostQuoted = 2000 // bytes of a request that is no longer the conversation's last turn
	formTokens = 120
	sureEnough = 0.9 // the probability below which a form stops nothing
)

// kind is a word that the form offers. A small model chooses better among everyday words than between "change" and "reply".
type kind struct {
	name  string
	wants journal.Wants
}

var kinds = []kind{
	{"answer", journal.ReplyOnly}, {"advice", journal.ReplyOnly}, {"look", journal.ReplyOnly}, {"run", journal.ReplyOnly}, {"chat", journal.ReplyOnly},
	{"edit", journal.ChangeFiles}, {"fix", journal.ChangeFiles}, {"create", journal.ChangeFiles}, {"move", journal.ChangeFiles},
	{"remember", journal.Remember}, {"forget", journal.Forget},
}

func wantsOf(name string) journal.Wants {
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
		names = append(names, jsonText(k.name))
	}
	return json.RawMessage(objectSchema([]parameter{
		{name: "wants", required: true, schema: fmt.Appendf(nil, `{"type":"string","enum":[%s]}`, strings.Join(names, ","))},
		{name: "check", required: true, schema: json.RawMessage(`{"type":"string"}`)},
		{name: "change_tests", required: true, schema: json.RawMessage(`{"type":"boolean"}`)},
	}))
}

// withForm teaches the form in a prefix, where the server keeps it cached. Each form then costs only a few tokens.
func withForm(prefix journal.Prefix) journal.Prefix {
	var pairs [][2]string
	if err := json.Unmarshal(formExamples, &pairs); err != nil {
		panic(err) // the file is embedded
	}
	var turns []journal.Turn
	for _, pair := range pairs {
		turns = append(turns, journal.Turn{Role: roleUser, Text: pair[0] + "\n\n" + formCue}, journal.Turn{Role: roleAssistant, Text: pair[1]})
	}
	prefix.System += "\n\n" + strings.TrimSpace(formInstructions)
	prefix.Examples = append(prefix.Examples, turns...)
	return prefix
}

// FillForm asks what a request wants. It adds one turn to the conversation as Ask would send it, so the server keeps its cache.
// The reply is as the model wrote it. If that cannot be read, the form is the zero one.
func (m *Model) FillForm(ctx context.Context, q Question, request string) (journal.Form, journal.Reply, error) {
	mode := modes[q.Prefix.Mode]
	if mode == nil {
		return journal.Form{}, journal.Reply{}, fmt.Errorf("there is no calling mode %q", q.Prefix.Mode)
	}
	q.Conversation = append(slices.Clip(q.Conversation), journal.Event{Body: journal.Message{Text: formQuestion(q, request)}})
	r := mode.request(m.request(q.Prefix.Window), q)
	if r.schema, r.odds, r.maxTokens = formSchema(), true, cmp.Or(r.maxTokens, maxAside); r.think == "off" {
		r.maxTokens, r.temperature = min(r.maxTokens, formTokens), new(0.0)
	}
	r = r.sized(0)
	m.leaveOutUnseen(r.turns)
	returnDetails(r.turns, q.Conversation)

	var written []token
	tooLong := func(text, reasoning string) bool { return len(text)+len(reasoning) > maxAsideBytes }
	x := exchange{model: m, show: func(Draft) {}, aside: true, tokens: &written, babbling: func() func(string, string) bool { return tooLong }}
	raw, err := x.run(ctx, r)
	if err != nil {
		return journal.Form{}, journal.Reply{}, err
	}
	raw = readText(raw, nil, Question{}) // for think tags
	return readForm(raw.Text, written), journal.Reply{Text: raw.Text, Usage: raw.Usage}, nil
}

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
		if len(request) > mostQuoted {
			request = strings.ToValidUTF8(request[:mostQuoted/2]+"\n…\n"+request[len(request)-mostQuoted/2:], "")
		}
		parts = append(parts, request)
	}
	return strings.Join(append(parts, formCue), "\n\n")
}

// readForm takes the first object in a text, since a server may ignore the schema.
func readForm(text string, written []token) journal.Form {
	var said struct {
		Wants, Check looseText
		ChangeTests  json.RawMessage `json:"change_tests"`
	}
	_, object, _ := strings.Cut(text, "{")
	if json.NewDecoder(strings.NewReader("{"+object)).Decode(&said) != nil {
		return journal.Form{}
	}
	name := strings.ToLower(strings.TrimSpace(string(said.Wants)))
	form := journal.Form{Wants: wantsOf(name), Kind: name, ChangeTests: strings.Trim(string(said.ChangeTests), `"`) == "true"}
	if form.Wants == "" {
		return journal.Form{}
	}
	if form.Wants == journal.ChangeFiles {
		form.Check = strings.TrimSpace(string(said.Check))
	}
	form.Odds = oddsOf(form.Wants, written)
	form.Unsure = form.Odds > 0 && form.Odds < sureEnough
	return form
}
