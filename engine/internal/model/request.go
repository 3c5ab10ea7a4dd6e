package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"agent/reins/engine/internal/model/mode"
	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// This file asks the model about the user's request, beyond the form.

const (
	maxPieces  = 40 // of a request that is cut into steps
	pickTokens = 600

	stepsQuestion = `Make no call. Quote the first words of each step of the request, in order, as {"steps": [...]}.`
	filesQuestion = `Make no call. For each file, say what the request asks you to do with it: "create", "modify", "read" or "run".`
	testsQuestion = `Make no call. Does the user's request ask to make failing tests pass? Say {"tests": true} or {"tests": false}.`
	stepsSchema   = `{"type":"object","properties":{"steps":{"type":"array","items":{"enum":%s},"minItems":2,"maxItems":%d}},"required":["steps"],"additionalProperties":false}`
	testsSchema   = `{"type":"object","properties":{"tests":{"type":"boolean"}},"required":["tests"],"additionalProperties":false}`
)

// ListSteps cuts the conversation's last request into its steps, and returns nil unless there are several.
// The model only chooses where each begins, since in its own words it would drop some.
func (m *Model) ListSteps(ctx context.Context, q Question, request string) (steps []string, reply journal.Reply, err error) {
	pieces := piecesOf(request)
	if len(pieces) < 2 || len(pieces) > maxPieces {
		return nil, reply, nil
	}
	starts := make([]string, len(pieces))
	for i, piece := range pieces {
		starts[i] = strings.TrimSpace(fmt.Sprintf("%.24s", strings.TrimSpace(piece)))
	}
	enum, _ := json.Marshal(starts) // strings always encode
	reply, _, err = m.askAbout(ctx, q, stepsQuestion, fmt.Appendf(nil, stepsSchema, enum, len(starts)), pickTokens)
	var said struct{ Steps []string }
	_ = json.Unmarshal([]byte(reply.Text), &said) // what does not parse picks nothing
	for i, piece := range pieces {
		if slices.Contains(said.Steps, starts[i]) || steps == nil {
			steps = append(steps, "")
		}
		steps[len(steps)-1] += piece
	}
	if len(steps) > 1 && !slices.Contains(said.Steps, starts[0]) { // what leads up to the first step goes with it
		steps = append([]string{steps[0] + steps[1]}, steps[2:]...)
	}
	if len(steps) < 2 {
		steps = nil
	}
	return steps, reply, err
}

// piecesOf cuts a text into its lines, or one line into its sentences as Unicode defines them.
func piecesOf(text string) (pieces []string) {
	if text = strings.TrimSpace(text); strings.Contains(text, "\n") {
		for line := range strings.Lines(text) {
			if strings.TrimSpace(line) == "" {
				pieces[len(pieces)-1] += line
			} else {
				pieces = append(pieces, line)
			}
		}
		return pieces
	}
	for state := -1; text != ""; {
		var sentence string
		sentence, text, state = uniseg.FirstSentenceInString(text, state)
		pieces = append(pieces, sentence)
	}
	return pieces
}

// FileUses is what a request wants done with the files that it names.
type FileUses struct {
	Written []string // made or changed
	Read    []string
}

// SortFiles asks what the conversation's last request wants done with each file. Asked for a list of those to write, a small model lists them all.
func (m *Model) SortFiles(ctx context.Context, q Question, files []string) (uses FileUses, reply journal.Reply, err error) {
	var properties rawjson.Object
	for _, file := range files {
		properties = append(properties, rawjson.Member{Name: file, Value: `{"enum":["create","modify","read","run"]}`})
	}
	required, _ := json.Marshal(files) // strings always encode
	schema := fmt.Appendf(nil, `{"type":"object","properties":%s,"required":%s,"additionalProperties":false}`, properties, required)
	reply, _, err = m.askAbout(ctx, q, filesQuestion, schema, pickTokens)
	var said map[string]string
	_ = json.Unmarshal([]byte(reply.Text), &said) // what does not parse says nothing of any file
	for _, file := range files {
		switch said[file] {
		case "create", "modify":
			uses.Written = append(uses.Written, file)
		case "read":
			uses.Read = append(uses.Read, file)
		}
	}
	return uses, reply, err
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
	if r.SkipsThinking() {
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
