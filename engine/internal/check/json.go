package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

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
