package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func inProtectedProject(t *testing.T, tweaks ...func(*engine.Config)) *rig {
	r := newRig(t, fakemodel.OpenAI, append(tweaks, func(c *engine.Config) {
		c.Protect = []string{"setup.py", "./src/tests/", "**/*.lock", "linked"}
	})...)
	r.must(os.MkdirAll(filepath.Join(r.workspace, "src/tests"), 0o755))
	r.must(os.Symlink("target", filepath.Join(r.workspace, "linked")))
	r.must(os.Symlink("setup.py", filepath.Join(r.workspace, "alias")))
	for _, name := range []string{"setup.py", "src/tests/a.sh", "src/b.lock", "target", "src/free"} {
		r.put(name, "echo 1\n")
	}
	return r
}

func (r *rig) protectedPathsStand() {
	r.Helper()
	equal(r, r.file("setup.py")+r.file("src/tests/a.sh")+r.file("src/b.lock")+r.file("linked")+r.file("src/tests/new"), strings.Repeat("echo 1\n", 4))
}

func TestFileToolsRefuseProtectedPaths(t *testing.T) {
	for _, name := range []string{"setup.py", "src/../setup.py", "alias", "linked", "target", "src/tests/new", "src/b.lock"} {
		t.Run(name, func(t *testing.T) {
			r := inProtectedProject(t)
			r.server.Script(write(name, "echo 1\necho 2\n"), write("src/setup.py", "1"), shell("sh src/tests/a.sh"))
			r.run("Go.", journal.Completed)
			equal(r, r.outcomes(), "denied ok ok")
			r.protectedPathsStand()
		})
	}
}

func TestWhatACommandDoesToProtectedPathsIsPutBack(t *testing.T) {
	for _, command := range []string{"echo 2 > setup.py", "rm -rf src", "mv src moved", "echo 2 > src/tests/new", "echo 2 > target", "rm setup.py; mkdir -p setup.py/a", "echo 2 > alias; false"} {
		t.Run(command, func(t *testing.T) {
			r := inProtectedProject(t)
			r.server.Script(shell("echo 1 > made; " + command))
			r.run("Go.", journal.Completed)
			r.protectedPathsStand()
			equal(r, r.outcomes()+r.file("made"), "error1\n")
			r.contains(r.lastRequest().News(), "has been put back")
			r.contains(last[journal.Notice](r).Text, "Put back, as it is protected")
			if evidence := fmt.Sprint(last[journal.Moved](r).Evidence.Files); strings.Contains(evidence, "setup.py") || strings.Contains(evidence, "src/tests") {
				t.Errorf("the evidence names what was put back: %s", evidence)
			}

			_, err := r.session.Files().Undo(engine.UndoOptions{})
			r.must(err)
			r.protectedPathsStand()
			equal(r, r.file("made")+r.file("src/free"), "echo 1\n")
		})
	}
}

func TestTheVersionThatIsPutAsideIsKept(t *testing.T) {
	r := inProtectedProject(t, checkedBy("echo mine > setup.py"))
	r.run("Go.", journal.Completed)
	r.protectedPathsStand()
	_, folder, _ := strings.Cut(last[journal.Notice](r).Text, "The changed version is in ")
	content, err := os.ReadFile(filepath.Join(folder, "setup.py"))
	r.must(err)
	equal(r, string(content), "mine\n")
}

func TestABackgroundCommandLeavesNoProtectedPathChanged(t *testing.T) {
	r := inProtectedProject(t, func(c *engine.Config) { c.Unattended = true })
	r.server.Script(fakemodel.Use("shell", `{"command": "echo up; until [ -e go ]; do sleep 0.01; done; echo 2 > setup.py; echo 1 > done; sleep 60", "background": true}`))
	r.run("Go.", journal.Completed)
	r.put("go", "")
	r.awaitFile("done")
	r.must(r.engine.Close())
	r.protectedPathsStand()
}

func TestNoCommandRunsUnaskedIfAProtectedPathHasNoCopy(t *testing.T) {
	r := inProtectedProject(t, func(c *engine.Config) { c.Unattended = true })
	r.put("big.lock", "")
	r.must(os.Truncate(filepath.Join(r.workspace, "big.lock"), 8<<30))
	r.server.Script(shell("rm big.lock"), shell("ls"))
	r.run("Go.", journal.Completed)
	equal(r, r.outcomes(), "denied ok")
}

func TestAChangeToWhatLaterRunsIsPointedOut(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.server.Script(shell("git init -q"), shell("echo 1 > .git/hooks/pre-commit; mkdir .reins; echo a=1 > .reins/config.toml"),
		shell("git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a; git branch hooks/config"))
	r.run("Go.", journal.Completed)
	notices := all[journal.Notice](r)
	equal(r, len(notices), 2)
	r.contains(notices[0].Text, "changed .git/config, which")
	r.contains(notices[1].Text, "changed .git/hooks/pre-commit, .reins/config.toml, which")
}
