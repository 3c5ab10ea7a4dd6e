package check

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"
)

// maxBrackets keeps the shell parser, which has no limit on nesting, within its stack.
const maxBrackets = 20_000

var errUnsure = errors.New("this parser cannot judge the file")

// parserFor returns nil for a language that needs an interpreter.
func parserFor(language string) func(text string) error {
	return map[string]func(string) error{
		"go": parseGo, "json": parseJSON, "jsonc": parseJSONC, "toml": parseTOML, "yaml": parseYAML, "shell": parseShell,
	}[language]
}

func parseGo(text string) error {
	if _, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution); err != nil {
		return fmt.Errorf("line %w", err)
	}
	return nil
}

func parseTOML(text string) error {
	err := toml.Unmarshal([]byte(text), new(map[string]any))
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return err
}

func parseYAML(text string) error {
	documents := yaml.NewDecoder(strings.NewReader(text))
	var err error
	for err == nil {
		err = documents.Decode(new(yaml.Node)) // a Node takes any tag, and expands no alias
	}
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case isTemplate(text), strings.Contains(text, "%YAML 1.2"): // the parser knows only 1.1 by name
		return errUnsure
	}
	return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
}

// isTemplate knows Helm, Jinja and ERB. The ${{ of a GitHub workflow is ordinary YAML.
func isTemplate(text string) bool {
	return strings.Count(text, "{{") > strings.Count(text, "${{") || strings.Contains(text, "{%") || strings.Contains(text, "<%")
}

func parseShell(text string) error {
	if strings.Count(text, "(")+strings.Count(text, "{") > maxBrackets {
		return errUnsure
	}
	if _, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err != nil {
		return fmt.Errorf("line %w", err)
	}
	return nil
}
