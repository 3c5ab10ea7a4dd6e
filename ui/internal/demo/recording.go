package demo

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"agent/reins/store/journal"
)

// RealModel says how to go on from the demo.
const RealModel = "To use a real model, run `reins` in a folder of your own: it finds one, or helps you set one up."

var errOffScript = errors.New("the recording has no reply to this, since the model never saw it. " + RealModel)

//go:embed recording.json
var recorded []byte

// recording is one task, as a model did it.
type recording struct {
	Model string `json:"model"`
	Form  turn   `json:"form,omitzero"` // what it said that the request wants, if it was asked
	Turns []turn `json:"turns"`
}

type turn struct {
	After []cue         `json:"after,omitempty"`
	Reply string        `json:"reply"`           // exactly as the server sent it
	Block string        `json:"block,omitempty"` // the call's code, which is asked for in a request of its own
	Usage journal.Usage `json:"usage"`
}

func loadRecording() (r recording, err error) {
	if err := json.Unmarshal(recorded, &r); err != nil {
		return r, fmt.Errorf("the demo's recording is damaged: %w; build reins again from a clean checkout", err)
	}
	return r, nil
}

// name is the model's, wherever the console shows one.
func (r recording) name() string { return r.Model + " (recorded)" }

// refused reports whether a guard stopped this call when it was recorded.
func (r recording) refused(call string) bool {
	return slices.ContainsFunc(r.Turns, func(t turn) bool { return slices.Contains(t.After, cue{Call: call, Outcome: journal.Refused}) })
}

// fits returns nil if all has gone as it did for the model, and the model had more to say.
func (r recording) fits(session journal.Session) error {
	cues, whole := cuesOf(session)
	same := func(seen []cue, t turn) bool { return slices.Equal(seen, t.After) }
	if !whole || len(cues) > len(r.Turns) || !slices.EqualFunc(cues, r.Turns[:len(cues)], same) {
		return errOffScript
	}
	return nil
}
