package config

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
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

// The errors here say what is expected and never repeat the value, which may be a secret.

// partError is a fault in one entry of a table or a list, which may have a line of its own.
type partError struct{ part, fault string }

func (e partError) Error() string {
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

func whole(least, most int64) func(any) (int, error) {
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

func temperature(value any) (*float64, error) {
	if n, ok := value.(int64); ok {
		value = float64(n)
	}
	if t, ok := value.(float64); ok && 0 <= t && t <= 2 {
		return &t, nil
	}
	return nil, errors.New("must be a number from 0 to 2" + unquoted(value))
}

func thinking(value any) (string, error) {
	switch value {
	case true:
		return "on", nil
	case false:
		return "off", nil
	}
	level, err := oneOf("minimal", "low", "medium", "high", "xhigh", "max")(value)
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
	table, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New(`must be a table such as { X-Team = "tools" }`)
	}
	if len(table) == 0 {
		return nil, nil
	}
	checked := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		content, isText := table[name].(string)
		_, repeated := checked[http.CanonicalHeaderKey(name)]
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return nil, partError{name, "which cannot name a header; use letters, digits and hyphens"}
		case !isText || !httpguts.ValidHeaderFieldValue(content):
			return nil, partError{name, "whose value must be one line of text in quotes"}
		case repeated:
			return nil, partError{name, "which it also has in other capitals; keep one"}
		}
		checked[http.CanonicalHeaderKey(name)] = content
	}
	return checked, nil
}

func toolNames(value any) ([]string, error) {
	list, ok := value.([]any)
	if !ok {
		return nil, errors.New(`must be a list of tools such as ["read_file", "search"]`)
	}
	var known []string
	for _, tool := range builtin.Tools() {
		known = append(known, tool.Name)
	}
	known = append(known, skill.LoadSkill)
	names := []string{} // not nil, which would offer every tool
	for _, entry := range list {
		name := fmt.Sprint(entry)
		if !slices.Contains(known, name) && (!engine.IsPluginTool(name) || !tools.IsPattern(name)) {
			return nil, partError{name, "which is no tool; the tools are " + strings.Join(known, ", ") + ", and a plugin's, as PLUGIN__TOOL or PLUGIN__*"}
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}
