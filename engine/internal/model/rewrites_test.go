package model_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

// message is a turn on the OpenAI wire, as a template sees it.
type message struct {
	Role, Name string
	Content    *string
	Reasoning  string                `json:"reasoning_content"`
	Answers    string                `json:"tool_call_id"`
	Calls      []struct{ ID string } `json:"tool_calls"`
}

// rule is one thing that a template refuses, with its words.
type rule struct {
	said   string
	breaks func(message) bool
}

// serveStrict returns a server that holds messages to the rules, and the history in each request that it has had.
func serveStrict(t *testing.T, status int, rules ...rule) (url string, requests *[][]message) {
	t.Helper()
	requests = new([][]message)
	return serveChat(t, fakemodel.Start(t, fakemodel.OpenAI), func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Messages []message }
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			t.Error(err)
		}
		*requests = append(*requests, body.Messages)
		for _, rule := range rules {
			if slices.ContainsFunc(body.Messages, rule.breaks) {
				http.Error(w, `{"error":{"message":`+jsonString(rule.said)+`}}`, status)
				return
			}
		}
		fmt.Fprint(w, sse(deltaEvent(`{"content":"Hi"}`)))
	}), requests
}

func idsLike(pattern string) func(message) bool {
	return func(m message) bool { return m.Role == "tool" && !regexp.MustCompile(pattern).MatchString(m.Answers) }
}

func hasRole(role string) func(message) bool { return func(m message) bool { return m.Role == role } }

var (
	noSystem = rule{"System role not supported", hasRole("system")}
	oneCall  = rule{"This model only supports single tool-calls at once!", func(m message) bool { return len(m.Calls) > 1 }}
	named    = rule{"messages.3.name: Field required", func(m message) bool { return m.Role == "tool" && m.Name != "write" }}
	reasoned = rule{"The reasoning_content in the thinking mode must be passed back to the API", func(m message) bool { return m.Calls != nil && m.Reasoning == "" }}
	filled   = rule{"messages: text content blocks must be non-empty", func(m message) bool { return m.Content == nil || *m.Content == "" }}
	prefixed = rule{"Invalid 'tool_call_id': expected an ID that begins with 'call_'", idsLike(`^call_\w{24}$`)}
)

// twoRounds is a conversation with all that a template may object to.
func twoRounds() []journal.Event {
	call := func(id string) journal.Call { return journal.Call{ID: id, Name: "write", Arguments: "{}"} }
	a, b, c := call("aaaaaaaaa"), call("bbbbbbbbb"), call("short")
	return []journal.Event{
		hello[0],
		{Body: journal.Reply{Text: "Two.", Reasoning: "Hm.", Calls: []journal.Call{a, b}}}, result(a, "First."), result(b, ""),
		{Body: journal.Reply{Calls: []journal.Call{c}}}, result(c, "Third."),
	}
}

// wantWhole checks that reshaping has lost nothing, and has left each call with its result.
func wantWhole(t *testing.T, messages []message) {
	t.Helper()
	var text strings.Builder
	var called, answered []string
	for _, m := range messages {
		if m.Content != nil {
			text.WriteString(*m.Content)
		}
		for _, call := range m.Calls {
			called = append(called, call.ID)
		}
		if m.Role == "tool" {
			answered = append(answered, m.Answers)
		}
	}
	wantWords(t, text.String(), "Be brief.", "Hello.", "First.", "Third.")
	if !slices.Equal(called, answered) || len(slices.Compact(called)) != 3 {
		t.Errorf("the calls are %v, and the results %v", called, answered)
	}
}

func TestAStrictTemplateIsMetAndRemembered(t *testing.T) {
	for _, rules := range [][]rule{
		{noSystem}, {oneCall}, {named}, {reasoned}, {filled}, {prefixed},
		{{"Jinja Exception: Conversation roles must alternate user/assistant", hasRole("system")}},
		{{"content must be null or non-empty", func(m message) bool { return m.Calls != nil && m.Content != nil && *m.Content != "Two." }}},
		{{"Assistant message must have either content or tool_calls, but not both", func(m message) bool { return m.Calls != nil && *m.Content != "" }}},
		{{"property 'reasoning_content' is unsupported", func(m message) bool { return m.Reasoning != "" }}},
		{{"tool call id is not functions.NAME:N", idsLike(`^functions\.write:\d$`)}},
		{{"Tool call id must be a-z, A-Z, 0-9, with a length of 9.", idsLike(`^[a-z0-9]{9}$`)}},
		{prefixed, filled, reasoned, named, oneCall, noSystem},
	} {
		for _, status := range []int{400, 500} {
			t.Run(fmt.Sprint(status, " ", len(rules), " ", rules[0].said), func(t *testing.T) {
				url, requests := serveStrict(t, status, rules...)
				notes, conversation := notebook{}, twoRounds()
				ask(t, loadWith(t, model.Config{BaseURL: url}, notes), conversation...)
				learning := len(*requests)
				ask(t, loadWith(t, model.Config{BaseURL: url}, notes), conversation...)
				if len(*requests) != learning+1 || learning == 1 {
					t.Fatalf("it took %d requests, and then %d", learning, len(*requests)-learning)
				}
				wantWhole(t, (*requests)[learning])
				var note struct{ Lessons []string }
				for _, value := range notes {
					if err := json.Unmarshal([]byte(value), &note); err != nil || len(note.Lessons) != len(rules) {
						t.Errorf("it noted %s", value)
					}
				}
			})
		}
	}
}

func TestATemplateWithNoPlaceForResults(t *testing.T) {
	for _, said := range []string{"Jinja Exception: Conversation roles must alternate user/assistant", "Unexpected role 'tool'", "Only user and assistant roles are supported!"} {
		url, _ := serveStrict(t, 500, rule{said, hasRole("tool")})
		notes := notebook{}
		if err := askInVain(t, loadWith(t, model.Config{BaseURL: url, ToolCalls: "native"}, notes), twoRounds()...); isAdapted(err) {
			t.Errorf("the user's own mode was changed: %v", err)
		}
		m := loadWith(t, model.Config{BaseURL: url}, notes)
		wantAdapted(t, askInVain(t, m, twoRounds()...), "described in the prompt")
		if len(notes) > 0 {
			t.Errorf("before anything had worked, it noted %v", notes)
		}
		ask(t, m, twoRounds()...)
		if got := prefix(loadWith(t, model.Config{BaseURL: url}, notes)).Mode; got != "prompt" || strings.Contains(fmt.Sprint(notes), "system") {
			t.Errorf("the next run is in %s mode, with %v", got, notes)
		}
	}
}

func TestATemplateRefusalThatNothingMends(t *testing.T) {
	const trace = "\n------------\nWhile executing CallExpression at line 18:\n...{{ raise_exception('No') }}\n   ^\nError: Jinja Exception: Not on a Tuesday\n"
	url, requests := serveStrict(t, 500, rule{trace, hasRole("user")})
	err := askInVain(t, load(t, model.Config{BaseURL: url, Retries: 3}), twoRounds()...)
	if wantWords(t, err, "Error: Error: Jinja Exception: Not on a Tuesday. The model's template"); model.Transient(err) || len(*requests) != 1 {
		t.Errorf("after %d requests: %v", len(*requests), err)
	}
}

func TestAPassingFaultTeachesNothing(t *testing.T) {
	for status, body := range map[int]string{
		500: `{"error":{"name":"Oops","message":"Unknown error","param":null}}`,
		502: `{"error":{"message":"The provider returned empty content"}}`,
		504: `{"error":{"message":"The system message queue must be full"}}`,
		599: `{"error":{"message":"Temporary failure in name resolution"}}`,
	} {
		fake, notes := fakemodel.Start(t, fakemodel.OpenAI), notebook{}
		fake.Script(fakemodel.Step{Status: status, Raw: body})
		conversation := twoRounds()[:4]
		ask(t, loadWith(t, model.Config{BaseURL: fake.URL, Retries: 1}, notes), conversation...)
		if first := string(fake.Requests()[0].Body); first != lastBody(fake) || len(notes) > 0 {
			t.Errorf("after %s it noted %v, and sent %s", body, notes, lastBody(fake))
		}
	}
}

func TestReasoningDetailsGoBack(t *testing.T) {
	const sealed = `{"data":"AAAA","id":"x","n":9007199254740993,"type":"reasoning.encrypted"}`
	details := func(list string) string { return deltaEvent(`{"reasoning_details":` + list + `}`) }
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	fake.Script(fakemodel.Step{Raw: sse(
		details(`[{"type":"reasoning.text","index":0,"text":"One, ","signature":null}]`), details(`"odd"`), details(`[null]`),
		details(`[{"type":"reasoning.text","index":0,"text":"two."},{"type":"reasoning.text","index":0,"signature":"S"}]`),
		details(`[`+sealed+`,`+sealed+`]`),
		deltaEvent(`{"tool_calls":[{"function":{"name":"write","arguments":"{}"}}]}`),
	)})
	m := load(t, model.Config{BaseURL: fake.URL})
	reply := ask(t, m)
	ask(t, m, hello[0], journal.Event{Body: reply}, result(reply.Calls[0], "Done."))
	wantWords(t, lastBody(fake), `"reasoning_details":[{"index":0,"signature":"S","text":"One, two.","type":"reasoning.text"},`+sealed+`,`+sealed+`]`)
}
