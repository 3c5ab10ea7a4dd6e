package engine_test

import (
	"errors"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/collector"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestTheCollectorsKeyIsInNeitherThePromptNorMemory(t *testing.T) {
	const key = "plumplumplumplumplum"
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) {
		c.Trace = engine.TraceConfig{Endpoint: collector.Start(t).URL, Headers: map[string]string{"Authorization": "Bearer " + key}}
	})
	r.put("AGENTS.md", "Spans are sent with "+key)
	r.run("Hello.", journal.Completed)
	r.contains(r.lastRequest().Text(), "Spans are sent with")
	equal(r, strings.Contains(r.lastRequest().Text(), key), false)
	_, err := r.memory().Add(engine.Fact{Text: "Spans are sent with " + key}, false)
	equal(r, errors.Is(err, engine.ErrUnfitFact), true)
}
