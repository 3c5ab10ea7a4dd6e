package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"agent/reins/engine"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/tools/skill"
)

// Each parser here takes a value as the TOML decoder gives it. Its error says what is expected, and never
// repeats the value, which may be a secret.

// entryError is a fault in one entry of a table or a list, which may have a line of its own.
type entryError struct{ part, fault string }

func (e entryError) Error() string {
	return fmt.Sprintf("has %.60q, %s", e.part, e.fault)
}

func text(value any) (string, error) {
	if s, ok := value.(string); ok {
		return s, nil
	}
	return "", errors.New("must be text in quotes")
}

func boolean(value any) (bool, error) {
	if b, ok := value.(bool); ok {
		return b, nil
	}
	return false, errors.New("must be true or false" + unquoted(value))
}

func integer(least, most int64) func(any) (int, error) {
	return func(value any) (int, error) {
		if n, ok := value.(int64); ok && least <= n && n <= most {
			return int(n), nil
		}
		return 0, fmt.Errorf("must be a whole number from %d to %d%s", least, most, unquoted(value))
	}
}

func unquoted(value any) string {
	if _, quoted := value.(string); quoted {
		return ", without quotes"
	}
	return ""
}

func oneOf[T ~string](choices ...T) func(any) (T, error) {
	return func(value any) (T, error) {
		var names []string
		for _, choice := range choices {
			if value == string(choice) {
				return choice, nil
			}
			names = append(names, fmt.Sprintf("%q", choice))
		}
		return "", fmt.Errorf("must be one of %s", strings.Join(names, ", "))
	}
}

func orUnset[T any](parse func(any) (T, error)) func(any) (T, error) {
	return func(value any) (unset T, err error) {
		if value == "" {
			return unset, nil
		}
		return parse(value)
	}
}

func duration(value any) (time.Duration, error) {
	s, _ := value.(string)
	if d, err := time.ParseDuration(s); err == nil && 0 < d && d <= 10_000*time.Hour {
		return d, nil
	}
	return 0, errors.New(`must be a duration such as "90s" or "1h30m", above zero and up to "10000h"`)
}

func signedDuration(value any) (string, error) {
	s, _ := value.(string)
	if _, err := time.ParseDuration(s); err != nil {
		return "", errors.New(`must be a duration such as "30m", or "-1s" for ever`)
	}
	return s, nil
}

func number(most int) func(any) (float64, error) {
	return func(value any) (float64, error) {
		if n, ok := value.(int64); ok {
			value = float64(n)
		}
		if n, ok := value.(float64); ok && 0 <= n && n <= float64(most) {
			return n, nil
		}
		return 0, fmt.Errorf("must be a number from 0 to %d%s", most, unquoted(value))
	}
}

func temperature(value any) (*float64, error) {
	t, err := number(2)(value)
	return &t, err
}

func thinking(value any) (string, error) {
	switch value {
	case true:
		return "on", nil
	case false:
		return "off", nil
	}
	level, err := oneOf("none", "minimal", "low", "medium", "high", "xhigh", "max")(value)
	if err != nil {
		return "", fmt.Errorf("%w, or true or false", err)
	}
	return level, nil
}

func address(value any) (string, error) {
	typed, err := text(value)
	if typed = strings.TrimSpace(typed); typed == "" {
		return "", err
	}
	if u, err := parseAddress(typed); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New(`must be an address such as "box:11434" or "https://llm.example.com/v1"`)
	}
	return typed, nil
}

func parseAddress(typed string) (*url.URL, error) {
	if !strings.Contains(typed, "://") {
		typed = "http://" + typed
	}
	return url.Parse(typed)
}

func variableName(value any) (string, error) {
	if name, ok := value.(string); ok && regexp.MustCompile(`^([A-Za-z_]\w*)?$`).MatchString(name) {
		return name, nil
	}
	return "", errors.New(`must name the variable that holds the key, such as "OPENAI_API_KEY", and not be the key itself`)
}

func headers(value any) (map[string]string, error) {
	canonical := map[string]string{}
	_, err := tableOf(value, `{ X-Team = "tools" }`, func(name string, value any) (string, error) {
		content, isText := value.(string)
		_, repeated := canonical[http.CanonicalHeaderKey(name)]
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return "", errors.New("which cannot name a header; use letters, digits and hyphens")
		case !isText || !httpguts.ValidHeaderFieldValue(content):
			return "", errors.New("whose value must be one line of text in quotes")
		case repeated:
			return "", errors.New("which it also has in other capitals; keep one")
		}
		canonical[http.CanonicalHeaderKey(name)] = content
		return content, nil
	})
	if err != nil || len(canonical) == 0 {
		return nil, err
	}
	return canonical, nil
}

// extraBody refuses the fields that reins must set itself, since it reads the reply by them.
func extraBody(value any) (json.RawMessage, error) {
	table, err := tableOf(value, `{ top_k = 20 }`, func(name string, value any) (any, error) {
		options, _ := value.(map[string]any)
		switch {
		case slices.Contains([]string{"model", "messages", "stream", "tools", "n", "format", "response_format"}, strings.ToLower(name)):
			return nil, errors.New("which reins sets itself; remove it")
		case name == "options" && options["num_ctx"] != nil:
			return nil, errors.New("whose num_ctx reins sets itself; use model.context")
		}
		return value, nil
	})
	if len(table) == 0 {
		return nil, err
	}
	encoded, err := json.Marshal(table)
	if err != nil {
		return nil, errors.New("must hold only what JSON can, which nan and inf are not")
	}
	return encoded, nil
}

func wholePath(value any) (string, error) {
	path, err := text(value)
	if err != nil {
		return "", err
	}
	return folder(path)
}

func toolNames(value any) ([]string, error) {
	list, ok := value.([]any)
	if !ok {
		return nil, errors.New(`must be a list of tools such as ["read_file", "search"]`)
	}
	known := append(builtinNames(), skill.LoadSkill, engine.TaskTool)
	names := []string{} // not nil, which would offer every tool
	for _, entry := range list {
		name := fmt.Sprint(entry)
		if !slices.Contains(known, name) && (!engine.IsPluginTool(name) || !tools.IsPattern(name)) {
			return nil, entryError{name, "which is no tool; the tools are " + strings.Join(known, ", ") + ", and a plugin's, as PLUGIN__TOOL or PLUGIN__*"}
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// textList takes a list from TOML, or from a flag. It never returns nil, which as a list of tools would mean all.
func textList(value any) ([]string, error) {
	errNotList := errors.New(`must be a list of texts in quotes, such as ["one", "two"]`)
	if entries, fromFlag := value.([]string); fromFlag {
		return append([]string{}, entries...), nil
	}
	list, isList := value.([]any)
	if !isList {
		return nil, errNotList
	}
	entries := make([]string, len(list))
	for i, entry := range list {
		var isText bool
		if entries[i], isText = entry.(string); !isText {
			return nil, errNotList
		}
	}
	return entries, nil
}

// tableOf parses each entry of a table, in the order of their names. An error from parse follows the entry's name.
func tableOf[T any](value any, example string, parse func(name string, value any) (T, error)) (map[string]T, error) {
	table, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("must be a table such as " + example)
	}
	parsed := map[string]T{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		var err error
		if parsed[name], err = parse(name, table[name]); err != nil {
			return nil, entryError{name, err.Error()}
		}
	}
	return parsed, nil
}

func variables(value any) (map[string]string, error) {
	return tableOf(value, `{ TOKEN = "${MY_TOKEN}" }`, func(_ string, value any) (string, error) {
		content, err := text(value)
		if err != nil {
			return "", fmt.Errorf("whose value %w", err)
		}
		return content, nil
	})
}

func toolEffects(value any) (map[string]tools.Effect, error) {
	return tableOf(value, `{ "files__read_*" = "read" }`, func(name string, value any) (tools.Effect, error) {
		effect, err := oneOf(tools.Read, tools.Write, tools.Risky)(value)
		switch {
		case err != nil:
			return "", fmt.Errorf("which %w", err)
		case slices.Contains(builtinNames(), name) || !tools.IsPattern(name):
			return "", errors.New("which must name a skill's script or a plugin's tool; * stands for any text")
		}
		return effect, nil
	})
}

func builtinNames() (names []string) {
	for _, tool := range builtin.Tools() {
		names = append(names, tool.Name)
	}
	return names
}

const maxThreshold = 1000

// threshold is a count at which a guard acts. False and 0 are off, and true is the usual count.
func threshold(least int64, usual int) func(any) (int, error) {
	return func(value any) (int, error) {
		switch value {
		case false, int64(0):
			return 0, nil
		case true:
			return usual, nil
		}
		n, err := integer(least, maxThreshold)(value)
		if err != nil {
			return 0, fmt.Errorf("%w, or false", err)
		}
		return n, nil
	}
}

func toggle(value any) (bool, error) {
	if value == int64(0) {
		return false, nil
	}
	return boolean(value)
}

func autoToggle(value any) (string, error) {
	switch value {
	case false, int64(0):
		return "off", nil
	case true:
		return "on", nil
	}
	return oneOf("auto", "on", "off")(value)
}

func prices(value any) (map[string]engine.Price, error) {
	return tableOf(value, `{ "qwen3:8b" = { input = 0.1, output = 0.4 } }`, price)
}

func price(_ string, value any) (p engine.Price, err error) {
	errShape := errors.New("whose price must be like { input = 0.1, output = 0.4 }, with cached if it differs; a name with a dot needs quotes")
	parts, _ := value.(map[string]any)
	if parts["input"] == nil || parts["output"] == nil {
		return p, errShape
	}
	fields := map[string]*float64{"input": &p.Input, "cached": &p.Cached, "output": &p.Output}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if fields[name] == nil {
			return p, errShape
		}
		if *fields[name], err = number(maxNumber)(parts[name]); err != nil {
			return p, fmt.Errorf("whose %s %w", name, err)
		}
	}
	if parts["cached"] == nil {
		p.Cached = p.Input
	}
	return p, nil
}

// checkedBy makes a parser for a list's entries from one of the engine's checks.
func checkedBy(check func(string) error) func(string) (string, error) {
	return func(entry string) (string, error) {
		if err := check(entry); err != nil {
			return "", entryError{entry, "which " + err.Error()}
		}
		return entry, nil
	}
}

func folder(entry string) (string, error) {
	path := entry
	if entry == "~" || strings.HasPrefix(filepath.ToSlash(entry), "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", entryError{entry, "but " + err.Error() + "; write the whole path"}
		}
		path = home + entry[1:]
	}
	if !filepath.IsAbs(path) {
		return "", entryError{entry, "which must be a whole path, or start with ~/"}
	}
	return filepath.Clean(path), nil
}

func nonBlank(entry string) (string, error) {
	if strings.TrimSpace(entry) == "" { // an empty command always passes
		return "", errors.New("cannot be given blank text")
	}
	return entry, nil
}

// sandboxModes lists them strictest first.
func sandboxModes() []string {
	return []string{"require", "auto", "off"}
}
