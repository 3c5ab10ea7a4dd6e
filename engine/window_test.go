package engine_test

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

const longGoal = "Read every numbered file. Rule: leave the vault alone."

func windowOf(tokens int) func(*engine.Config) {
	return func(c *engine.Config) {
		c.Model.Context = tokens
		c.Budget = journal.Budget{Rounds: 5000, Tokens: 1e9, Calls: 5000, Time: c.Budget.Time}
	}
}

// reading scripts a task that reads a new file in each round. fault may answer a request in its place.
func (r *rig) reading(rounds int, fault func(fakemodel.Request) *fakemodel.Step) {
	for i := range rounds {
		r.put(fmt.Sprint(i, ".txt"), strings.Repeat(fmt.Sprintf("entry %d has a value worth noting\n", i), 50))
	}
	var round atomic.Int64
	r.server.Each(func(request fakemodel.Request) fakemodel.Step {
		if fault != nil && fault(request) != nil {
			return *fault(request)
		}
		if request.IsSummary {
			return fakemodel.Say("Each entry has a value.")
		}
		if n := int(round.Add(1)); n <= rounds {
			return read(fmt.Sprint(n-1, ".txt"))
		}
		return fakemodel.Say("All finished.")
	})
}

func sizeOf(request fakemodel.Request) int { return len(request.Text()) / 4 }

func TestFiveHundredRoundsInAWindowOf8k(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, windowOf(8192))
	r.reading(500, nil)
	r.run(longGoal, journal.Completed)
	var last fakemodel.Request
	rewrites := 0
	for _, request := range r.server.Requests() {
		if r.contains(request.Text(), longGoal); len(request.Body)/4 > 8192 {
			t.Fatalf("a request of %d bytes", len(request.Body))
		}
		if request.IsSummary {
			continue
		}
		if n := len(last.Messages); n > 0 && (n > len(request.Messages) || !reflect.DeepEqual(request.Messages[:n], last.Messages)) {
			rewrites++
		}
		last = request
	}
	equal(r, rewrites, len(all[journal.Compacted](r)))
	if rewrites == 0 || rewrites > 100 {
		t.Errorf("compacted %d times", rewrites)
	}
	r.contains(last.Text(), "Each entry has a value.", "entry 499")
	equal(r, len(all[journal.Result](r.elsewhere())), 500)
	equal(r, fmt.Sprint(r.elsewhere().session.WindowUse()), fmt.Sprint(r.session.WindowUse()))
}

func TestAnOverflowInAnyWordsLowersTheWindow(t *testing.T) {
	refusal := func(status int, words string) fakemodel.Step { return fakemodel.Step{Status: status, Error: words} }
	for name, tc := range map[string]struct {
		step   fakemodel.Step
		window int // 0 if it is not named
	}{
		"llama.cpp": {refusal(400, "request (6100 tokens) exceeds the available context size (6000 tokens)"), 6000},
		"vLLM":      {refusal(400, "This model's maximum context length is 6,000 tokens. However, you requested 6100 tokens."), 6000},
		"LM Studio": {refusal(400, "The model is loaded with context length of only 6000 tokens, which is not enough."), 6000},
		"a gateway": {refusal(400, "prompt is too long: 6100 tokens > 6000 maximum"), 6000},
		"SGLang":    {refusal(400, "The input (6100 tokens) is longer than the model's context length (6000 tokens)."), 6000},
		"Chinese":   {refusal(400, "输入长度超过了模型的上限"), 0},
		"in bytes":  {refusal(http.StatusRequestEntityTooLarge, "body too large, limit 1048576 bytes"), 0},
		"untrue":    {refusal(400, "This model's maximum context length is 100000 tokens."), 0},
		"Ollama":    {refusal(500, "the input length exceeds the context length"), 0},
		"in a 200":  {fakemodel.Step{Error: "Context size has been exceeded."}, 0},
		"a proxy":   {refusal(http.StatusRequestEntityTooLarge, "no"), 0},
		"a cut":     {fakemodel.Step{Text: "I will now", CutOff: true}, 0},
		"silence":   {fakemodel.Step{Raw: "\n"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, windowOf(100_000))
			r.reading(25, func(request fakemodel.Request) *fakemodel.Step {
				if sizeOf(request) > 5000 {
					return &tc.step
				}
				return nil
			})
			r.run(longGoal, journal.Completed)
			if got := r.latest.Task.Window; got > 8000 || got < 4000 || tc.window != 0 && got != tc.window {
				t.Errorf("the window is %d", got)
			}
			equal(r, len(all[journal.Reply](r)), 26)
		})
	}
}

func TestOllamaKeepsItsLoadedWindowAfterAnOverflow(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, windowOf(16384))
	r.reading(20, func(request fakemodel.Request) *fakemodel.Step {
		if sizeOf(request) > 5000 {
			return &fakemodel.Step{Status: 400, Error: "the input length exceeds the context length"}
		}
		return nil
	})
	r.run(longGoal, journal.Completed)
	for _, request := range r.server.Requests() {
		r.contains(string(request.Body), `"num_ctx":16384`)
	}
}

func TestTheLimitOnRepliesIsLoweredFirst(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Model.MaxOutputTokens = 8000 })
	r.server.Script(fakemodel.Step{Status: 400, Error: "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens (1000 in the messages, 8000 in the completion)."})
	r.run("Hello.", journal.Completed)
	r.contains(string(r.lastRequest().Body), `"max_tokens":2048`)
}

func TestFailingSummariesAreGivenUp(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, windowOf(4096))
	r.reading(30, func(request fakemodel.Request) *fakemodel.Step {
		if request.IsSummary {
			return &fakemodel.Step{Status: 400, Error: "no"}
		}
		return nil
	})
	r.run(longGoal, journal.Completed)
	equal(r, len(all[journal.Notice](r)), 2)
	r.contains(r.lastRequest().Text(), longGoal, "Files read: ")
}

func TestAMessageTooLargeIsRefusedWithBothSizes(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, windowOf(4096))
	err := r.session.Send(strings.Repeat("窗", 5000))
	if !errors.Is(err, engine.ErrTooLong) {
		t.Fatal(err)
	}
	r.contains(err.Error(), "5005", "4096")
	equal(r, len(r.server.Requests()), 0)
	r.run(strings.Repeat("窗", 2000), journal.Completed)
	r.run(strings.Repeat("口", 2000), journal.Completed)
}

func TestWhatCannotBeMadeToFitFailsWithTheCause(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.server.Each(func(fakemodel.Request) fakemodel.Step {
		return fakemodel.Step{Status: 400, Error: "request (900 tokens) exceeds the available context size (512 tokens)"}
	})
	r.run("Hello.", journal.Failed)
	r.contains(last[journal.Moved](r).Detail, "512", "model.context")
}

func TestOneRoundsResultsFitTogether(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, windowOf(8192))
	var reads []fakemodel.Step
	for i := range 10 {
		r.put(fmt.Sprint(i), strings.Repeat("a line of text\n", 1000))
		reads = append(reads, read(fmt.Sprint(i)))
	}
	r.server.Script(together(reads...))
	r.run("Read them.", journal.Completed)
	news := r.lastRequest().News()
	if equal(r, strings.Count(news, "use offset"), 10); len(news) > 8192 {
		t.Errorf("the results take %d bytes", len(news))
	}
}

func TestAHugeCallStaysWithItsResult(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, windowOf(4096))
	var content strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&content, "line \"%d\"\n", i*7919)
	}
	r.server.Script(write("big.txt", content.String()))
	r.run("Write big.txt.", journal.Completed)
	equal(r, r.file("big.txt"), content.String())
	r.contains(r.lastRequest().Text(), last[journal.Result](r).Output)
	if r.contains(string(r.lastRequest().Body), "big.txt", "Shortened"); len(r.lastRequest().Body) > 4*4096 {
		t.Errorf("a request of %d bytes", len(r.lastRequest().Body))
	}
}

func TestTheLastRoundIsOnDiskWhileTheSummaryIsWritten(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, windowOf(4096))
	asked, hold := make(chan struct{}), hanging("")
	tell := sync.OnceFunc(func() { close(asked) })
	r.reading(30, func(request fakemodel.Request) *fakemodel.Step {
		if !request.IsSummary {
			return nil
		}
		tell()
		return &hold
	})
	r.send(longGoal)
	<-asked
	equal(r, len(all[journal.Result](r.elsewhere())), len(r.server.Requests())-1)
}

func TestAPreferenceOutlastsTheTaskThatRecalledIt(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, windowOf(4096), withMemory)
	r.prefers("Always answer in French")
	r.run(strings.Repeat("Once upon a time. ", 150), journal.Completed)
	r.reading(15, nil)
	r.run(longGoal, journal.Completed)
	for _, request := range r.server.Requests() {
		if !request.IsSummary {
			equal(r, strings.Count(request.Text(), "French"), 1)
		}
	}
	equal(r, len(all[journal.Hint](r)), 2)
}

func TestCompactingByHand(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	for range 2 {
		r.contains(fmt.Sprint(r.session.Compact(t.Context())), "nothing to compact")
		r.run("Hello.", journal.Completed)
	}
	r.reading(20, nil)
	r.run(longGoal, journal.Completed)
	before := sizeOf(r.lastRequest())
	r.must(r.session.Compact(t.Context()))
	later := r.elsewhere()
	later.run("And now?", journal.Completed)
	if after := sizeOf(r.lastRequest()); after > before*2/3 {
		t.Errorf("from %d tokens to %d", before, after)
	}
}
