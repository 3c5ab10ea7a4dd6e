package check

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// maxParsed is the size of the largest file whose syntax is checked, in bytes.
const maxParsed = 1 << 20

const (
	maxParsedTotal = 64 << 20 // bytes, of all the files together
	maxWritten     = 32       // new files from one call; more than that were unpacked, installed or cloned
)

// Copies gives the earlier content of a changed file.
type Copies interface {
	Read(journal.File) ([]byte, error)
}

// source is a file to parse.
type source struct {
	path    string
	content []byte
}

func (s source) text() string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), s.content) // it replaces bad input, and never fails
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// checkSyntax checks each file that the task has changed, if it is new or parsed before. Old damage is not held against the task.
func checkSyntax(ctx context.Context, session journal.Session, env tools.Env, copies Copies) []journal.Check {
	changes, room := writtenFiles(session.Work), int64(maxParsedTotal)
	var files, originals []source
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if file, found := readCurrent(name, env); found && languageOf(file) != "" && !IsGiven(nil, file.content, session.Messages) {
			if room -= int64(len(file.content)); room >= 0 {
				files = append(files, file)
			}
		}
	}
	faults := parseAll(ctx, files, env)
	for name, fault := range faults {
		if before := changes[name].Before; fault != "" && before.Kind == journal.Regular && before.Size <= maxParsed {
			now, _ := readCurrent(name, env)
			if content, err := copies.Read(before); err == nil && !IsGiven(content, now.content, session.Messages) {
				originals = append(originals, source{name, content})
			}
		}
	}
	earlier := parseAll(ctx, originals, env)
	var checks []journal.Check
	for _, name := range slices.Sorted(maps.Keys(faults)) {
		if fault, parsed := earlier[name]; faults[name] == "" || changes[name].Before.Kind != journal.Regular || parsed && fault == "" {
			checks = append(checks, newCheck("syntax", name, faults[name]))
		}
	}
	return checks
}

// writtenFiles returns, by path, the changes in which the task surely wrote a file's text. A file that it only moved or unpacked is left out.
func writtenFiles(work journal.Work) map[string]journal.Change {
	unpacked := map[string]bool{}
	for _, step := range work.Steps {
		made := slices.DeleteFunc(slices.Clone(step.Changes), func(c journal.Change) bool {
			return c.ByProduct || c.Before.Exists() || c.After.Kind != journal.Regular
		})
		for _, change := range made {
			unpacked[change.Path] = len(made) > maxWritten
		}
		if step.Intent != nil && step.Intent.Change != nil {
			delete(unpacked, step.Intent.Change.Path)
		}
	}
	nets := journal.Visible(journal.Net(work.Changes))
	moves, changes := journal.Moves(nets), map[string]journal.Change{}
	for _, net := range nets {
		if net.After.Kind == journal.Regular && net.After.Hash != net.Before.Hash && net.Doubt == "" && moves[net.Path] == "" && !unpacked[net.Path] {
			changes[net.Path] = net.Change
		}
	}
	return changes
}

// readCurrent reads a file as it is now, since the user may have mended it.
func readCurrent(name string, env tools.Env) (file source, found bool) {
	opened, err := os.OpenFile(absolute(env.Workspace, name), os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe would be waited on
	if err != nil {
		return file, false
	}
	defer opened.Close()
	if info, err := opened.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > maxParsed {
		return file, false
	}
	content, err := io.ReadAll(io.LimitReader(opened, maxParsed))
	return source{name, content}, err == nil
}

// IsGiven reports whether one of the user's messages has, word for word, a file's whole content or all that was added to it.
// Its syntax is then their choice.
func IsGiven(before, after []byte, messages []string) bool {
	isQuoted := func(text string) bool {
		text = strings.TrimSpace(text)
		return text != "" && slices.ContainsFunc(messages, func(message string) bool { return strings.Contains(strings.ReplaceAll(message, "\r\n", "\n"), text) })
	}
	return isQuoted(source{content: after}.text()) || len(LostLines(before, after)) == 0 && isQuoted(strings.Join(LostLines(after, before), "\n"))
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
