package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestASwitchMidTaskMovesOneSessionAndNoKey(t *testing.T) {
	const firstKey, secondKey = "first-key-0123456789", "second-key-0123456789"
	second := fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithModels("big"), fakemodel.WithKey(secondKey))
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) {
		c.Model.APIKey = firstKey
		c.Profiles = map[string]engine.ModelConfig{"far": {BaseURL: second.URL, APIKey: secondKey}}
	})
	r.put("keys.txt", firstKey+" "+secondKey)
	hold := make(chan struct{})
	r.server.Script(read("keys.txt"), fakemodel.Step{Text: "Hm.", Hold: hold, Calls: shell("cat keys.txt; echo > keys.txt").Calls})
	r.send("Begin")
	r.until(func() bool { return r.latest.Draft.Text != "" })
	r.contains(fmt.Sprint(r.session.Settings().SetModel("near", "big")), `no profile "near"`)
	r.must(r.session.Settings().SetModel("far", "big"))
	close(hold)
	r.ends(journal.Completed)

	equal(r, r.session.Settings().Model()+" "+r.latest.Task.Model, "big big")
	r.contains(last[journal.Notice](r).Text, "Switched to big (profile far)")
	equal(r, len(r.server.Requests()), 2)
	r.contains(second.Requests()[0].Text(), "Begin", " HIDDEN_SECRET_")
	stored, err := os.ReadFile(filepath.Join(r.config.DataDir, "reins.db"))
	r.must(err)
	for _, c := range []struct{ where, key string }{
		{fmt.Sprint(r.lastRequest().Header, r.lastRequest().Text()), secondKey},
		{fmt.Sprint(second.Requests()[0].Header, second.Requests()[0].Text()), firstKey},
		{string(stored), firstKey}, {string(stored), secondKey},
	} {
		equal(r, strings.Contains(c.where, c.key), false)
	}

	r.beside().run("Another session", journal.Completed)
	equal(r, len(r.server.Requests()), 3)
}

func TestAfterASwitchTheFirstServersOtherModelsHearNothing(t *testing.T) {
	second := fakemodel.Start(t, fakemodel.OpenAI)
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) {
		c.Small, c.Large, c.Guards.Judge = "m", "m", true
		c.Profiles = map[string]engine.ModelConfig{"private": {BaseURL: second.URL}}
	})
	r.must(r.session.Settings().SetModel("private", "m"))
	second.Script(write("a.txt", "a"))
	r.run("Write a.txt", journal.Completed)
	equal(r, last[journal.SideRequest](r).Purpose, "judge")
	equal(r, len(r.server.Requests()), 0)
}
