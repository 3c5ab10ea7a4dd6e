// Package shell tells commands that only read the workspace from all others, and matches them against rules.
//
// Classify works from lists of what is known to be harmless. Whatever it does not know is risky,
// which costs the user a question and nothing more.
package shell

import (
	"context"
	"os/exec"
	"slices"
	"strings"
)

// Command is a command line that has been classified.
type Command struct {
	text, workspace string
	environ         []string
	risk            string
}

// Classify judges a command that will run in the workspace, which is absolute and has no links in it.
// The command gets the given environment, and nothing from this process's.
func Classify(ctx context.Context, text, workspace string, environ []string) Command {
	environ = Unattended(environ, workspace)
	guarded := guard(environ)
	j := judge{workspace: workspace, environ: guarded, dirs: []string{workspace}}
	if err := j.script(ctx, text); err != nil {
		return Command{text, workspace, environ, err.Error()}
	}
	return Command{text, workspace, guarded, ""}
}

// Risk says in a few words why the command may do more than read the workspace. It is empty if it cannot.
func (c Command) Risk() string { return c.risk }

// Cmd is the process that carries the command out.
func (c Command) Cmd() *exec.Cmd {
	shell := interpreter()
	cmd := exec.Command(shell, withPipefail(shell, c.text)...)
	cmd.Dir, cmd.Env = c.workspace, c.environ
	return cmd
}

// Unattended adds to an environment what keeps a program in the workspace from waiting for a person.
func Unattended(environ []string, workspace string) []string {
	return slices.Concat(environ, unattended, []string{"PWD=" + workspace})
}

var unattended = []string{
	"TERM=dumb", "PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat",
	"EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "GIT_TERMINAL_PROMPT=0",
}

// guard gives the environment for a read: without what would change a command's meaning, and with git's hooks off.
func guard(environ []string) []string {
	meddling := []string{"BASH_ENV=", "BASH_FUNC_", "BASHOPTS=", "SHELLOPTS=", "CDPATH=", "GREP_OPTIONS=", "RIPGREP_CONFIG_PATH=", "GIT_CONFIG="}
	kept := slices.DeleteFunc(slices.Clone(environ), func(variable string) bool {
		return slices.ContainsFunc(meddling, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
	return append(kept, "GIT_OPTIONAL_LOCKS=0", "GIT_CONFIG_PARAMETERS='core.hooksPath=/dev/null' 'core.fsmonitor='")
}

// interpreter is the shell that runs commands.
func interpreter() string {
	if _, err := exec.LookPath("bash"); err != nil {
		return "sh"
	}
	return "bash"
}
