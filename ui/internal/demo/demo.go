// Package demo stands in for a model with the recorded replies of a real one. All else is real: the engine, the tools
// and the files, which are in a scratch folder.
//
// A reply is played only after what the model saw before it (cue.go). record_test.go makes the recording.
package demo

import (
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// Prompt is the message that the recording answers.
const Prompt = "Change shipping to 5 in cart.sh. Then run sh cart.sh 40 3"

// These hold when recording and when playing.
const (
	window = 8192 // tokens
	rounds = 10   // as many as anyone would watch
)

//go:embed shop
var files embed.FS

// Demo is a scratch folder, and a server on loopback that plays the recording.
type Demo struct {
	Workspace string
	Engine    engine.Config // holds nothing of the user's

	played  recording
	scratch string
	server  *http.Server
}

// Start sets a demo up. Close removes it.
func Start() (*Demo, error) {
	played, err := loadRecording()
	if err != nil {
		return nil, err
	}
	d, err := inScratch()
	if err != nil {
		return nil, fmt.Errorf("cannot make the demo's scratch folder: %w; set TMPDIR to a folder that you can write to", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot play the demo: %w; let reins listen on 127.0.0.1", err), d.Close())
	}
	d.played, d.Engine.MayAsk = played, played.fits
	d.Engine.Model.BaseURL, d.Engine.Model.Name = "http://"+listener.Addr().String(), played.name()
	d.server.Handler = played.asOllama()
	go func() { _ = d.server.Serve(listener) }() // it ends with Close
	return d, nil
}

// inScratch returns a demo that lacks only its model.
func inScratch() (*Demo, error) {
	scratch, err := os.MkdirTemp("", "reins-demo-")
	if err != nil {
		return nil, err
	}
	d := &Demo{scratch: scratch, server: &http.Server{}}
	if scratch, err = filepath.Abs(scratch); err == nil {
		scratch, err = filepath.EvalSymlinks(scratch)
	}
	if err == nil {
		err = os.CopyFS(scratch, files)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.Workspace = filepath.Join(scratch, "shop")
	d.Engine = engine.Config{
		DataDir: filepath.Join(scratch, "data"),
		Model:   engine.ModelConfig{Provider: "ollama", ToolCalls: "guided", Context: window},
		Budget:  journal.Budget{Rounds: rounds, Tokens: 500_000, Calls: 200, Time: time.Hour},
		Checks:  journal.Required{Commands: []string{"bash test.sh"}},
		Approve: engine.ApproveAsk, ToolTimeout: 2 * time.Minute, Guards: engine.DefaultGuards(), Sandbox: tools.Sandbox{Mode: "auto"},
	}
	return d, nil
}

// Banner says that this is a recording, how to answer a prompt so that it goes on, and at its end what else there is to do.
func (d *Demo) Banner(task journal.Summary) string {
	switch {
	case task.State == journal.Completed, task.State == journal.Cancelled:
		return "Demo: the recorded replies are over. Try /diff or /undo; Ctrl+C leaves."
	case task.State == journal.Failed, task.State == journal.Paused && task.Reason != journal.Interrupted:
		return "Demo: the recorded replies are over; reins stopped the task. Try /undo."
	}
	banner := "Demo: recorded replies of " + d.played.Model + ", real tools, no model."
	switch {
	case task.State != journal.Waiting:
		return banner
	case d.played.refused(task.LastTool):
		return banner + " Answer no."
	}
	return banner + " Answer yes."
}

// Close stops the server, and removes the scratch folder.
func (d *Demo) Close() error {
	_ = d.server.Close() // nothing is left to hear of a fault
	if err := os.RemoveAll(d.scratch); err != nil {
		return fmt.Errorf("cannot remove the demo's scratch folder: %w; delete %s yourself", err, d.scratch)
	}
	return nil
}
