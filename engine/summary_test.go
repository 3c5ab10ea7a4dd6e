package engine_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

// setting is what a server puts in the prompt, or loads the model by, beside the messages.
func setting(request fakemodel.Request) string {
	var body struct {
		Model, Tools, Think json.RawMessage
		Template            json.RawMessage `json:"chat_template_kwargs"`
		KeepAlive           json.RawMessage `json:"keep_alive"`
		Options             struct {
			Window json.RawMessage `json:"num_ctx"`
		}
	}
	_ = json.Unmarshal(request.Body, &body)
	return fmt.Sprintf("%s", body)
}

// extends fails unless a request begins with some messages. The last may have grown, as user turns are joined.
func (r *rig) extends(request fakemodel.Request, start []fakemodel.Message) {
	r.Helper()
	n := len(start) - 1
	if len(request.Messages) <= n || !reflect.DeepEqual(request.Messages[:n], start[:n]) || !strings.HasPrefix(request.Messages[n].Content, start[n].Content) {
		r.Fatalf("this request:\n%+v\ndoes not begin with:\n%+v", request.Messages, start)
	}
}

// readsAndSummarises scripts a long task, with each call as written gives it.
func (r *rig) readsAndSummarises(rounds int, written func(fakemodel.Step) fakemodel.Step, summary fakemodel.Step) {
	for i := range rounds {
		r.put(fmt.Sprint(i, ".txt"), strings.Repeat(fmt.Sprintf("entry %d has a value worth noting\n", i), 50))
	}
	round := 0
	r.server.Each(func(request fakemodel.Request) fakemodel.Step {
		switch {
		case request.IsSummary:
			return summary
		case round == rounds:
			return fakemodel.Say("All finished.")
		default:
			round++
			return written(read(fmt.Sprint(round-1, ".txt")))
		}
	})
}

func TestASummaryIsOneMoreTurnOfTheLastRequest(t *testing.T) {
	inEveryMode(t, func(r *rig, written func(fakemodel.Step) fakemodel.Step) {
		r.readsAndSummarises(30, written, fakemodel.Step{Text: `{"notes": ["Each entry has a value.", "Worth noting: entry 3.", "It was cu`, CutOff: true})
		r.run(longGoal, journal.Completed)
		requests, summaries, latest := r.server.Requests(), 0, 0
		for i, request := range requests {
			if !request.IsSummary {
				continue
			}
			r.extends(request, requests[i-1].Messages)
			equal(r, setting(request), setting(requests[i-1]))
			if added := sizeOf(request) - sizeOf(requests[i-1]); added > 130 {
				r.Errorf("the server had %d tokens to read", added)
			}
			if i-latest < 5 {
				r.Errorf("request %d compacts again after request %d", i, latest)
			}
			summaries, latest = summaries+1, i
		}
		equal(r, summaries > 1, true)
		r.contains(r.lastRequest().Text(), "- Each entry has a value.\n- Worth noting: entry 3.\nFiles read")
	}, windowOf(8192))
}

func TestACallInPlaceOfASummaryIsNeitherRunNorKept(t *testing.T) {
	inEveryMode(t, func(r *rig, written func(fakemodel.Step) fakemodel.Step) {
		r.readsAndSummarises(15, written, written(write("entry.txt", "entry has a value worth noting")))
		r.run(longGoal, journal.Completed)
		equal(r, r.file("entry.txt")+last[journal.Compacted](r).Summary, "")
	}, windowOf(8192))
}

func TestASmallModelsSummaryIsShortAndLeavesLittleToReadAgain(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, inMode("guided"), windowOf(32768))
	r.readsAndSummarises(60, asJSON, fakemodel.Say("Each entry has a value."))
	r.run(longGoal, journal.Completed)
	requests := r.server.Requests()
	i := slices.IndexFunc(requests, func(request fakemodel.Request) bool { return request.IsSummary })
	r.contains(string(requests[i].Body), `"max_tokens":200,`)
	if again := sizeOf(requests[i+1]) - sizeOf(requests[0]); again > 4000 {
		t.Errorf("%d tokens are read again", again)
	}
}

func TestASummaryIsAskedApartOfTheSmallModel(t *testing.T) {
	server := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithModels("m", "tiny"))
	r := newRig(t, fakemodel.OpenAI, windowOf(8192), func(c *engine.Config) { c.Small, c.Model.BaseURL = "tiny", server.URL })
	r.server = server
	r.reading(8, nil)
	r.run(longGoal, journal.Completed)
	r.must(r.session.Compact(t.Context()))
	equal(r, r.lastRequest().Model, "tiny")
	equal(r, len(r.lastRequest().Messages), 2)
}

func TestASummaryIsAskedApartIfTheConversationNoLongerFits(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, windowOf(8192))
	r.reading(15, func(request fakemodel.Request) *fakemodel.Step {
		if request.IsSummary && request.Tools != nil {
			return &fakemodel.Step{Status: 400, Error: "the input length exceeds the context length"}
		}
		return nil
	})
	r.run(longGoal, journal.Completed)
	r.contains(r.lastRequest().Text(), "Each entry has a value.")
}
