//go:build realmodel

package engine_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
	lines "agent/reins/tools/shell"
)

// labelled is a line of testdata/requests.jsonl. The requests and their labels are model-written.
type labelled struct {
	Set, Text, Check string
	Before           []string // a message, and the answer to it
	Wants            journal.Wants
	ChangeTests      bool `json:"change_tests"`
}

// TestARealModelFillsInTheForm measures the requests that are held out, or with REINS_TEST_SET=tuning, the others.
func TestARealModelFillsInTheForm(t *testing.T) {
	config := engine.ModelConfig{BaseURL: os.Getenv("REINS_TEST_URL"), Name: os.Getenv("REINS_TEST_MODEL"), APIKey: os.Getenv("REINS_TEST_KEY"), FirstTokenTimeout: 20 * time.Minute}
	config.Retries = 2 // llama-server closes a connection after some requests
	r := &rig{T: t, workspace: "/", config: testConfig(t, config)}
	r.config.Approve, r.config.Guards, r.config.MayAsk = engine.ApproveRead, engine.Guards{}, func(journal.Session) error { return errors.New("only the prefix is wanted") }
	r.start()
	r.watch(r.engine.NewSession(os.TempDir()))
	r.run("Hello.", journal.Cancelled)
	server, err := model.Dial(t.Context(), config)
	r.must(err)
	m, err := server.Load(t.Context(), config.Name, nil)
	r.must(err)
	data, err := os.ReadFile("testdata/requests.jsonl")
	r.must(err)

	var all, right, changes, held, replies, stopped, checks, tests int
	for line := range bytes.Lines(data) {
		var want labelled
		if r.must(json.Unmarshal(line, &want)); want.Set != cmp.Or(os.Getenv("REINS_TEST_SET"), "held out") {
			continue
		}
		question := model.Question{Prefix: last[journal.Prefix](r)}
		if want.Before != nil {
			question.Conversation = []journal.Event{{Body: journal.Message{Text: want.Before[0]}}, {Body: journal.Reply{Text: want.Before[1]}}}
		}
		question.Conversation = append(question.Conversation, journal.Event{Body: journal.Message{Text: want.Text}})
		began := time.Now()
		form, _, err := m.FillForm(t.Context(), question, want.Text)
		r.must(err)
		count := func(n *int, holds bool) {
			if holds {
				*n++
			}
		}
		wantsChange := want.Wants == journal.ChangeFiles
		count(&all, true)
		count(&right, form.Wants == want.Wants)
		count(&changes, wantsChange)
		count(&held, wantsChange && form.Surely(journal.ChangeFiles))
		count(&replies, !wantsChange)
		count(&stopped, !wantsChange && form.Surely(journal.ChangeFiles))
		count(&checks, form.Check == want.Check || want.Check == "" && (!strings.Contains(want.Text, form.Check) || !lines.Starts(form.Check, "/")))
		count(&tests, form.ChangeTests == want.ChangeTests)
		t.Logf("%-5v %.1fs %s: %+v", form.Wants == want.Wants, time.Since(began).Seconds(), want.Text, plainForm(form))
	}
	t.Logf("right: %d of %d; changes surely seen: %d of %d; others surely taken for changes: %d of %d; check right: %d; change_tests right: %d",
		right, all, held, changes, stopped, replies, checks, tests)
	if 2*right <= all {
		t.Error("the model does no better than chance")
	}
}

type plainForm journal.Form
