package engine

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

const guidedMode = "guided"

// What a guided model is shown unasked. Each line costs a slow model time, so these are small.
const (
	mostListedFiles = 60 // a workspace with no more than this is small
	mostListedBytes = 1500
	mostStaged      = 3
	largestStaged   = 4096    // bytes
	mostScanned     = 8 << 10 // bytes of a message in which to look for names
)

var pathLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w./-]*\w`) })

// brief adds to a new message what the model should know at once: the checks, and for a guided one, the files.
func (t *task) brief(ctx context.Context) error {
	session := t.log.session()
	message, isNew := session.Conversation[len(session.Conversation)-1].Body.(journal.Message)
	t.announceChecks()
	if !isNew || session.Prefix.Mode != guidedMode {
		return nil
	}
	files, all := tools.Files(ctx, session.Task.Workspace, mostListedFiles)
	if hint := listing(files, all); offers(session.Prefix, "list_files") && lastListing(session.Conversation) != hint {
		t.log.record(journal.Hint{Text: hint})
	}
	if !offers(session.Prefix, "read_file") {
		return nil
	}
	named := slices.DeleteFunc(namedFiles(message.Text, session.Task.Workspace, files), func(name string) bool {
		return session.Seen[name] != "" || !isSmallAndInside(session.Task.Workspace, name)
	})
	for _, name := range named[:min(len(named), mostStaged)] {
		encoded, _ := json.Marshal(name) // a string always encodes
		call := journal.Call{ID: randomID(5)[:9], Name: "read_file", Arguments: `{"path": ` + string(encoded) + `}`} // nine characters, as every server takes
		t.log.record(journal.Reply{Staged: true, Calls: []journal.Call{call}})
		if err := t.gate(ctx, call, false); err != nil {
			return err
		}
	}
	return nil
}

const listingLead = "Files in the workspace: "

func listing(files []string, all bool) string {
	if len(files) == 0 {
		return listingLead + "none yet"
	}
	text := strings.Join(files, ", ")
	for len(text) > mostListedBytes {
		files, all = files[:len(files)-1], false
		text = strings.Join(files, ", ")
	}
	if !all {
		text += ", and more"
	}
	return listingLead + text
}

func lastListing(conversation []journal.Event) string {
	for _, event := range slices.Backward(conversation) {
		if hint, isHint := event.Body.(journal.Hint); isHint && strings.HasPrefix(hint.Text, listingLead) {
			return hint.Text
		}
	}
	return ""
}

// namedFiles returns the files that a message names: by their path, or by the last part of a listed one.
func namedFiles(message, workspace string, listed []string) (named []string) {
	message = strings.ReplaceAll(message[:min(len(message), mostScanned)], workspace+"/", "")
	for _, word := range pathLike().FindAllString(message, -1) {
		if info, err := os.Stat(inWorkspace(workspace, word)); err == nil && info.Mode().IsRegular() {
			named = append(named, path.Clean(word))
		} else if same := slices.DeleteFunc(slices.Clone(listed), func(file string) bool { return path.Base(file) != word }); len(same) == 1 {
			named = append(named, same[0])
		}
	}
	for _, file := range listed { // those with spaces, or in a script that has none
		if pathLike().FindString(file) != file && strings.Contains(message, file) {
			named = append(named, file)
		}
	}
	return distinct(named)
}

// openablePaths returns what the model may read or edit in a small workspace, and nil in a large one.
// Files that are ignored or lie outside count if the user has named them or the task has seen them.
func openablePaths(ctx context.Context, session journal.Session) []string {
	paths, all := tools.Files(ctx, session.Task.Workspace, mostListedFiles)
	if !all {
		return nil
	}
	for _, message := range session.Messages {
		paths = append(paths, namedFiles(message, session.Task.Workspace, nil)...)
	}
	return distinct(append(paths, slices.Sorted(maps.Keys(session.Seen))...))
}

func isSmallAndInside(workspace, name string) bool {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return false
	}
	defer root.Close()
	info, err := root.Stat(name)
	return err == nil && info.Size() <= largestStaged
}

func inWorkspace(workspace, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(workspace, name)
}

func offers(prefix journal.Prefix, name string) bool {
	return slices.ContainsFunc(prefix.Tools, func(tool journal.Tool) bool { return tool.Name == name })
}

// distinct drops the later copies of each item, in place.
func distinct(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item string) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}
