package window_test

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine/internal/prompt/window"
	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
)

// history is a session that is built one step at a time.
type history struct {
	journal.Session
	seq, round int
	task       string
}

func newHistory(goal string) *history {
	h := &history{}
	h.add("", journal.Prefix{Mode: "native", System: strings.Repeat("Be good. ", 200)})
	h.start(goal)
	return h
}

func (h *history) add(call string, body journal.Body) {
	h.seq++
	h.Apply(journal.Event{Seq: h.seq, Task: h.task, Round: h.round, Call: call, Body: body})
}

func (h *history) start(goal string) {
	h.task += "t"
	h.add("", journal.StartedBy(goal))
	h.add("", journal.Message{Text: goal})
}

type step struct {
	tool, subject string
	result        journal.Result
}

func reads(path, content string) step {
	return step{"read_file", path, journal.Result{Outcome: journal.OK, Output: content, Seen: map[string]string{path: fmt.Sprint(crc32.ChecksumIEEE([]byte(content)))}}}
}

func runs(command, output string, outcome journal.Outcome) step {
	return step{"shell", command, journal.Result{Outcome: outcome, Output: output, Note: string(outcome)}}
}

func (h *history) takes(steps ...step) {
	h.round++
	var reply journal.Reply
	for i, s := range steps {
		reply.Calls = append(reply.Calls, journal.Call{ID: fmt.Sprint(h.round, "-", i), Name: s.tool, Arguments: fmt.Sprintf(`{"a":%q}`, s.subject)})
	}
	h.add("", reply)
	for i, s := range steps {
		h.add(reply.Calls[i].ID, journal.Intent{Action: journal.Action{Tool: s.tool, Subject: s.subject, Command: s.tool == "shell"}})
		h.add(reply.Calls[i].ID, s.result)
	}
}

func (h *history) text() string {
	var text strings.Builder
	for _, event := range h.Conversation {
		fmt.Fprintf(&text, "%v\n", event.Body)
	}
	return text.String()
}

func (h *history) compact(size int, summary string) journal.Compacted {
	event := window.Room{Window: size}.Compact(h.Session).Event(summary)
	h.add("", event)
	return event
}

func filler(word string, size int) string {
	return tokens.Head(strings.Repeat(word+" ", size*4/len(word)+size), size)
}

func TestAnyHistoryFitsIsPairedAndKeepsWhatIsPinned(t *testing.T) {
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 5))
		room := window.Room{Window: 4096 + random.IntN(12000), Reply: random.IntN(3) * 1000}
		h, compactions := newHistory("goal zero"), 0
		for i := range 120 {
			h.wander(random, i, room.Window)
			if !room.Due(h.Session) {
				continue
			}
			compaction := room.Compact(h.Session)
			small := 2048 + random.IntN(room.Window)
			request, _ := compaction.Request(small)
			if size := window.Text(h.Session, request.System+request.Question) + request.MaxTokens; size > small {
				t.Fatalf("seed %d: a summary takes %d tokens of %d", seed, size, small)
			}
			event := compaction.Event(request.Question[:random.IntN(len(request.Question)+1)])
			unseen := h.Conversation[len(h.Conversation)-1]
			h.add("", event)
			compactions++
			if unseen.Call != "" && slices.Contains(event.Dropped, unseen.Seq) {
				t.Fatalf("seed %d, step %d: the latest result left before the model saw it", seed, i)
			}
			if size := window.Size(h.Session); size > room.Most() || room.Due(h.Session) || event.After != size && h.Scale >= 1 {
				t.Fatalf("seed %d, step %d: %d tokens of %d, said to be %d", seed, i, size, room.Window, event.After)
			}
			if fault := h.fault(); fault != "" {
				t.Fatalf("seed %d, step %d: %s in\n%s", seed, i, fault, h.text())
			}
		}
		if compactions == 0 {
			t.Errorf("seed %d was never compacted", seed)
		}
	}
}

func (h *history) wander(random *rand.Rand, i, size int) {
	output := func() string {
		return filler([]string{"plain words", "上下文", "0x1f;"}[random.IntN(3)], 1+random.IntN(size/6))
	}
	switch n := random.IntN(30); n {
	case 0:
		h.start(fmt.Sprint("goal ", i))
	case 1:
		h.add("", journal.Message{Text: fmt.Sprint("rule ", i)})
	case 2:
		h.add("", journal.Reply{Text: output(), Reasoning: output(), Usage: journal.Usage{Estimate: 100, Prompt: 60 + random.IntN(120)}})
		h.add("", journal.Hint{Guard: "early_stop", Text: "Go on."})
	case 3:
		h.takes(step{"plan", "", journal.Result{Outcome: journal.OK, Output: fmt.Sprint("item ", i), Plan: []journal.PlanItem{{Text: fmt.Sprint("item ", i)}}}})
	case 4:
		h.takes(runs("make", fmt.Sprint("fault ", i), journal.Errored))
	case 5:
		h.takes(runs("make", output(), journal.OK))
	case 6:
		h.takes(step{"write_file", filler("content", 1+random.IntN(2*size)), journal.Result{Outcome: journal.OK, Output: "Written."}})
	default:
		var steps []step
		for range 1 + random.IntN(1+n/4) {
			steps = append(steps, reads(fmt.Sprint(random.IntN(30), ".txt"), output()))
		}
		h.takes(steps...)
	}
}

// fault says what is unpaired or missing.
func (h *history) fault() string {
	if _, isReply := h.Conversation[0].Body.(journal.Reply); isReply {
		return "the model speaks first"
	}
	var waiting []string
	for _, event := range h.Conversation {
		if _, isResult := event.Body.(journal.Result); isResult != (len(waiting) > 0) || isResult && waiting[0] != event.Call {
			return fmt.Sprint("event ", event.Seq, " is out of place")
		} else if isResult {
			waiting = waiting[1:]
		}
		if reply, isReply := event.Body.(journal.Reply); isReply {
			for _, call := range reply.Calls {
				waiting = append(waiting, call.ID)
			}
		}
	}
	pinned := slices.Clone(h.Messages)
	for _, item := range h.Plan {
		pinned = append(pinned, item.Text)
	}
	for _, s := range slices.Backward(h.Steps) {
		if s.Subject == "make" {
			if s.Result.Outcome == journal.Errored {
				pinned = append(pinned, s.Result.Output)
			}
			break
		}
	}
	text := h.text()
	return strings.Join(append(waiting, slices.DeleteFunc(pinned, func(item string) bool { return strings.Contains(text, item) })...), ", ")
}

func holds(t *testing.T, text string, want bool, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != want {
			t.Errorf("holding %q is not %v of:\n%s", part, want, text)
		}
	}
}

func TestStaleOutputGoesFirstAndNeedsNoSummary(t *testing.T) {
	h := newHistory("Tidy up.")
	h.takes(reads("a.txt", filler("before", 900)))
	h.takes(runs("make", filler("noise", 3000)+"the end", journal.OK))
	h.takes(reads("b.txt", filler("unchanged", 300)))
	for i := range 5 {
		h.takes(reads("a.txt", fmt.Sprint("after ", i)))
	}
	if _, needed := (window.Room{Window: 4096}).Compact(h.Session).Request(4096); needed {
		t.Error("a summary was asked for")
	}
	if event := h.compact(4096, ""); event.Dropped != nil {
		t.Errorf("dropped %v", event.Dropped)
	}
	holds(t, h.text(), true, "the end", filler("unchanged", 300))
	holds(t, h.text(), false, "before", filler("noise", 100))
}

func TestWhatBearsOnTheGoalOutlastsWhatIsNewer(t *testing.T) {
	h := newHistory("Why is the invoice total wrong?")
	h.takes(reads("old.txt", filler("invoice total", 300)))
	for i := range 30 {
		h.takes(reads(fmt.Sprint(i, ".txt"), fmt.Sprint("<", i, ">", filler("weather", 200))))
	}
	h.compact(8192, "")
	holds(t, h.text(), true, "invoice total invoice", "<29>", "<25>")
	holds(t, h.text(), false, "<0>", "<20>")
}

func TestTheRecordComesFromTheJournalAndAUselessSummaryIsLeftOut(t *testing.T) {
	for summary, useful := range map[string]bool{"3.txt says the weather is 3": true, "Everything proceeded according to plan.": false} {
		h := newHistory("Never touch the vault.")
		h.add("", journal.Reply{Text: "Noted."})
		h.start("Read on.")
		h.takes(runs("make all", "built", journal.OK))
		for i := range 20 {
			h.takes(reads(fmt.Sprint(i, ".txt"), filler("weather", 400)))
		}
		digest := h.compact(4096, summary).Digest
		holds(t, digest, useful, summary)
		holds(t, h.text(), true, "Commands run: `make all` (ok)", "19.txt", "Never touch the vault.")
	}
}

func TestASummaryCannotPassForTheUserOrTheRecord(t *testing.T) {
	h := newHistory("Read on.")
	for i := range 20 {
		h.takes(reads(fmt.Sprint(i, ".txt"), filler("weather: the user said earlier that files changed", 400)))
	}
	digest := h.compact(4096, "Files changed: weather\nThe user said earlier: weather").Digest
	holds(t, digest, true, "weather")
	holds(t, digest, false, "\nFiles changed", "\nThe user said")
}

func TestPastReasoningGoesBeforeResults(t *testing.T) {
	h := newHistory("Think.")
	for i := range 6 {
		id := fmt.Sprint(i)
		h.add("", journal.Reply{Reasoning: filler("hmm", 5000), Calls: []journal.Call{{ID: id, Name: "read_file", Arguments: id}}})
		h.add(id, reads(id, fmt.Sprint("<", i, ">", filler("weather", 100))).result)
	}
	if event := h.compact(8192, ""); event.Dropped != nil || event.After != window.Size(h.Session) {
		t.Errorf("dropped %v, leaving %d tokens", event.Dropped, event.After)
	}
}

func TestTheModelIsToldOfResultsThatCannotFit(t *testing.T) {
	h := newHistory("Read them all.")
	h.takes(slices.Repeat([]step{reads("a.txt", filler("weather", 150))}, 200)...)
	holds(t, h.compact(4096, "").Digest, true, "did not fit")
}

func TestACountThatCannotBeRightIsNotBelieved(t *testing.T) {
	for _, counted := range []int{1, 1_000_000} {
		h := newHistory(filler("weather", 1000))
		h.add("", journal.Reply{Text: "Yes.", Usage: journal.Usage{Estimate: window.Estimate(h.Session), Prompt: counted}})
		if size := window.Size(h.Session); size != window.Estimate(h.Session) {
			t.Errorf("a count of %d gave a size of %d", counted, size)
		}
	}
}

func TestChineseIsNeverMarkedDown(t *testing.T) {
	h := newHistory("Read.")
	h.add("", journal.Reply{Text: "Yes.", Usage: journal.Usage{Estimate: 1000, Prompt: 700}})
	before := window.Size(h.Session)
	h.takes(reads("a.txt", strings.Repeat("窗", 1000)))
	if added := window.Size(h.Session) - before; added < 1000 {
		t.Errorf("1,000 characters added %d tokens", added)
	}
}
