// Package policy holds the rules that let a call run unasked or forbid it, and the protected paths (protect.go). Start at Parse.
//
// A rule is a command pattern, such as "go test *", or the word fetch and a host, such as "fetch *.example.com",
// or the word tool and the name of a skill's script or a plugin's tool, such as "tool files__read_*".
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/tools/shell"
)

const (
	maxRule  = 1000 // bytes
	hostWord = "fetch"
	toolWord = "tool"
)

var (
	dataExtensions   = []string{".json", ".yaml", ".yml", ".toml", ".xml", ".lock", ".md", ".txt", ".csv", ".pem", ".key"} // of files that are never run
	plainSubcommands = []string{"git", "go", "cargo", "npm", "pip", "docker", "kubectl", "gh"}                             // programs whose subcommands have no colon, unlike rake's
)

// Rules is a list of rules.
type Rules struct {
	commands []shell.Pattern
	hosts    []hostRule
	tools    []string // patterns
}

// Parse reads rules, and leaves out any bad one. Its error says what is wrong with the first, in words that follow "which".
func Parse(texts ...string) (rules Rules, fault error) {
	for _, text := range texts {
		fault = cmp.Or(fault, rules.add(text))
	}
	return rules, fault
}

func (r *Rules) add(text string) error {
	if len(text) > maxRule {
		return fmt.Errorf("is over %d bytes; end it sooner with a *", maxRule)
	}
	if words := strings.Fields(text); len(words) > 0 && words[0] == hostWord {
		rule, err := parseHostRule(words[1:])
		if err == nil {
			r.hosts = append(r.hosts, rule)
		}
		return err
	}
	if words := strings.Fields(text); len(words) > 0 && words[0] == toolWord {
		return r.addTool(words[1:])
	}
	if words := strings.Fields(text); len(words) > 0 {
		if err := namesNoCommand(words); err != nil {
			return err
		}
	}
	pattern, err := shell.ParsePattern(text)
	if err == nil {
		r.commands = append(r.commands, pattern)
	}
	return err
}

// namesNoCommand refuses a rule that no command would fit, so that no one relies on it. It lets pass the likes of setup.py,
// tests/* and .env, which match when such a file is run or sourced.
func namesNoCommand(words []string) error {
	const protect = `to keep a path as it is, write protect = ["setup.py"] under [policy]`
	name, _, hasArgument := strings.Cut(words[0], "(")
	switch {
	case name == "shell", hasArgument && strings.EqualFold(name, "bash"):
		return errors.New(`can never match, as rules name the command itself; write it as "go test *"`)
	case slices.Contains([]string{"read_file", "write_file", "edit_file", "edit_function", "list_files", "Read", "Write", "Edit", "MultiEdit"}, name), hasArgument && tools.IsPattern(name):
		return errors.New("can never match, as rules are for commands and not for file tools; " + protect)
	case strings.Contains(name, "**") || strings.HasSuffix(name, "/"), len(words) == 1 && slices.Contains(dataExtensions, path.Ext(name)):
		return errors.New("names files and not a command; " + protect)
	case strings.HasSuffix(name, ":*"), len(words) == 2 && slices.Contains(plainSubcommands, name) && strings.HasSuffix(words[1], ":*"):
		return fmt.Errorf("can never match; write it as %q", strings.Replace(strings.Join(words, " "), ":*", " *", 1))
	case slices.Contains([]string{"search", "memory", "plan", "query"}, name) && !isInstalled(name):
		return fmt.Errorf(`names a built-in tool, and rules are for commands; leave the tool out of tools.enabled, or write "./%s *" for a script`, name)
	case strings.Contains(name, "__") && tools.IsPattern(name) && !strings.HasPrefix(name, "_"):
		return fmt.Errorf(`can never match a plugin's tool; write "%s %s"`, toolWord, name)
	}
	return nil
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func (r *Rules) addTool(words []string) error {
	if len(words) != 1 || !tools.IsPattern(words[0]) {
		return errors.New(`must name one script or plugin's tool, as in "tool git_log" or "tool files__*"`)
	}
	if slices.ContainsFunc(builtin.Tools(), func(tool tools.Tool) bool { return tool.Name == words[0] }) {
		return errors.New("names a built-in tool, and is only for scripts and plugins' tools; use policy.approve, policy.protect or tools.enabled")
	}
	r.tools = append(r.tools, words[0])
	return nil
}

type hostRule struct {
	text string
	name string // "*", "*.example.com", or a whole name
	port string // "" is any
}

func parseHostRule(words []string) (hostRule, error) {
	const form = `^(\*|(\*\.)?[\pL\pN_.-]+|\[[[:xdigit:]:.]+\])(:\d{1,5})?$`
	if len(words) != 1 || !regexp.MustCompile(form).MatchString(words[0]) {
		return hostRule{}, errors.New(`must name one host and no path, as in "fetch example.com", "fetch *.example.com" or "fetch localhost:8080"`)
	}
	name, port := splitHost(words[0])
	return hostRule{hostWord + " " + words[0], name, port}, nil
}

func (r hostRule) matches(host string) bool {
	name, port := splitHost(host)
	ending, wild := strings.CutPrefix(r.name, "*")
	return (r.port == "" || r.port == port) && (name == r.name || wild && strings.HasSuffix(name, ending))
}

// splitHost gives one spelling of a name.
func splitHost(host string) (name, port string) {
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		host, port = host[:colon], strings.TrimLeft(host[colon+1:], "0")
	}
	return strings.TrimSuffix(strings.ToLower(host), "."), port
}
