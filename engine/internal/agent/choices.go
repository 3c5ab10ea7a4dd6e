package agent

import (
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"slices"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/guard"
	"agent/reins/engine/internal/lists"
	"agent/reins/engine/internal/mention"
	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
	"agent/reins/tools/builtin"
	"agent/reins/tools/outline"
)

// This file narrows what a reply's schema allows to the choices that can be right.

// maxQueryRetries is how many failed queries in a row leave a model no other choice than to mend its query.
const maxQueryRetries = 2

func (s *state) narrow(ctx context.Context, session journal.Session, question *model.Question) {
	question.UnneededTools, question.Functions = s.guards.UnneededTools(session), seenFunctions(session)
	question.MayAdd, question.Diagnoses = !mendsCode(session.Request), mendsCode(session.Request)
	if attempt := session.Task.Attempt; mendsCode(session.Request) && attempt > 0 && attempt%2 == 0 { // each way mends faults that the other does not
		question.WithoutBody = func(path, name string) string { return outline.WithoutBody(path, lastRead(session.Steps, path), name) }
	}
	question.Thinks = s.isGuided() && session.Request.Wants == journal.ChangeFiles && !mendsCode(session.Request) // a fix has its diagnosis
	if question.Paths = openablePaths(ctx, session); question.Paths != nil {
		question.Paths = append(question.Paths, s.Tools.State.Paths()...)
	}
	if awaitsNewFiles(session) || session.Request.Wants == journal.ChangeFiles && session.Request.Unsure && namesNewFile(session) { // whatever the form says
		question.UnneededTools = slices.DeleteFunc(slices.Clone(question.UnneededTools), func(tool string) bool { return tool == "write_file" })
	}
	if partNeedsNoFileTool(session) {
		question.UnneededTools = slices.Concat(question.UnneededTools, guard.FileTools)
	}
	if awaitsNewFiles(session) { // an edit could only spoil what they are made from
		question.UnneededTools = append(slices.Clip(question.UnneededTools), "edit_file", "edit_function")
	}
	// Rewriting a function works more often than copying lines, but the fault may lie outside one. So the third attempt of every four, and the last, may do either.
	rewrites := session.Task.Attempt%4 != 3 && s.mayRestart(session) && session.Prefix.Offers("edit_function")
	if rewrites && mendsCode(session.Request) && checkCommands(session.Work) != nil && hasOnlySeenFunctions(session, question.Functions) {
		question.UnneededTools = append(slices.Clip(question.UnneededTools), "edit_file", "write_file")
	}
	if len(session.Steps) == 0 || !isSchemaQuery(session.Steps[0]) || !session.Request.Surely(journal.ReplyOnly) {
		return
	}
	// Given a table to read, a small model counts in its head; given a failed query, it makes an answer up.
	question.Paths = slices.DeleteFunc(question.Paths, builtin.IsTable)
	if failed := failedQueries(session.Steps); failed > 0 && failed <= maxQueryRetries {
		question.Only, question.Varied = "query", question.Varied || failed > 1
	}
}

// lastRead is a small file's text as the model was last shown it, so with its secrets hidden. It is "" if a tool has written the file since.
func lastRead(steps []journal.Step, path string) string {
	for _, step := range slices.Backward(steps) {
		if step.Result == nil || step.Result.Seen[path] == "" {
			continue
		}
		if step.Name == "read_file" && len(step.Result.Output) <= largestStaged {
			return step.Result.Output
		}
		break
	}
	return ""
}

// mendsCode reports whether the request is to fix something, and not by changing its tests.
func mendsCode(request journal.Request) bool {
	return request.Surely(journal.ChangeFiles) && request.Kind == journal.KindFix && request.KeepsTests()
}

// hasOnlySeenFunctions reports whether the model has seen some files besides tests, and each has functions.
func hasOnlySeenFunctions(session journal.Session, functions map[string][]string) bool {
	for name := range session.Seen {
		if functions[name] == nil && !check.IsTest(name) {
			return false
		}
	}
	return len(functions) > 0
}

// failedQueries counts those at the end of the steps.
func failedQueries(steps []journal.Step) (count int) {
	for _, step := range slices.Backward(steps) {
		if step.Name != "query" || step.Staged || step.Result == nil || step.Result.Outcome != journal.Errored {
			break
		}
		count++
	}
	return count
}

// seenFunctions returns, by path, the functions of the files that the task has read or written, but for tests that are to stay.
func seenFunctions(session journal.Session) map[string][]string {
	const maxFiles, maxSize = 20, 256 << 10
	root, err := os.OpenRoot(session.Task.Workspace)
	if err != nil {
		return nil
	}
	defer root.Close()
	functions := map[string][]string{}
	for _, step := range slices.Backward(session.Steps) {
		if step.Result == nil || len(functions) >= maxFiles {
			continue
		}
		for name := range step.Result.Seen {
			info, err := root.Stat(name)
			if _, known := functions[name]; known || err != nil || !info.Mode().IsRegular() || info.Size() > maxSize || check.IsTest(name) && session.Request.KeepsTests() {
				continue
			}
			text, _ := fs.ReadFile(root.FS(), name) // one that cannot be read has none
			functions[name] = outline.Functions(name, string(text))
		}
	}
	maps.DeleteFunc(functions, func(_ string, names []string) bool { return len(names) == 0 })
	return functions
}

// openablePaths returns what the model may read or edit in a small workspace, and nil in a large one.
// Files that are ignored or lie outside count if the user has named them or the task has seen them or tried to write them:
// a write that is refused tells the model to read or edit the file.
func openablePaths(ctx context.Context, session journal.Session) []string {
	paths, all := listedFiles(ctx, session.Task.Workspace)
	if !all {
		return nil
	}
	paths = slices.DeleteFunc(paths, isPlaceholder)
	for _, message := range session.Messages {
		paths = append(paths, mention.Named(message, session.Task.Workspace, nil)...)
	}
	for _, name := range append(slices.Sorted(maps.Keys(session.Seen)), refusedPaths(session)...) {
		if info, err := os.Stat(mention.Path(session.Task.Workspace, name)); err == nil && !info.IsDir() {
			paths = append(paths, name)
		}
	}
	return lists.Distinct(paths)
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
