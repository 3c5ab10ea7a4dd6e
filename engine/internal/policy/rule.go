// Package policy holds the rules that let a call run unasked, or forbid it.
//
// A rule is a command pattern, such as "go test *", or the word fetch and a host, such as "fetch *.example.com".
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"agent/reins/tools/shell"
)

const (
	maxRule  = 1000 // bytes
	hostWord = "fetch"
)

// Rules is a list of rules.
type Rules struct {
	commands []shell.Pattern
	hosts    []hostRule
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
	pattern, err := shell.ParsePattern(text)
	if err == nil {
		r.commands = append(r.commands, pattern)
	}
	return err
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
