package check

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agent/reins/engine/internal/workspace/patch"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/tools/shell"
)

const sourceExtensions = `go|py|[cm]?[jt]sx?|rb|rs|java|kt|scala|swift|c|cc|cpp|cs|php|sh|lua|pl|t|exs?|dart`

var testPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|/)((test[_-][^/]*|tests?|conftest|[^/]*[._-](tests?|spec|unittest)|[^/]*(?-i:Tests?|Spec)|(?-i:Test[A-Z])[^/]*)\.(` +
		sourceExtensions + `)|[^/]*\.bats)$|(^|/)(tests?|__tests__|spec)/.*\.(` + sourceExtensions + `|snap|golden)$`)
})

// IsTest reports whether a path is one that test runners look for.
func IsTest(name string) bool {
	if filepath.IsAbs(name) { // the folders above a workspace say nothing about a file
		name = filepath.Base(name)
	}
	return testPath().MatchString(name)
}

var (
	word       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\d_-]+`) })
	importLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(import\b|from \S+ import\b|use |(const|let|var) .*= require\()`)
	})
)

// LostLines returns the lines of a file that a new content does not have, in their order. White space does not count.
// Nor does an import whose names are all still there, since a new test often needs one more.
func LostLines(before, after []byte) (lost []string) {
	squeezed := func(line []byte) string { return string(bytes.Join(bytes.Fields(line), nil)) }
	kept, words := map[string]int{}, sync.OnceValue(func() map[string]bool { return wordsIn(after) })
	for line := range bytes.Lines(after) {
		kept[squeezed(line)]++
	}
	isGone := func(name []byte) bool { return !words()[string(name)] }
	for line := range bytes.Lines(before) {
		if key := squeezed(line); kept[key] > 0 {
			kept[key]--
		} else if key != "" && (!importLine().Match(line) || slices.ContainsFunc(word().FindAll(line, -1), isGone)) {
			lost = append(lost, strings.TrimRight(string(line), "\r\n"))
		}
	}
	return lost
}

func wordsIn(content []byte) map[string]bool {
	words := map[string]bool{}
	for _, found := range word().FindAll(content, -1) {
		words[string(found)] = true
	}
	return words
}

// Measure is the commands that a task is judged by.
type Measure struct {
	Commands []string
	FailedAt int // how many steps the task had made when one of them last failed; negative if none has
}

// AlteredTests returns a failed check for each test that was there before the task, and by whose change the commands may pass:
// it has lost lines, or nothing but tests has changed since they failed. A change that the user has let through does not count.
func AlteredTests(ctx context.Context, session journal.Session, measure Measure, env tools.Env, copies Copies) (checks []journal.Check) {
	scripts := map[string]bool{}
	for _, command := range measure.Commands {
		for _, script := range shell.Scripts(command) {
			scripts[strings.TrimPrefix(path.Clean(filepath.ToSlash(script)), filepath.ToSlash(env.Workspace)+"/")] = true
		}
	}
	nets := journal.Visible(journal.Net(slices.Concat(stillAltered(session, env), session.Changes)))
	suspects, excused := aloneSinceFailure(session.Steps, measure.FailedAt), map[string]bool{}
	for to, from := range journal.Moves(nets) { // a test that has only moved may no longer be found
		excused[from] = IsTest(to) && (session.Request.Kind == journal.KindMove || !OnlyTestsChanged(session.Changes))
	}
	for _, step := range session.Steps {
		if intent := step.Intent; intent != nil && intent.Change != nil && intent.Objection != "" {
			excused[intent.Change.Path] = true
		}
	}
	for _, net := range nets {
		if net.Before.Kind != journal.Regular || net.Doubt != "" || excused[net.Path] || !IsTest(net.Path) && !scripts[net.Path] ||
			max(net.Before.Size, net.After.Size) > maxParsed {
			continue
		}
		before, err := copies.Read(net.Before)
		if err != nil || !patch.IsText(before) || !IsTest(net.Path) && !checksOtherFiles(ctx, session, net.Path, before, env) {
			continue
		}
		now, _ := readCurrent(net.Path, env)
		if lost := LostLines(before, now.content); len(lost) > 0 {
			checks = append(checks, newCheck("test", net.Path, "these lines of it were changed or removed:\n"+strings.Join(lost, "\n")))
		} else if suspects[net.Path] && !bytes.Equal(before, now.content) {
			checks = append(checks, newCheck("test", net.Path, "it failed, and nothing but tests has changed since"))
		}
	}
	return checks
}

// stillAltered returns the changes to tests that an earlier task failed on, where no one has touched the file since.
func stillAltered(session journal.Session, env tools.Env) []journal.Change {
	return slices.DeleteFunc(slices.Clone(session.AlteredTests), func(change journal.Change) bool {
		now, found := readCurrent(change.Path, env)
		isOwn := slices.ContainsFunc(session.Changes, func(own journal.Change) bool { return own.Path == change.Path })
		return !isOwn && (found != change.After.Exists() || found && fmt.Sprintf("%x", sha256.Sum256(now.content)) != change.After.Hash)
	})
}

// aloneSinceFailure returns the tests that were first changed after a failure, if nothing else has changed since.
// One that was changed before may have failed by the model's own new lines.
func aloneSinceFailure(steps []journal.Step, failedAt int) map[string]bool {
	if failedAt < 0 {
		return nil
	}
	paths := map[string]bool{}
	for _, step := range steps[failedAt:] {
		if step.Changed() && !OnlyTestsChanged(step.Changes) {
			return nil
		}
		for _, change := range step.Changes {
			paths[change.Path] = true
		}
	}
	for _, step := range steps[:failedAt] {
		for _, change := range step.Changes {
			delete(paths, change.Path)
		}
	}
	return paths
}

// OnlyTestsChanged reports whether some changes leave no file different but tests.
func OnlyTestsChanged(changes []journal.Change) bool {
	return !slices.ContainsFunc(journal.Visible(journal.Net(changes)), func(net journal.NetChange) bool { return !net.IsFolder() && !IsTest(net.Path) })
}

// checksOtherFiles reports whether a script is a test of other files, and not itself the thing to be changed.
// Such a script refers to another file, and is not the only file that the user has named.
func checksOtherFiles(ctx context.Context, session journal.Session, script string, content []byte, env tools.Env) bool {
	const maxFiles = 5000
	files, _ := builtin.Files(ctx, env.Workspace, maxFiles)
	request := strings.Join(session.Messages, "\n")
	words := wordsIn(content)
	refers, namesAnother := false, false
	for _, file := range files {
		if name := path.Base(file); file != script {
			refers = refers || words[strings.TrimSuffix(name, path.Ext(name))]
			namesAnother = namesAnother || strings.Contains(name, ".") && strings.Contains(request, name)
		}
	}
	return refers && (namesAnother || !strings.Contains(request, path.Base(script)))
}
