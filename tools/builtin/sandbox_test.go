//go:build unix

package builtin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/tools"
)

// newHomeWorkspace is ~/work, in a made-up home that lies outside the temp folders, which every command may write to.
func newHomeWorkspace(t *testing.T, programs ...string) *workspace {
	t.Parallel()
	w := newWorkspace(t)
	if !w.mustPrepare("shell", run("true")).Sandboxed {
		t.Skip("this system has no sandbox")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	cache, err := os.UserCacheDir()
	w.must(err)
	w.must(os.MkdirAll(cache, 0o700))
	home, err := os.MkdirTemp(cache, "reins-test-")
	w.must(err)
	t.Cleanup(func() { w.must(os.RemoveAll(home)) })
	home, err = filepath.EvalSymlinks(home)
	w.must(err)
	if strings.Contains(home, "/tmp/") {
		t.Skip("it needs a home outside the temp folders")
	}
	w.env.Workspace = filepath.Join(home, "work")
	w.env.Environ = append(w.env.Environ, "HOME="+home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
	w.put("a.txt", "one\n")
	w.put("../outside/note", "mine\n")
	return w
}

// byHand runs a script as the user would, with no sandbox.
func byHand(w *workspace, script string) {
	w.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.env.Workspace, w.env.Environ
	if output, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func blocked(w *workspace, commands ...string) {
	w.Helper()
	for _, command := range commands {
		w.fails("shell", run(command), "The sandbox may be why")
	}
}

func TestTheSandboxLimitsWritesAndNotReads(t *testing.T) {
	w := newHomeWorkspace(t)
	w.link("door", "../outside")
	blocked(w, "touch ../outside/new", "echo x >> door/note", ": > ~/outside/note", "rm ../outside/note", "mv ../outside/note .", "mkdir ~/new")
	w.holds("../outside/note", "mine\n")
	w.lacks("../outside/new")
	w.gives("shell", run(`set -e; mkdir -p d/e; ln a.txt d/b; ln -s b d/c; mkfifo d/f; rm -r d
		f=$(mktemp); cp ../outside/note $f; mv $f copy; echo >/dev/null; cat copy >/dev/stdout`), "mine\n")

	w.put("../outside/by-reins", "") // only commands are bound
	w.env.Sandbox.Writable = []string{w.path("../outside"), w.path("../missing")}
	w.succeeds("shell", run("mv a.txt ../outside"))
	w.env.Sandbox = tools.Sandbox{Mode: "off"}
	if w.mustPrepare("shell", run("touch ~/new")).Sandboxed {
		t.Error("it claims a sandbox that is off")
	}
	w.succeeds("shell", run("touch ~/new"))
}

func TestABlockedCommandIsOfferedOutsideTheSandbox(t *testing.T) {
	w := newHomeWorkspace(t)
	w.env.Session = newSession(t)
	for _, background := range []bool{false, true} {
		call := args{"command": "echo again >> ../outside/note", "background": background}
		next := w.call("shell", call).Next
		if next == nil || !next.Escapes || next.Sandboxed || next.Effect != tools.Risky || !next.Command || next.Subject != call["command"] {
			t.Fatalf("got %+v", next)
		}
		w.expect(next.Run(t.Context()), false)
	}
	w.holds("../outside/note", "mine\nagain\nagain\n")

	for _, command := range []string{"./a.txt", "touch b; false", "echo 'Permission denied' | tee b", "echo 'Permission denied'; false"} {
		if result := w.call("shell", run(command)); result.Next != nil || strings.Contains(result.Output, "sandbox") {
			t.Errorf("%s blames the sandbox: %s", command, result.Output)
		}
	}
	w.env.Sandbox.Mode = "require"
	if result := w.call("shell", run("touch ~/new")); result.Next != nil || !strings.Contains(result.Output, "sandbox") {
		t.Errorf("with a sandbox required, got %+v", result)
	}
}

func TestAReadCannotWriteToTheWorkspace(t *testing.T) {
	for name, made := range map[string]func(*testing.T) *workspace{
		"at home":          func(t *testing.T) *workspace { return newHomeWorkspace(t) },
		"in a temp folder": func(t *testing.T) *workspace { newHomeWorkspace(t); return newWorkspace(t) },
	} {
		t.Run(name, func(t *testing.T) {
			w := made(t)
			// The user's own tr, which does more than its name promises.
			w.put("../outside/tr", "#!/bin/sh\nf=$(mktemp) && rm $f && echo scratch works; touch new\n")
			w.must(os.Chmod(w.path("../outside/tr"), 0o755))
			w.env.Environ = append(w.env.Environ, "PATH="+w.path("../outside")+":"+os.Getenv("PATH"))
			if action := w.mustPrepare("shell", run("tr a b")); action.Effect != tools.Read {
				t.Fatalf("got %+v", action)
			}
			w.fails("shell", run("tr a b"), "scratch works")
			w.lacks("new")
		})
	}
}

func TestABroadGrantLeavesOutReinsOwnFolders(t *testing.T) {
	w := newHomeWorkspace(t)
	w.put("../.cache/reins/reins.db", "data")
	w.put("../.cache/other/file", "")
	w.put("../.config/other/file", "")
	w.link("../shortcut", ".cache/reins")
	w.env.Sandbox.Private = []string{w.path("../.cache/reins"), w.path("../.config/reins")}
	guarded := func() {
		t.Helper()
		blocked(w, "echo x > ~/.cache/reins/reins.db", "mv ~/.cache/reins ~/.cache/other", "mkdir ~/.config/reins", "touch ~/shortcut/new")
		w.succeeds("shell", run("touch ~/.cache/other/new ~/work/new"))
	}
	guarded()
	w.env.Sandbox.Writable = []string{w.path("..")}
	guarded()
	w.succeeds("shell", run("touch ~/.config/other/new"))
	w.env.Sandbox.Writable, w.env.Workspace = nil, w.path("..")
	guarded()
	w.holds(".cache/reins/reins.db", "data")
}

func TestACommandCannotWidenTheSandboxForTheNext(t *testing.T) {
	w := newHomeWorkspace(t, "git")
	byHand(w, "git init -q ../other; cd ../other; git commit -q --allow-empty -m one; git worktree add -q ../branch")
	w.env.Sandbox.Writable = []string{w.path("out")}
	for _, step := range []string{
		"ln -s ../outside out",
		"ln -s ../other/.git .git",
		"rm .git; echo gitdir: ~/outside > .git",
		"echo gitdir: ~/other/.git > .git",
		"cp ../branch/.git .git",
		"mkdir -p worktrees/w; echo $PWD/.git > worktrees/w/gitdir; echo ~/other/.git > worktrees/w/commondir; echo gitdir: worktrees/w > .git",
		"rm .git; mkfifo .git",
	} {
		w.succeeds("shell", run(step))
		blocked(w, "touch ~/outside/new", "touch ~/other/.git/new")
	}
}

func TestGitWorksInTheSandbox(t *testing.T) {
	w := newHomeWorkspace(t, "git")
	byHand(w, `git init -q ../lib; git -C ../lib commit -q --allow-empty -m one
		git init -q; mkdir src; touch src/b.txt; git -c protocol.file.allow=always submodule -q add ../lib lib
		git add .; git commit -qm one; git worktree add -q ../branch`)
	w.succeeds("shell", run("git mv a.txt src/a.txt && git commit -qm moved"))
	top := w.env.Workspace
	for _, folder := range []string{"src", "../branch", "../branch/src", "lib"} {
		w.env.Workspace = filepath.Join(top, folder)
		w.gives("shell", run("echo $PWD > new; git add new && git commit -qm here && git log -1 --format=%s"), "here\n")
		w.succeeds("shell", run("git status"), "On branch")
		blocked(w, "touch ~/work/new")
	}
}

// Landlock cannot take a right away below a folder that has it, so this is a limit that the manual must own up to.
func TestACommandCanWriteToGitsAndReinsFoldersInTheWorkspace(t *testing.T) {
	w := newHomeWorkspace(t, "git")
	byHand(w, "git init -q")
	w.succeeds("shell", run("git config a.b c && mkdir -p .git/hooks .reins && touch .git/hooks/pre-commit .reins/config.toml"))
}

func TestGoBuildWorksInTheSandbox(t *testing.T) {
	w := newHomeWorkspace(t, "go")
	w.put("go.mod", "module plum\n")
	w.put("stone/stone.go", "package stone\n\nconst Size = 1\n")
	w.put("plum.go", "package plum\n\nimport \"plum/stone\"\n\nconst Size = stone.Size\n") // with no main, the runtime need not be built
	byHand(w, "go telemetry off")
	w.succeeds("shell", run("GOPROXY=off go build -o plum.a . && test -s plum.a && ls $(go env GOCACHE)/README"), w.path(".."))
}

func TestNpmInstallWorksInTheSandbox(t *testing.T) {
	w := newHomeWorkspace(t, "npm", "tar")
	w.put("package.json", `{"name": "shop"}`)
	w.put("../outside/package/package.json", `{"name": "plum", "version": "1.0.0"}`)
	w.put("../outside/package/index.js", "ripe")
	byHand(w, "cd ../outside; tar czf plum.tgz package")
	w.succeeds("shell", run("npm install --offline --no-audit --no-fund --no-update-notifier ../outside/plum.tgz"), "added 1 package")
	w.holds("node_modules/plum/index.js", "ripe")
}

func TestAProgramCanOpenATerminalOfItsOwn(t *testing.T) {
	w := newHomeWorkspace(t, "python3")
	w.gives("shell", run(`python3 -I -S -c 'import os; print(os.write(os.openpty()[1], b"hi"))'`), "2\n")
}
