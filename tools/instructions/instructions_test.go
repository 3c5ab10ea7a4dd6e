package instructions_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/tools/instructions"
)

// load lays out files, of which one that holds "-> TARGET" is a link, and loads the instructions for repo/app.
func load(t *testing.T, files map[string]string) (loaded, faults string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", filepath.Join(root, "home"))
	for name, content := range files {
		path := filepath.Join(root, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(content), 0o644))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	found, problems := instructions.Load(filepath.Join(root, "config"), filepath.Join(root, "repo", "app"))
	for _, file := range found {
		loaded += fmt.Sprintf("%s: %s;", strings.TrimPrefix(file.Name, root), file.Text)
	}
	return loaded, fmt.Sprint(problems)
}

func TestInstructionsComeInOrder(t *testing.T) {
	type files = map[string]string
	for name, c := range map[string]struct {
		files       files
		want, fault string
	}{
		"the user's, the top's and the workspace's": {
			files{"config/AGENTS.md": "a", "AGENTS.md": "above", "repo/.git/HEAD": "", "repo/CLAUDE.md": "b", "repo/app/AGENTS.md": "c", "repo/app/CLAUDE.md": "second"},
			"/config/AGENTS.md: a;../CLAUDE.md: b;AGENTS.md: c;", "[]",
		},
		"with no repository":   {files{"repo/AGENTS.md": "above", "repo/app/AGENTS.md": "c"}, "AGENTS.md: c;", "[]"},
		"as Windows saves one": {files{"repo/app/AGENTS.md": "\xff\xfe\xfc\x00\r\x00\n\x00"}, "AGENTS.md: ü\n;", "[]"},
		"with a BOM and CRLF":  {files{"repo/app/AGENTS.md": "\uFEFFü\r\n"}, "AGENTS.md: ü\n;", "[]"},
		"in big-endian UTF-16": {files{"repo/app/AGENTS.md": "\xfe\xff\x00\xfc\x00\n"}, "AGENTS.md: ü\n;", "[]"},
		"with none":            {files{"repo/app/a": ""}, "", "[]"},
		"imports that go round": {
			files{"repo/app/CLAUDE.md": "See @doc/a.md.", "repo/app/doc/a.md": "@b.txt @../CLAUDE.md", "repo/app/doc/b.txt": "@a.md"},
			"CLAUDE.md: See @doc/a.md.;doc/a.md: @b.txt @../CLAUDE.md;doc/b.txt: @a.md;", "[]",
		},
		"what only looks like an import": {
			files{"repo/app/AGENTS.md": "`@a.md` me@a.md @none.md @a.json", "repo/app/a.md": "x", "repo/app/a.json": "x"},
			"AGENTS.md: `@a.md` me@a.md @none.md @a.json;", "[]",
		},
		"the user's import from home":  {files{"config/AGENTS.md": "@~/a.md", "home/a.md": "x", "repo/app/a": ""}, "/config/AGENTS.md: @~/a.md;/home/a.md: x;", "[]"},
		"a project's import from home": {files{"repo/app/AGENTS.md": "@~/a.md", "home/a.md": "x"}, "AGENTS.md: @~/a.md;", "outside the project"},
		"a link out":                   {files{"repo/app/AGENTS.md": "-> ../../key", "key": "x"}, "", "outside the project"},
		"a link to secrets":            {files{"repo/app/AGENTS.md": "-> .env", "repo/app/.env": "x"}, "", "usually holds secrets"},
	} {
		t.Run(name, func(t *testing.T) {
			if loaded, faults := load(t, c.files); loaded != c.want || !strings.Contains(faults, c.fault) {
				t.Errorf("got %q with the faults %s; want %q and %s", loaded, faults, c.want, c.fault)
			}
		})
	}
}
