package check

import (
	"context"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

const (
	mostParsed  = 64 << 20 // bytes, of all the files together
	mostWritten = 32       // new files from one call; more than that were unpacked, installed or cloned
)

// Copies is where the files of changes are kept.
type Copies interface {
	Read(journal.File) ([]byte, error)
}

// stillParse checks each file that the task has changed, if it is new or parsed before. Old damage is not held against the task.
func stillParse(ctx context.Context, session journal.Session, env tools.Env, copies Copies) []journal.Check {
	changes, room := written(session.Work), int64(mostParsed)
	var files, originals []source
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if file, found := current(name, env); found && languageOf(file) != "" && !IsGiven(file.content, session.Messages) {
			if room -= int64(len(file.content)); room >= 0 {
				files = append(files, file)
			}
		}
	}
	faults := parseAll(ctx, files, env)
	for name, fault := range faults {
		if before := changes[name].Before; fault != "" && before.Kind == journal.Regular && before.Size <= maxParsed {
			if content, err := copies.Read(before); err == nil {
				originals = append(originals, source{name, content})
			}
		}
	}
	earlier := parseAll(ctx, originals, env)
	var checks []journal.Check
	for _, name := range slices.Sorted(maps.Keys(faults)) {
		if fault, parsed := earlier[name]; faults[name] == "" || changes[name].Before.Kind != journal.Regular || parsed && fault == "" {
			checks = append(checks, outcome("syntax", name, faults[name]))
		}
	}
	return checks
}

// written returns, by path, the changes by which the task surely gave a file a text of its own.
func written(work journal.Work) map[string]journal.Change {
	brought := map[string]bool{}
	for _, step := range work.Steps {
		made := slices.DeleteFunc(slices.Clone(step.Changes), func(c journal.Change) bool {
			return c.ByProduct || c.Before.Exists() || c.After.Kind != journal.Regular
		})
		for _, change := range made {
			brought[change.Path] = len(made) > mostWritten
		}
		if step.Intent != nil && step.Intent.Change != nil {
			delete(brought, step.Intent.Change.Path)
		}
	}
	nets := journal.Visible(journal.Net(work.Changes))
	moves, changes := journal.Moves(nets), map[string]journal.Change{}
	for _, net := range nets {
		if net.After.Kind == journal.Regular && net.After.Hash != net.Before.Hash && net.Doubt == "" && moves[net.Path] == "" && !brought[net.Path] {
			changes[net.Path] = net.Change
		}
	}
	return changes
}

// current reads a file as it is now, since the user may have mended it.
func current(name string, env tools.Env) (file source, found bool) {
	opened, err := os.OpenFile(locate(env.Workspace, name), os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe would be waited on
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

// IsGiven reports whether one of the user's messages has a file's whole content, word for word. Its syntax is then their choice.
func IsGiven(content []byte, messages []string) bool {
	text := strings.TrimSpace(source{content: content}.text())
	return text != "" && slices.ContainsFunc(messages, func(message string) bool { return strings.Contains(strings.ReplaceAll(message, "\r\n", "\n"), text) })
}
