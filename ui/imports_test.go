package ui_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "agent/reins/"

// layers says which of our own packages the code under each folder may import. The first match counts.
var layers = []struct {
	folder string
	may    []string // each a package, or with "/..." all those under it
	why    string
}{
	{"store/journal", nil, "the events are plain data that every layer shares"},
	{"store", []string{"store/..."}, "what is kept must not depend on who made it or shows it"},
	{"tools", []string{"tools/..."}, "a tool returns its changes as data, and only the gate records them"},
	{"themes", nil, "a palette knows nothing of what it colours"},
	{"engine/transcript", []string{"store/journal"}, "entries derive from the events alone"},
	{"engine/internal/model", []string{"engine/internal/model/...", "engine/internal/tokens", "store/journal", "tools/secret"}, "a model is asked the same way inside a task and outside one"},
	{"engine", []string{"engine/...", "tools/...", "store/..."}, "any front end must be able to drive the engine"},
	{"ui/internal/tui", client, "a screen must work as well when the task runs in another process"},
	{"ui/internal/plain", client, "`run` is a client like the console"},
	{"ui/internal/acp", client, "an editor is a client like the console"},
	{"ui/internal/export", client, "an export is made of the transcript"},
	{"ui/internal/waterfall", client, "a waterfall is made of the trace"},
	{"ui", []string{"ui/...", "engine/...", "themes", "tools/...", "store/..."}, "nothing lies above the command line"},
	{".", []string{"ui"}, "main only starts the command line, and a new top-level package needs a rule here"},
}

// client is all that a front end may know.
var client = []string{"engine", "engine/transcript", "store/journal", "themes", "ui/internal/..."}

func TestImportsPointOneWay(t *testing.T) {
	eachImport(t, func(file, imported string) {
		ours, isOurs := strings.CutPrefix(imported, module)
		for _, layer := range layers {
			if layer.folder == "." || under(file, layer.folder) {
				if isOurs && !matches(ours, layer.may) {
					t.Errorf("%s imports %s, but %s", file, imported, layer.why)
				}
				return
			}
		}
	})
}

func TestOnlyTheFrontEndImportsCharm(t *testing.T) {
	eachImport(t, func(file, imported string) {
		if under(imported, "github.com/charmbracelet") && !under(file, "ui", "themes") {
			t.Errorf("%s imports %s, but the rest of reins must work with no terminal", file, imported)
		}
	})
}

func TestTheToolContractKnowsNoTool(t *testing.T) {
	eachImport(t, func(file, imported string) {
		if path.Dir(file) == "tools" && under(imported, module+"tools/builtin", module+"tools/skill", module+"tools/plugin") {
			t.Errorf("%s imports %s, but every kind of tool builds on the contract", file, imported)
		}
	})
}

func TestTheConsoleKnowsNoCommandLine(t *testing.T) {
	eachImport(t, func(file, imported string) {
		if under(file, "ui/internal/tui") && under(imported, module+"ui/internal/cli", "github.com/spf13") {
			t.Errorf("%s imports %s, but the command line starts the console, never the reverse", file, imported)
		}
	})
}

func matches(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		folder, isTree := strings.CutSuffix(pattern, "/...")
		return name == pattern || isTree && under(name, folder)
	})
}

func under(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}

// eachImport visits the product's files for every operating system, and none of its tests.
func eachImport(t *testing.T, visit func(file, imported string)) {
	t.Helper()
	sawMain := false
	err := fs.WalkDir(os.DirFS(".."), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".") && file != "."):
			return fs.SkipDir
		case path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go"):
			return nil
		}
		sawMain = sawMain || file == "main.go"
		parsed, err := parser.ParseFile(token.NewFileSet(), path.Join("..", file), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			visit(file, strings.Trim(spec.Path.Value, `"`))
		}
		return nil
	})
	if err != nil || !sawMain {
		t.Fatalf("did not read the whole module: %v", err)
	}
}
