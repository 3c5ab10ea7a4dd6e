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
	"unicode"

	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
)

var pathLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w./-]*\w`) })

// namedFiles returns the files that a message names: by their path, or by the last part of a listed one.
func namedFiles(message, workspace string, listed []string) (named []string) {
	message = strings.ReplaceAll(message[:min(len(message), mostScanned)], workspace+"/", "")
	for _, word := range pathLike().FindAllString(message, -1) {
		if info, err := os.Stat(inWorkspace(workspace, word)); err == nil && info.Mode().IsRegular() {
			named = append(named, path.Clean(word))
		} else if !isPlainWord(word) {
			named = append(named, called(word, listed)...)
		}
	}
	for _, file := range listed { // those with spaces, or in a script that has none
		if pathLike().FindString(file) != file && strings.Contains(message, file) {
			named = append(named, file)
		}
	}
	return distinct(named)
}

// isPlainWord keeps "run" or "test" in a sentence from naming a script in some folder.
func isPlainWord(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) })
}

// underTest returns the listed files that the named tests are named after.
func underTest(named, listed []string) (subjects []string) {
	untested := strings.NewReplacer("test_", "", "_test", "", ".test", "", ".spec", "", "_spec", "", "Test.", ".")
	for _, name := range named {
		if subject := untested.Replace(path.Base(name)); subject != path.Base(name) {
			subjects = append(subjects, called(subject, listed)...)
		}
	}
	return subjects
}

// called returns the one listed file with this last part, if there is only one.
func called(base string, listed []string) []string {
	if same := slices.DeleteFunc(slices.Clone(listed), func(file string) bool { return path.Base(file) != base }); len(same) == 1 {
		return same
	}
	return nil
}

// openablePaths returns what the model may read or edit in a small workspace, and nil in a large one.
// Files that are ignored or lie outside count if the user has named them or the task has seen them or tried to write them:
// a write that is refused tells the model to read or edit the file.
func openablePaths(ctx context.Context, session journal.Session) []string {
	paths, all := builtin.Files(ctx, session.Task.Workspace, mostListedFiles)
	if !all {
		return nil
	}
	for _, message := range session.Messages {
		paths = append(paths, namedFiles(message, session.Task.Workspace, nil)...)
	}
	for _, name := range append(slices.Sorted(maps.Keys(session.Seen)), refusedPaths(session)...) {
		if info, err := os.Stat(inWorkspace(session.Task.Workspace, name)); err == nil && !info.IsDir() {
			paths = append(paths, name)
		}
	}
	return distinct(paths)
}

// refusedPaths returns the paths in the task's calls of write_file that ended in an error.
func refusedPaths(session journal.Session) (paths []string) {
	for _, step := range session.Steps {
		var arguments struct{ Path string }
		if step.Name == "write_file" && step.Result != nil && step.Result.Outcome == journal.Errored && json.Unmarshal([]byte(step.Arguments), &arguments) == nil {
			paths = append(paths, arguments.Path)
		}
	}
	return paths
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
