// Package shell analyses shell command lines. It decides which ones only read the workspace, and matches them against the
// user's rules.
//
//	Classify  (checker.go, readers.go)  does it only read?
//	Allowed   (allow.go, suggest.go)    do the allow rules cover all of it?
//	ReadLine  (line.go, deny.go)        could it run something that a deny rule names?
//
// Classify works from lists of what is known to be harmless. Anything else is risky, which only costs the user a question.
package shell

import (
	"context"
	"errors"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is a command line that has been classified.
type Command struct {
	text, workspace string
	environ         []string
	risk            string
}

// Classify decides whether a command only reads the workspace, whose path is absolute and has no links in it. The command
// will get the given environment, and nothing from this process's. The added folders count as the workspace.
func Classify(ctx context.Context, text, workspace string, environ []string, added ...string) Command {
	environ = NonInteractiveEnv(environ, workspace)
	readOnly := readOnlyEnviron(environ)
	c := checker{paths: newPaths(workspace, added), environ: readOnly}
	if err := c.script(ctx, text); err != nil {
		return Command{text, workspace, environ, err.Error()}
	}
	return Command{text, workspace, readOnly, ""}
}

// Risk says in a few words why the command may do more than read the workspace. It is empty if it cannot.
func (c Command) Risk() string { return c.risk }

// Cmd returns the process that runs the command.
func (c Command) Cmd() *exec.Cmd {
	shell := interpreter()
	cmd := exec.Command(shell, withPipefail(shell, c.text)...)
	cmd.Dir, cmd.Env = c.workspace, c.environ
	return cmd
}

// NonInteractiveEnv adds to an environment what keeps a program in the workspace from waiting for a person.
func NonInteractiveEnv(environ []string, workspace string) []string {
	return slices.Concat(environ, unattended, []string{"PWD=" + workspace})
}

var unattended = []string{
	"TERM=dumb", "PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat",
	"EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "GIT_TERMINAL_PROMPT=0",
}

// readOnlyEnviron returns the environment for a read-only command. It drops variables that change what a command means, and
// turns git's hooks off.
func readOnlyEnviron(environ []string) []string {
	unsafePrefixes := []string{"BASH_ENV=", "BASH_FUNC_", "BASHOPTS=", "SHELLOPTS=", "CDPATH=", "GREP_OPTIONS=", "RIPGREP_CONFIG_PATH=", "GIT_CONFIG="}
	kept := slices.DeleteFunc(slices.Clone(environ), func(variable string) bool {
		return slices.ContainsFunc(unsafePrefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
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

var interpreters = []string{"sh", "bash", "dash", "zsh", "python", "node", "deno", "bun", "ruby", "perl", "php", "lua", "Rscript"}

// Scripts returns the files that a command line plainly runs: as a program given by its path, or as an interpreter's script.
func Scripts(text string) (scripts []string) {
	folder := ""
	from := func(name string) string {
		if path.IsAbs(name) {
			return name
		}
		return path.Join(folder, name)
	}
	for _, words := range literalCalls(text) {
		if words[0] == "cd" && len(words) == 2 {
			folder = from(words[1])
		}
		if !slices.Contains(interpreters, strings.TrimRight(path.Base(words[0]), "0123456789.")) {
			if strings.Contains(words[0], "/") {
				scripts = append(scripts, from(words[0]))
			}
			continue
		}
		for _, argument := range words[1:] {
			if argument == "-m" || argument == "-c" || argument == "" {
				break
			} else if !strings.HasPrefix(argument, "-") {
				scripts = append(scripts, from(argument))
				break
			}
		}
	}
	return scripts
}

// Starts reports whether text is a command line whose first program exists, when run from folder.
// One that is written as ./name is plainly meant to be run, though it may be yet to be made.
func Starts(text, folder string) bool {
	calls := literalCalls(text)
	if len(calls) == 0 {
		return false
	}
	program := calls[0][0]
	if program == "test" { // with no operator, as in "test title", it cannot fail
		return slices.ContainsFunc(calls[0], func(word string) bool { return strings.HasPrefix(word, "-") || strings.HasSuffix(word, "=") })
	}
	if strings.HasPrefix(program, "./") || inList("cd source . set unset eval exec command", program) {
		return true
	}
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(folder, program)
	}
	_, err := exec.LookPath(program)
	return err == nil
}

// WithArguments adds words to the end of a command line, quoted. It fails if a shell would not take them for arguments.
func WithArguments(text string, arguments ...string) (string, error) {
	const probe = "reins-argument"
	text = strings.TrimSpace(text)
	takesProbe := func(words []string) bool { return len(words) > 1 && words[len(words)-1] == probe }
	if !slices.ContainsFunc(literalCalls(text+" "+probe), takesProbe) {
		return "", errors.New("must end in a command that can take arguments")
	}
	words := []string{text}
	for _, argument := range arguments {
		words = append(words, "'"+strings.ReplaceAll(argument, "'", `'\''`)+"'")
	}
	return strings.Join(words, " "), nil
}

// literalCalls returns the words of each simple command in text. A word with quotes or expansions is "".
func literalCalls(text string) (calls [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 0 {
			words := make([]string, len(call.Args))
			for i, arg := range call.Args {
				words[i] = arg.Lit()
			}
			calls = append(calls, words)
		}
	}
	return calls
}
