package tools

import (
	"errors"

	"agent/reins/tools/internal/sandbox"
)

// Sandbox says where commands may write. Its zero value is "auto".
type Sandbox struct {
	Mode     string   // auto: where the system has one; require; off
	Writable []string // further folders, absolute
	Private  []string // reins' own folders, absolute: allowing a folder that holds one does not allow it
}

var errNoSandbox = errors.New(`Commands are refused, since [sandbox] mode is "require" and this system has no sandbox. ` +
	`Tell the user: it needs macOS, or Linux 5.19 or later with Landlock on; mode = "auto" runs commands without one.`)

func (s Sandbox) required() bool { return s.Mode == "require" }

// limits is nil if a command will have none.
func (e Env) limits(readOnly bool) (*sandbox.Limits, error) {
	switch {
	case e.Sandbox.Mode != "off" && sandbox.Available():
		return &sandbox.Limits{Workspace: e.Workspace, ReadOnly: readOnly, Writable: e.Sandbox.Writable, Private: e.Sandbox.Private}, nil
	case e.Sandbox.required():
		return nil, errNoSandbox
	}
	return nil, nil
}

// GitFolder finds the git folder that a command in the workspace may write to, which may lie outside it. It is empty if there is none.
func GitFolder(workspace string) string {
	return sandbox.GitFolder(workspace)
}
