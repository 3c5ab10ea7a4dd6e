package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/model/mode"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// This file asks the model about the user's request, beyond the form.

const (
	maxSteps    = 12
	stepsTokens = 600

	stepsQuestion = `Make no call. List the steps of the request in order, as {"steps": [...]}. Keep each step's names and quoted text, and add no step.`
	testsQuestion = `Make no call. Does the user's request ask to make failing tests pass? Say {"tests": true} or {"tests": false}.`
	testsSchema   = `{"type":"object","properties":{"tests":{"type":"boolean"}},"required":["tests"],"additionalProperties":false}`
)

// ListSteps returns the separate steps of the conversation's last request, or nil if the model does not give several.
func (m *Model) ListSteps(ctx context.Context, q Question) (steps []string, reply journal.Reply, err error) {
	schema := fmt.Appendf(nil, `{"type":"object","properties":{"steps":{"type":"array","items":{"type":"string"},"maxItems":%d}},`+
		`"required":["steps"],"additionalProperties":false}`, maxSteps)
	reply, _, err = m.askAbout(ctx, q, stepsQuestion, schema, stepsTokens)
	var said struct{ Steps []string }
	if json.Unmarshal([]byte(reply.Text), &said) == nil {
		steps = slices.DeleteFunc(said.Steps, func(step string) bool { return strings.TrimSpace(step) == "" })
	}
	if len(steps) < 2 || len(steps) >= maxSteps { // a list that has met the limit may lack its end
		steps = nil
	}
	return steps, reply, err
}

// WantsTestsMended reports whether the model says that the conversation's last request is to make failing tests pass.
func (m *Model) WantsTestsMended(ctx context.Context, q Question) (yes bool, reply journal.Reply, err error) {
	reply, _, err = m.askAbout(ctx, q, testsQuestion, json.RawMessage(testsSchema), formTokens)
	var said struct{ Tests bool }
	return json.Unmarshal([]byte(reply.Text), &said) == nil && said.Tests, reply, err
}

// askAbout adds one turn to the conversation as Ask would send it, so the server keeps its cache.
// maxTokens bounds the reply of a model that does not think first.
func (m *Model) askAbout(ctx context.Context, q Question, question string, schema json.RawMessage, maxTokens int) (journal.Reply, []wire.Token, error) {
	calling := mode.ByName[q.Prefix.Mode]
	if calling == nil {
		return journal.Reply{}, nil, fmt.Errorf("there is no calling mode %q", q.Prefix.Mode)
	}
	r := calling.Request(m.newRequest(q.Prefix.Window), withTurn(q, question))
	r.Schema, r.Logprobs, r.MaxTokens = schema, maxTokens <= formTokens, cmp.Or(r.MaxTokens, maxSideTokens)
	if r.Think == "off" {
		r.MaxTokens, r.Temperature = min(r.MaxTokens, maxTokens), new(0.0)
	}
	r = withSize(r, 0)
	m.images.apply(r.Turns)

	var written []wire.Token
	x := sideExchange(m)
	x.tokens = &written
	raw, err := x.run(ctx, r)
	if err != nil {
		return journal.Reply{}, nil, err
	}
	raw = mode.WithoutMarkup(raw)
	return journal.Reply{Text: raw.Text, Usage: raw.Usage}, written, nil
}
