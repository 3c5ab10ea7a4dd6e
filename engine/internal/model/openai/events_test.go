package openai

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
)

func eventsIn(body io.Reader) (events []string, err error) {
	err = readEvents(body, func(event []byte) error {
		events = append(events, string(event))
		return nil
	})
	return events, err
}

func TestEventFramings(t *testing.T) {
	const one, two = `{"choices":"你"}`, `{"choices":2}`
	for name, body := range map[string]string{
		"LF":                   "data: %s\n\ndata: %s\n\n",
		"CRLF":                 "data: %s\r\n\r\ndata: %s\r\n\r\n",
		"CR":                   "data: %s\r\rdata: %s\r\r",
		"a BOM":                "\uFEFFdata: %s\n\ndata: %s\n\n",
		"no spaces or end":     "data:%s\n\ndata:%s",
		"no empty lines":       "data: %s\ndata: %s\n",
		"comments and fields":  "\n\n: ping\n\nretry: 5\nid: 1\nevent: message\ndata: %s\n\n:\n\ndata:\n\ndata: %s\n\n",
		"lines of JSON":        "%s\n%s\n",
		"JSON after a BOM":     "\uFEFF \r\n%s%s",
		"JSON among the lines": "data: %s\n\n%s\n",
	} {
		got, err := eventsIn(iotest.OneByteReader(strings.NewReader(fmt.Sprintf(body, one, two))))
		if err != nil || !slices.Equal(got, []string{one, two}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestAnEventOfSeveralLines(t *testing.T) {
	got, err := eventsIn(strings.NewReader("data: {\r\ndata: \"a\":\r\n: ping\r\ndata: 1\r\ndata: }\r\n\r\n"))
	if want := []string{"{\n\"a\":\n1\n}"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// However the network splits a body, the events are the same.
func FuzzEvents(f *testing.F) {
	for _, seed := range []string{"data: {}\r\n\r\n: a\rdata: [DONE]", "\uFEFF{\"choices\":[]}", "event: error\ndata: no\n\n", "<html>", "data: {\ndata: }\n\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		whole, wholeErr := eventsIn(strings.NewReader(body))
		split, splitErr := eventsIn(iotest.OneByteReader(strings.NewReader(body)))
		if !slices.Equal(whole, split) || fmt.Sprint(wholeErr) != fmt.Sprint(splitErr) {
			t.Errorf("whole: %q, %v; split: %q, %v", whole, wholeErr, split, splitErr)
		}
	})
}

// FuzzOpenAIStream reads a whole body as a reply, and checks that what comes of it can be journalled.
func FuzzOpenAIStream(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","text":"a"},{"type":"reasoning.text","text":7}]}}]}`)
	f.Add(`data: {"choices":[{"delta":{"tool_calls":[{"function":{"name":"f","arguments":"{\"a"}}]},"finish_reason":"tool_calls"}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		_, watchdog := transport.Watch(t.Context(), transport.Timeouts{FirstToken: time.Hour, Idle: time.Hour, Closing: time.Hour})
		defer watchdog.Close()
		out := &wire.Stream{Show: func(wire.Draft) {}, Progress: func(wire.Draft) {}, Watchdog: watchdog}
		_ = readEvents(strings.NewReader(body), func(event []byte) error { return takeEvent(event, out) })
		reply := out.Reply(wire.Request{})
		if _, err := json.Marshal(reply); err != nil {
			t.Error(err)
		}
		if how := out.FalseFinish(func(string) bool { return false }); how != "" && reply.CutOff {
			t.Errorf("a reply that ran out of room also %s", how)
		}
	})
}
