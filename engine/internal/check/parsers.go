package check

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"

	"agent/reins/tools"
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

func parseJSON(text string) error {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", 1+strings.Count(text[:max(fault.Offset-1, 0)], "\n"), err)
	}
	return err
}

// parseJSONC allows comments and trailing commas.
func parseJSONC(text string) error {
	const quoted = `"(?:\\.|[^"\\])*"?` // matched first, so that what is inside a string is left alone
	text = regexp.MustCompile(quoted+`|//.*|/\*(?s:.*?)(?:\*/|\z)`).ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, "//") || strings.HasPrefix(found, "/*") && strings.HasSuffix(found, "*/") {
			return " " + strings.Repeat("\n", strings.Count(found, "\n"))
		}
		return found
	})
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return parseJSON(regexp.MustCompile(`(`+quoted+`)|,(\s*[\]}])`).ReplaceAllString(text, "$1$2"))
}

// allowsComments knows the .json files whose readers take JSONC. The name is in lower case.
func allowsComments(name string) bool {
	folders := []string{".vscode", ".devcontainer", ".zed"}
	stems := []string{
		"tsconfig", "jsconfig", "tsdoc", "typedoc", "tslint", "api-extractor", "eslintrc", "babelrc", "jshintrc", "oxlintrc",
		"devcontainer", "deno", "turbo", "nx", "rush", "biome", "cspell", "markdownlint", "renovate", "wrangler", "pyrightconfig",
		"appsettings", "launchsettings", "language-configuration",
	}
	stem, _, _ := strings.Cut(strings.TrimPrefix(path.Base(name), "."), ".")
	return slices.Contains(stems, stem) || slices.Contains(folders, path.Base(path.Dir(name)))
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

const parseTimeout = 30 * time.Second

// Each script reads a JSON object of texts by path, and answers as parseAll does. It runs none of them.
var (
	//go:embed parse.py
	pythonScript string
	//go:embed parse.js
	nodeScript string
)

// interpreter is a program and its arguments.
type interpreter []string

func interpreterFor(language string) interpreter {
	if language == "python" {
		return interpreter{"python3", "-I", "-S", "-B", "-c", pythonScript}
	}
	return interpreter{"node", "--experimental-vm-modules", "-e", nodeScript}
}

// parse returns nothing if the program is missing or fails. It runs without approval, so nothing in the workspace may affect it.
func (i interpreter) parse(ctx context.Context, texts map[string]string, env tools.Env) map[string]string {
	program := findOutside(i[0], env)
	input, err := json.Marshal(texts)
	if program == "" || err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, parseTimeout)
	defer cancel()
	cmd := exec.Command(program, i[1:]...)
	cmd.Dir, cmd.Env = filepath.Dir(program), slices.Concat(env.Environ, []string{"NODE_OPTIONS="})
	var output bytes.Buffer
	cmd.Stdin, cmd.Stdout = bytes.NewReader(input), &output
	var faults map[string]string
	if env.Runner().RunReader(ctx, cmd) != nil || json.Unmarshal(output.Bytes(), &faults) != nil {
		return nil
	}
	return faults
}

// findOutside looks along PATH, but not in the workspace, where the model could have written the program.
func findOutside(name string, env tools.Env) string {
	var folders []string
	for _, variable := range env.Environ {
		if key, value, _ := strings.Cut(variable, "="); key == "PATH" || key == "Path" {
			folders = filepath.SplitList(value)
		}
	}
	for _, folder := range folders {
		folder, err := filepath.EvalSymlinks(folder)
		if below, _ := filepath.Rel(env.Workspace, folder); err != nil || !filepath.IsAbs(folder) || filepath.IsLocal(below) {
			continue
		}
		if program, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return program
		}
	}
	return ""
}
