package check

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agent/reins/tools"
)

// maxParsed is the size of the largest file whose syntax is checked, in bytes.
const maxParsed = 1 << 20

// source is a file to parse.
type source struct {
	path    string
	content []byte
}

// Breaks returns the syntax error that a change would put into a new file or one that parses now, or "".
func Breaks(ctx context.Context, change tools.Change, env tools.Env) string {
	if len(change.New) == 0 || max(len(change.Old), len(change.New)) > maxParsed {
		return ""
	}
	fault := parseAll(ctx, []source{{path: change.Path, content: change.New}}, env)[change.Path]
	if fault == "" || len(change.Old) == 0 {
		return fault
	}
	if before, parsed := parseAll(ctx, []source{{path: change.Path, content: change.Old}}, env)[change.Path]; !parsed || before != "" {
		return ""
	}
	return fault
}

// parseAll returns each file's first syntax error, or "", by path. A file that cannot be judged has no entry.
func parseAll(ctx context.Context, files []source, env tools.Env) map[string]string {
	faults := map[string]string{}
	batches := map[string]map[string]string{} // texts by language and path, as a program is slow to start
	for _, file := range files {
		language, text := languageOf(file), file.text()
		if language == "" || strings.Contains(text, "\x00") {
			continue
		}
		if parse := parserFor(language); parse == nil {
			if batches[language] == nil {
				batches[language] = map[string]string{}
			}
			batches[language][file.path] = text
		} else if err := parse(text); err == nil {
			faults[file.path] = ""
		} else if !errors.Is(err, errUnsure) {
			faults[file.path] = err.Error()
		}
	}
	for language, texts := range batches {
		maps.Copy(faults, interpreterFor(language).parse(ctx, texts, env))
	}
	return faults
}

func (s source) text() string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), s.content) // it replaces bad input, and never fails
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// languageOf is "" for a file whose syntax is not checked.
func languageOf(file source) string {
	name := strings.ToLower(filepath.ToSlash(file.path))
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if folder == "testdata" || strings.Trim(folder, "_") == "fixtures" { // these are often broken on purpose
			return ""
		}
	}
	switch extension := path.Ext(name); extension {
	case ".go", ".toml", ".yaml", ".jsonc":
		return extension[1:]
	case ".yml":
		return "yaml"
	case ".json":
		if allowsComments(name) {
			return "jsonc"
		}
		return "json"
	case ".ipynb":
		return "json"
	case ".py", ".pyi":
		return "python"
	case ".js", ".mjs", ".cjs":
		return "javascript"
	case ".sh", ".bash", "":
		if first, _, _ := strings.Cut(file.text(), "\n"); strings.HasPrefix(first, "#!") {
			return languageRunBy(first)
		} else if extension != "" {
			return "shell"
		}
	}
	return ""
}

func languageRunBy(shebang string) string {
	for word := range strings.FieldsSeq(shebang) {
		switch path.Base(word) {
		case "sh", "bash", "dash":
			return "shell"
		case "python3":
			return "python"
		case "node":
			return "javascript"
		}
	}
	return ""
}
