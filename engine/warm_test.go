package engine_test

import (
	"runtime"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

// warming starts a warm-up that the server holds, and returns once it is there. The channel closes when it is over.
func (r *rig) warming(hold <-chan struct{}) <-chan struct{} {
	r.server.WarmUp(fakemodel.Step{Hold: hold})
	over := make(chan struct{})
	go func() {
		defer close(over)
		r.session.Warm(r.Context())
	}()
	for len(r.server.WarmUps()) == 0 {
		select {
		case <-over:
			r.Fatal("nothing was sent")
		default:
			runtime.Gosched()
		}
	}
	return over
}

func (r *rig) warmUps() int {
	r.session.Warm(r.Context())
	return len(r.server.WarmUps())
}

func newLlamaRig(t *testing.T, tweaks ...func(*engine.Config)) *rig {
	server := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithPage("/props", `{"default_generation_settings":{"n_ctx":8192}}`))
	r := newRig(t, fakemodel.OpenAI, append(tweaks, func(c *engine.Config) { c.Model.BaseURL = server.URL })...)
	r.server = server
	return r
}

func TestAWarmUpIsTheStartOfTheNextRequestAndIsSentOnce(t *testing.T) {
	inEveryMode(t, func(r *rig, _ func(fakemodel.Step) fakemodel.Step) {
		if strings.HasSuffix(r.server.URL, "/v1") && r.config.Model.ToolCalls != "guided" {
			equal(r, r.warmUps(), 0) // it may be a gateway to a hosted model
			return
		}
		for n := range 2 {
			if n == 1 {
				r = r.elsewhere() // reopened
			}
			before := len(r.events)
			equal(r, r.warmUps(), n+1)
			equal(r, r.warmUps(), n+1)
			r.watch(r.session, nil)
			equal(r, len(r.events), before)

			r.run("Count the plums.", journal.Completed)
			warmUp := r.server.WarmUps()[n]
			r.extends(r.lastRequest(), warmUp.Messages[:len(warmUp.Messages)-1])
			equal(r, setting(warmUp), setting(r.lastRequest()))
			equal(r, strings.Contains(warmUp.Text(), "plums"), n == 1)
			equal(r, r.warmUps(), n+1)
		}
	})
}

func TestAWarmUpIsSentAgainOnceOllamaHasUnloadedTheModel(t *testing.T) {
	server := fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithPage("/api/ps", `{"models":[]}`))
	r := newRig(t, fakemodel.Ollama, func(c *engine.Config) { c.Model.BaseURL = server.URL })
	r.server = server
	r.run("Hello.", journal.Completed)
	equal(r, r.warmUps(), 1)
}

func TestAPricedModelGetsNoWarmUp(t *testing.T) {
	r := newLlamaRig(t, func(c *engine.Config) { c.Prices = map[string]engine.Price{"m": {Input: 1}} })
	equal(r, r.warmUps(), 0)
}

func TestAWarmUpHidesSecretsAndItsFailureShowsNowhere(t *testing.T) {
	const secret = "q8Zr2LmX9vTb4KwY7nHs"
	r := newLlamaRig(t)
	r.put(".env", "DB_PASSWORD="+secret+"\n")
	r.put("AGENTS.md", "Log in with "+secret)
	r.server.WarmUp(fakemodel.Step{Status: 500, Error: "out of order"})
	equal(r, r.warmUps(), 1)
	body := string(r.server.WarmUps()[0].Body)
	r.contains(body, "Log in with", `"tool_choice":"none"`)
	equal(r, strings.Contains(body, secret), false)
	r.run("Hello.", journal.Completed)
	for _, notice := range all[journal.Notice](r) {
		equal(r, strings.Contains(notice.Text, "out of order"), false)
	}
}

func TestNoWarmUpTakesTheCacheFromARunningTask(t *testing.T) {
	r := newLlamaRig(t, approving(engine.ApproveAsk))
	r.server.Script(shell("touch plums"))
	r.send("Count the plums.")
	r.asked()
	r.put("AGENTS.md", "Be brief.") // so that the next session has another prefix
	equal(r, r.beside().warmUps(), 0)
}

func TestAMessageWaitsForItsOwnWarmUp(t *testing.T) {
	r, read := newLlamaRig(t), make(chan struct{})
	over := r.warming(read)
	r.send("Count the plums.")
	r.until(func() bool { return r.latest.Draft.Queued })
	equal(r, len(r.server.Requests()), 0)
	close(read)
	<-over
	r.ends(journal.Completed)
}

func TestAWarmUpEndsWhenItIsOfNoMoreUse(t *testing.T) {
	for name, act := range map[string]func(*rig){
		"another session": func(r *rig) { r.beside().run("Hello.", journal.Completed) },
		"another tool":    func(r *rig) { r.run("What is at https://example.com?", journal.Completed) },
		"quitting":        func(r *rig) { r.must(r.engine.Close()) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newLlamaRig(t, inMode("guided"))
			over := r.warming(make(chan struct{}))
			act(r)
			<-over
		})
	}
}
