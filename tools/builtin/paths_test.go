package builtin_test

import (
	"os"
	"strings"
	"testing"

	"agent/reins/tools"
)

func callsOn(path string) map[string]args {
	return map[string]args{
		"read_file":  {"path": path},
		"list_files": {"path": path},
		"search":     {"path": path, "pattern": "secret"},
		"write_file": {"path": path, "content": "x"},
		"edit_file":  {"path": path, "old_string": "secrets", "new_string": "x"},
	}
}

func TestNothingOutsideIsToldBeforeApproval(t *testing.T) {
	w := newWorkspace(t)
	t.Setenv("HOME", w.path("../outside"))
	w.put("../outside/note.txt", "secret\n")
	w.put("../outside/blob", "\x00")
	w.put("../work-next-door/a.txt", "secret\n")
	w.link("door", w.path("../outside"))
	w.link("dangling", "../outside/not/yet")
	w.link("hop", "dangling")
	w.link("loop", "loop")
	for _, path := range []string{
		"../outside/note.txt", "../outside/absent", "../outside/blob", "../outside/note.txt/x", "../work-next-door/a.txt", "..", "~/note.txt",
		w.path("../outside/note.txt"), "door", "door/note.txt", "door/new/deep.txt", "door/../a.txt", "absent/../door/note.txt", "dangling", "hop/x", "loop",
	} {
		for tool, arguments := range callsOn(path) {
			if action, err := w.prepare(tool, arguments); err != nil || action.Effect != tools.Risky || action.Why != "outside the workspace" {
				t.Errorf("%s %s: %s, %q, %v", tool, path, action.Effect, action.Why, err)
			}
		}
	}
	w.lacks("../outside/new")

	w.gives("read_file", args{"path": "~/note.txt"}, "secret\n")
	w.fails("edit_file", callsOn("door/note.txt")["edit_file"], "closest", "secret")
	w.fails("write_file", callsOn("loop")["write_file"], "symbolic links")
	w.succeeds("write_file", callsOn("hop")["write_file"])
	w.holds("../outside/not/yet", "x")
}

func TestEveryWayToNameAFileInsideIsTheSame(t *testing.T) {
	w := newWorkspace(t)
	w.put("src/a.txt", "secrets\n")
	w.link("absolute", w.path("src"))
	w.link("../alias", "work")
	for _, path := range []string{"./src//a.txt", w.path("src/a.txt"), "../work/src/a.txt", "absolute/a.txt", w.path("../alias/src/a.txt")} {
		for tool, arguments := range callsOn(path) {
			if action := w.mustPrepare(tool, arguments); action.Effect == tools.Risky || !strings.HasSuffix(action.Subject, "src/a.txt") {
				t.Errorf("%s %s: %+v", tool, path, action)
			}
		}
		w.gives("read_file", args{"path": path}, "secrets\n")
	}
	if len(w.env.Seen) != 1 || w.env.Seen["src/a.txt"] == "" {
		t.Errorf("seen as %v", w.env.Seen)
	}
}

func TestWritesUnderGitAndReinsAreRisky(t *testing.T) {
	w := newWorkspace(t)
	w.put(".git/config", "")
	w.put("settings/config.toml", "")
	w.link("innocent", ".git/config")
	w.link(".reins", "settings")
	for path, why := range map[string]string{
		".git/hooks/pre-commit": "writes under .git", ".GIT/config": "writes under .git", "sub/.git": "writes under .git", "innocent": "writes under .git",
		".reins/config.toml": "writes under .reins", "settings/config.toml": "writes under .reins", "a/.Reins/b": "writes under .reins",
		".gitignore": "", ".github/ci.yml": "", "settings.toml": "",
	} {
		if action := w.mustPrepare("write_file", callsOn(path)["write_file"]); action.Why != why || (action.Effect == tools.Risky) != (why != "") {
			t.Errorf("%s: %s, %q", path, action.Effect, action.Why)
		}
	}
}

func TestAPathIsCheckedAgainAtUse(t *testing.T) {
	for _, target := range []string{"../outside", ".git"} {
		for tool, arguments := range callsOn("sub/a.txt") {
			w := newWorkspace(t)
			w.put("sub/a.txt", "secrets\n")
			w.put(target+"/a.txt", "secrets\n")
			action := w.mustPrepare(tool, arguments)
			w.must(os.RemoveAll(w.path("sub")))
			w.link("sub", target)
			w.expect(action.Run(t.Context()), true, "link")
			w.holds(target+"/a.txt", "secrets\n")
		}
	}
}
