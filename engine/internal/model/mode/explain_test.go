package mode

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agent/reins/store/journal"
)

func TestAToolKeepsAReasonOfItsOwn(t *testing.T) {
	tools := Explained([]journal.Tool{
		{Name: "close", Schema: json.RawMessage(`{"type":"object","properties":{"reason":{"type":"string"}}}`)},
		{Name: "ping", Schema: json.RawMessage(`{"type":"object"}`)},
	})
	raw := journal.Reply{Calls: []journal.Call{{Name: "close", Arguments: `{"reason":"stale"}`}, {Name: "ping", Arguments: `{"reason":"to see"}`}}}
	raw.Calls = append(raw.Calls, journal.Call{Name: "not_loaded", Arguments: `{"reason":"to try"}`})
	calls := native{}.Reply(raw, Question{Prefix: journal.Prefix{Tools: tools}}).Calls
	if calls[0] != (journal.Call{Name: "close", Arguments: `{"reason":"stale"}`}) || calls[1] != (journal.Call{Name: "ping", Arguments: "{}", Reason: "to see"}) ||
		calls[2].Arguments != "{}" {
		t.Errorf("got %+v", calls)
	}
}

func TestTakingAReasonLeavesEveryOtherArgument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		own := rapid.MapOf(rapid.String().Filter(func(name string) bool { return name != reasonName }), rapid.String()).Draw(t, "arguments")
		encoded, _ := json.Marshal(own)
		rest, reason := takeReason(WithReason(string(encoded), "a \"b\" <c>"))
		var got map[string]string
		if err := json.Unmarshal([]byte(rest), &got); err != nil || !maps.Equal(got, own) || reason != "a \"b\" <c>" {
			t.Fatalf("got %s and %q: %v", rest, reason, err)
		}
	})
}

func TestTheStopLineAsModelsWriteIt(t *testing.T) {
	for text, want := range map[string]string{
		"Done.\r\n\r\n**Stopping because:** tests pass.\r\n": "Done.|tests pass.",
		"Done. stopping because: it works":                   "Done.|it works",
		"Done.\n*Stopping because: it works*":                "Done.|it works",
		"It is Bergen Stopping because: it was found":        "It is Bergen|it was found",
		"It keeps stopping because: the disk is full.":       "It keeps stopping because: the disk is full.|",
		`{"log": "Stopping because: full"}`:                  `{"log": "Stopping because: full"}|`,
		"Stopping because: there is nothing to do":           "Stopping because: there is nothing to do|",
		"It logs\nStopping because: full\nand exits.":        "It logs\nStopping because: full\nand exits.|",
	} {
		if reply := takeStopLine(journal.Reply{Text: text}); reply.Text+"|"+reply.Reason != want {
			t.Errorf("%q gives %q and %q", text, reply.Text, reply.Reason)
		}
	}
}

func FuzzReasons(f *testing.F) {
	f.Add(`{"reason": "a", "path": "b", "reason": null}`)
	f.Add("Done.\nStopping because: é")
	f.Fuzz(func(t *testing.T, text string) {
		rest, reason := takeReason(text)
		if again, _ := takeReason(rest); again != rest || json.Valid([]byte(rest)) != json.Valid([]byte(text)) || strings.Contains(reason, "\n") {
			t.Errorf("%q gives %q and %q", text, rest, reason)
		}
		if answer, _, _ := cutStopLine(text); !strings.HasPrefix(text, answer) {
			t.Errorf("%q gives the answer %q", text, answer)
		}
	})
}
