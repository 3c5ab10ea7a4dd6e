package check

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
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

// LostLines returns the lines of a file that a new content does not have, in their order. White space does not count.
func LostLines(before, after []byte) (lost []string) {
	squeezed := func(line []byte) string { return string(bytes.Join(bytes.Fields(line), nil)) }
	kept := map[string]int{}
	for line := range bytes.Lines(after) {
		kept[squeezed(line)]++
	}
	for line := range bytes.Lines(before) {
		if key := squeezed(line); kept[key] > 0 {
			kept[key]--
		} else if key != "" {
			lost = append(lost, strings.TrimRight(string(line), "\r\n"))
		}
	}
	return lost
}

// AlteredTests returns a failed check for each test that was there before the task, and of which it has changed or removed lines.
// The commands are those that have passed. A change that the user has let through is not held against it.
func AlteredTests(ctx context.Context, session journal.Session, commands []string, env tools.Env, copies Copies) (checks []journal.Check) {
	nets := journal.Visible(journal.Net(session.Changes))
	excused, scripts := map[string]bool{}, map[string]bool{}
	for to, from := range journal.Moves(nets) {
		excused[from] = IsTest(to)
	}
	for _, step := range session.Steps {
		if intent := step.Intent; intent != nil && intent.Change != nil && intent.Objection != "" {
			excused[intent.Change.Path] = true
		}
	}
	for _, command := range commands {
		for _, script := range shell.Scripts(command) {
			scripts[strings.TrimPrefix(path.Clean(filepath.ToSlash(script)), filepath.ToSlash(env.Workspace)+"/")] = true
		}
	}
	for _, net := range nets {
		if net.Before.Kind != journal.Regular || net.Doubt != "" || excused[net.Path] || !IsTest(net.Path) && !scripts[net.Path] ||
			max(net.Before.Size, net.After.Size) > maxParsed {
			continue
		}
		before, err := copies.Read(net.Before)
		now, _ := readCurrent(net.Path, env)
		lost := LostLines(before, now.content)
		if err == nil && len(lost) > 0 && patch.IsText(before) && (IsTest(net.Path) || checksOtherFiles(ctx, session, net.Path, before, env)) {
			checks = append(checks, newCheck("test", net.Path, fmt.Sprintf("these lines of it were changed or removed:\n%s", strings.Join(lost, "\n"))))
		}
	}
	return checks
}

// checksOtherFiles reports whether a script is a test of other files, and not itself the thing to be changed.
// Such a script refers to another file, and is not the only file that the user has named.
func checksOtherFiles(ctx context.Context, session journal.Session, script string, content []byte, env tools.Env) bool {
	const maxFiles = 5000
	files, _ := builtin.Files(ctx, env.Workspace, maxFiles)
	request := strings.Join(session.Messages, "\n")
	words := map[string]bool{}
	for _, word := range regexp.MustCompile(`[\pL\d_-]+`).FindAll(content, -1) {
		words[string(word)] = true
	}
	refers, namesAnother := false, false
	for _, file := range files {
		if name := path.Base(file); file != script {
			refers = refers || words[strings.TrimSuffix(name, path.Ext(name))]
			namesAnother = namesAnother || strings.Contains(name, ".") && strings.Contains(request, name)
		}
	}
	return refers && (namesAnother || !strings.Contains(request, path.Base(script)))
}
