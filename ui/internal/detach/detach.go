// Package detach runs a task with no terminal. Start hands a Job to a new reins, the worker, which ends with that task.
// Attend is what such a process does meanwhile.
package detach

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"agent/reins/ui/internal/tui/term"
)

// Command is the hidden command that a worker is started with.
const Command = "worker"

// Job is what a worker is to do. It is sent on stdin, where no other user can see it.
type Job struct {
	Flags     []string // of `reins run`, for its settings
	Workspace string   // of a new session
	Session   string   // "" starts one
	Prompt    string

	TakeOver     bool // the task has been handed over, and goes on as it is
	KeepApproval bool // the session has the approval mode that it had; unless it is taken over, no looser a one than Flags and the config give
}

// Receipt is the worker's one line on stdout: its task has begun, or why it has not.
type Receipt struct {
	Session string
	Error   string
	Status  int // the exit status that goes with Error
}

// Start returns once the worker's task is in the store.
func Start(job Job) (receipt Receipt, err error) {
	program, err := os.Executable()
	if err != nil {
		return receipt, fmt.Errorf("cannot start a worker: %w", err)
	}
	encoded, _ := json.Marshal(job) // strings always encode
	cmd := exec.Command(program, Command)
	cmd.Stdin, cmd.SysProcAttr = bytes.NewReader(encoded), Attributes()
	if term.ErrorsGoToTerminal() { // for its bell; a pipe would keep its reader waiting
		cmd.Stderr = os.Stderr
	}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return receipt, fmt.Errorf("cannot start a worker: %w", err)
	}
	if json.NewDecoder(out).Decode(&receipt) != nil {
		return receipt, errors.Join(errors.New("the worker ended before its task began; try it in the foreground to see why"), cmd.Wait())
	}
	go cmd.Wait() //nolint:errcheck // its task's end is in the journal
	return receipt, nil
}
