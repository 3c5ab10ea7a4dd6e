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

// narrower narrows what a reply's schema allows to the choices that can be right.
type narrower struct{ *state }

// maxQueryRetries is how many failed queries in a row leave a model no other choice than to mend its query.
const maxQueryRetries = 2

func (n narrower) narrow(ctx context.Context, session journal.Session, question *model.Question) {
	question.Functions = seenFunctions(session)
	if question.Paths = openablePaths(ctx, session); question.Paths != nil {
		question.Paths = append(question.Paths, n.Tools.State.Paths()...)
	}
	question.UnneededTools = n.unneededTools(session, question.Functions)
	n.setManner(session, question)
	holdToQueries(session, question)
	if lacksSource(session) || n.isGuided() && n.onlyPlans() && hasLookedEnough(session) {
		question.Only = "answer"
	}
}

// setManner says how the model is to go about a change. A fix has a diagnosis, and any other a line of thought.
func (n narrower) setManner(session journal.Session, question *model.Question) {
	question.Varied = question.Varied || n.isGuided() && hasJustRefusedWrite(session)
	if !mendsCode(session.Request) {
		question.MayAdd, question.Thinks = true, n.isGuided() && session.Request.Wants == journal.ChangeFiles
		return
	}
	question.Diagnoses = true
	if attempt := session.Task.Attempt; attempt > 0 && attempt%2 == 0 { // each way mends faults that the other does not
		question.WithoutBody = func(path, name string) string { return outline.WithoutBody(path, lastRead(session.Steps, path), name) }
	}
}

// hasJustRefusedWrite reports whether the last call was a file tool's that changed nothing, with no text to copy from in its result.
// At a temperature of 0, the model would make the same call again.
func hasJustRefusedWrite(session journal.Session) bool {
	last, found := lastResult(session)
	return found && slices.Contains(guard.FileTools, last.Name) && !last.Changed() && !last.Result.Quotes
}

// lastResult returns the last step of the present message or part, if it has ended.
func lastResult(session journal.Session) (step journal.Step, found bool) {
	if steps := session.Steps[session.JobStart:]; len(steps) > 0 {
		step = steps[len(steps)-1]
	}
	return step, step.Result != nil
}

func (n narrower) unneededTools(session journal.Session, functions map[string][]string) []string {
	unneeded := slices.Clone(n.guards.UnneededTools(session))
	switch {
	case partNeedsNoFileTool(session), n.Settings.Planning():
		return append(unneeded, guard.FileTools...)
	case awaitsNewFiles(session): // an edit could only spoil what they are made from
		return append(unneeded, "edit_file", "edit_function")
	case n.mustRewriteFunction(session, functions):
		return append(unneeded, "edit_file", "write_file")
	}
	return unneeded
}

// mustRewriteFunction reports whether a fix may only rewrite a function, which works more often than copying lines.
// The fault may lie outside one. So with a check, the third attempt of every four and the last may do either,
// and with none, the request must name a function, or the model must have failed to copy one's text.
// Any other change that names a function is held to it once the model has babbled, as it does when it copies out a whole file.
func (n narrower) mustRewriteFunction(session journal.Session, functions map[string][]string) bool {
	switch {
	case !session.Prefix.Offers("edit_function") || !hasOnlySeenFunctions(session, functions):
		return false
	case !mendsCode(session.Request):
		return session.Request.Surely(journal.ChangeFiles) && hasBabbledSinceLastCall(session) && namesFunction(session, functions)
	case checkCommands(session.Work) != nil:
		return session.Task.Attempt%4 != 3 && n.mayRestart(session)
	}
	last, found := lastResult(session)
	if !found || last.Staged {
		return namesFunction(session, functions)
	}
	return outline.Functions(pathOf(last.Call), last.Result.Quoted()) != nil
}

func namesFunction(session journal.Session, functions map[string][]string) bool {
	words := mention.Words(presentJob(session))
	return slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(functions))...), func(name string) bool { return slices.Contains(words, name) })
}

func hasBabbledSinceLastCall(session journal.Session) bool {
	for _, event := range slices.Backward(session.Conversation) {
		if reply, _ := event.Body.(journal.Reply); reply.Babbled || len(reply.Calls) > 0 {
			return reply.Babbled
		} else if _, isMessage := event.Body.(journal.Message); isMessage {
			break
		}
	}
	return false
}

// holdToQueries keeps a model that has been shown the tables from reading one, where it would count in its head.
// Given a failed query, it would make an answer up.
func holdToQueries(session journal.Session, question *model.Question) {
	if len(session.Steps) == 0 || !isSchemaQuery(session.Steps[0]) {
		return
	}
	awaitsNew := awaitsNewFiles(session)
	if !awaitsNew && !mayOnlyAsk(session) {
		return
	}
	question.Paths = slices.DeleteFunc(question.Paths, builtin.IsTable)
	isUntried := !slices.ContainsFunc(session.Steps, func(step journal.Step) bool { return !step.Staged })
	if awaitsNew && isUntried && slices.ContainsFunc(mention.Named(latestMessage(session), session.Task.Workspace, nil), builtin.IsTable) {
		question.UnneededTools = append(question.UnneededTools, "write_file") // it has seen only a sample row
	}
	if failed := failedQueries(session.Steps); failed > 0 && failed <= maxQueryRetries {
		question.Only, question.Varied = "query", question.Varied || failed > 1
	}
}

// mayOnlyAsk reports whether the form says that only a reply is wanted, or is unsure and the model has not tried to write.
func mayOnlyAsk(session journal.Session) bool {
	request := session.Request
	return request.Surely(journal.ReplyOnly) || request.Wants != "" && !request.Surely(journal.ChangeFiles) && !slices.ContainsFunc(session.Steps, guard.TriedToChange)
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
	listed := listFiles(ctx, session.Task.Workspace)
	if !listed.isWhole || session.Setup.Folders != nil {
		return nil
	}
	paths := slices.DeleteFunc(listed.files, isPlaceholder)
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
		if step.Name != "write_file" || step.Result == nil || step.Result.Outcome != journal.Errored {
			continue
		}
		if name := pathOf(step.Call); name != "" {
			paths = append(paths, name)
		}
	}
	return paths
}

func pathOf(call journal.Call) string {
	var arguments struct{ Path string }
	_ = json.Unmarshal([]byte(call.Arguments), &arguments) // what does not parse has none
	return arguments.Path
}
