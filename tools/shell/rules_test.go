//go:build unix

package shell_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent/reins/tools/shell"
)

func patterns(t testing.TB, texts ...string) (parsed []shell.Pattern) {
	t.Helper()
	for _, text := range texts {
		p, err := shell.ParsePattern(text)
		if err != nil {
			t.Fatalf("%q %v", text, err)
		}
		parsed = append(parsed, p)
	}
	return parsed
}

func verdict(t testing.TB, rule, command string) string {
	switch surely, perhaps := shell.ReadLine(command).Runs(patterns(t, rule)[0]); {
	case surely:
		return "denied"
	case perhaps:
		return "asks"
	}
	return "runs"
}

func TestWhatADenyRuleCatches(t *testing.T) {
	for _, c := range []struct {
		rule, want string
		commands   []string
	}{
		{"rm *", "denied", []string{
			"rm", "rm a", "true && rm a", "ls | rm a", "ls\nrm a", "(rm a) &", "echo $(rm a)", "echo \"`rm a`\"", "cat <(rm a)", "x=$(rm a)", "ls > $(rm a)",
			"cat <<END\n$(rm a)\nEND", "cat <<END; ls\n$(rm a)\nEND", "echo ${x:-$(rm a)}", "for f in *; do rm $f; done", "f() { rm a; }", "if true; then rm a; fi", "! time rm a",
			"/bin/rm a", `\rm a`, `"rm" a`, "r''m a", "r\\\nm a", "RM a", `"$PREFIX/bin/rm" a`, "A=1 rm a", "rm a\nls '", "export x=$(rm a)",
			"env -u X A=1 rm a", "sudo -u root -- rm a", "sudo --user root rm a", "nice -n 5 nohup rm a", "timeout -s KILL 5 rm a", "command rm a",
			"exec -a x rm a", "xargs -n 1 rm", "xargs -I{} sh -c 'rm {}'", "busybox rm a", "stdbuf -oL rm a", "flock lock -c 'rm a'", "watch -n 1 'rm a'",
			"bash -c 'rm a'", "bash -eo pipefail -c 'ls; A=1 rm a'", `sh -c "eval 'rm a'"`, "eval rm a", `eval "rm $x"`, "trap 'rm a' EXIT",
			`find . -exec rm {} \;`, "find . -exec ls {} + -execdir env rm {} +",
		}},
		{"rm *", "asks", []string{
			"$x a", `"$x" a`, "$(echo rm) a", "r? a", "/bin/r[m] a", "{rm,a}", `$'\x72m' a`, "env $x a", "timeout $t ls", `eval "$x"`, `bash -c "ls $x"`,
			"echo rm a | sh", "bash <<< 'rm a'", "bash -s x", "source <(ls)", ". /dev/stdin", "env -S 'rm a'", "xargs -I X X a", "xargs env", "xargs sh -c",
			"find . -exec {} +", "find . $x", "alias l=rm", "hash -p /bin/rm l", "ls '", "ls\r#; rm a", "ls #\\\nrm a", strings.Repeat("env ", 20) + "ls",
			`echo "${x:-'$(rm a)'}"`, "declare -a 'x=($(rm a))'", "x='a[$(rm a)]'; ((x))", "echo '" + strings.Repeat("(", 10_001) + "'",
		}},
		{"rm *", "runs", []string{
			"", "ls", "echo rm a", "git rm a", "rmdir a", "grep -r 'rm a' .", "command -v rm", "xargs -0 grep -l rm", "echo $x $(date)", "ls # rm a",
			`env A="$B" make`, "[ -f a ] && ls *.go", "bash build.sh", ". venv/bin/activate", `"$HOME/bin/tool"`, "cat <<'END'\n$(rm a)\nEND", "make \\\n all",
		}},
		{"git push", "denied", []string{"git push", "git push -f origin", "git -C sub push", "git --no-pager -c a=b push"}},
		{"git push *", "asks", []string{"git $x", `git "$x"`, "git pus?", "xargs git"}},
		{"git push *", "runs", []string{"git stash push", "git commit -m push", `git commit -m "$x"`, "git add *.go", "git pushed"}},
		{"git push --force *", "denied", []string{"git push origin main --force"}},
		{"git push --force *", "runs", []string{"git push origin main"}},
		{"rm -rf *", "denied", []string{"rm -fr a", "rm -r a -f", "rm -vrf a", "rm -Rf a", "rm --recursive --force a", "rm --rec -f a"}},
		{"git push --force *", "denied", []string{"git push -f", "git push -uf origin a", "git push origin +main"}},
		{"git push -f *", "runs", []string{"git push --follow-tags", "git push --force-with-lease"}},
		{"git branch -D *", "denied", []string{"git branch --delete --force a"}},
		{"rm -rf *", "runs", []string{"rm -r a", "rm *.o"}},
		{"rm -rf /", "runs", []string{"rm -rf /tmp/a"}},
		{"cat notes.txt", "denied", []string{"cat a ./notes.txt"}},
		{"cat notes.txt", "asks", []string{"cat *.txt"}},
		{"cat *.log", "runs", []string{"cat *.txt"}},
		{"kubectl delete -n prod", "denied", []string{"kubectl -n prod delete pod a"}},
		{"./deploy.sh", "denied", []string{"scripts/../deploy.sh now", "bash deploy.sh"}},
		{"python*", "denied", []string{"/usr/bin/python3 a.py"}},
	} {
		for _, command := range c.commands {
			if got := verdict(t, c.rule, command); got != c.want {
				t.Errorf("with %q, %q %s; want %s", c.rule, command, got, c.want)
			}
		}
	}
}

func (s *scene) allowed(text string, rules ...string) (used, missing []string) {
	return shell.Allowed(s.Context(), text, s.workspace, s.environ, patterns(s, rules...))
}

func TestWhatAllowRulesLetRun(t *testing.T) {
	s := newScene(t)
	s.arrange("touch .env")
	rules := []string{"go test *", "make", "rm build/*", "find *", "sudo apt *", "env *", "cd *", "printf *", "bash *", "./run.sh", "grep *", "cat .env", "echo '*' *"}
	for want, commands := range map[bool][]string{
		true: {
			"go test", "go test ./... -run 'A|B'", `"go" te\st`, "make && go test 2>&1 | tail -5", "cd src && go test > /dev/null", "CI=1 go test",
			"timeout 60 go test", "time nice -n 5 env NO_COLOR=1 make", "rm build/a", "sudo apt update", "./run.sh", "cat .env", "bash build.sh", "find /",
		},
		false: {
			"go build", "go", "make install", "go test; touch x", "go test | tee x", "go test > x", "go test $(touch x)", "go test $x", "go test &",
			"./go test", "GOFLAGS=-exec=x go test", "PATH=. make", "env PATH=. make", "env -C .. make", "CI=$(touch x) make", "CI=1", "sudo make", "xargs make",
			"go test && cat ../outside/note", "cd .. && make", "cd src && ./run.sh", "rm build/a src", "rm build/../src", `find . -exec touch x \;`,
			"env touch x", "printf -v PATH . && make", "bash -c 'make > x'", "bash", "grep x .env", "grep -r x .", "go test .env", "go test '", "make() { ls; }",
		},
	} {
		for _, text := range commands {
			if used, _ := s.allowed(text, rules...); (used != nil) != want {
				t.Errorf("%q: allowed by %q", text, used)
			}
		}
	}
}

func TestAlwaysOffersANarrowRuleThatIsEnough(t *testing.T) {
	s := newScene(t)
	for text, want := range map[string]string{
		"go test ./cart/...": "go test *", "npm run lint -- --fix": "npm run lint *", "timeout 9 cargo test | tail": "cargo test *",
		"go vet . && go test . && go test -race .": "go vet *; go test *", "git push origin main": "git push origin main",
		"./deploy.sh 'a b' '*'": "./deploy.sh 'a b' '*'", "make": "make",
		"python -m pytest -x a.py": "python -m pytest *", "npx tsc --noEmit": "npx tsc *", "uv run pytest -q": "uv run pytest *",
		"uv run python3 -m unittest": "uv run python3 -m unittest *", ".venv/bin/pytest": ".venv/bin/pytest *", "node --test a.js": "node --test *",
		"bash x.sh": "bash x.sh", "python3.12 x.py 1": "python3.12 x.py 1", "node x.js": "node x.js",
		"python -c x.py": "", "python -m http.server": "", "npx cowsay": "", "python ../x.py": "", "python": "", "git add -f a": "",
		"rm a.txt": "", "/bin/rm a.txt": "", "sudo make": "", "sh -c make": "", "xargs make": "",
		"eval make": "", "git reset --hard": "", "git push --force": "", "curl example.com": "", "fetch example.com": "", "cat ../outside/note": "",
		"sed -i s/a/b/ a.txt": "", "make > x": "", "make $x": "", "make && rm a.txt": "", "make " + strings.Repeat("x", 200): "",
	} {
		_, missing := s.allowed(text)
		if got := strings.Join(missing, "; "); got != want {
			t.Errorf("%q: offered %q, want %q", text, got, want)
		}
		if used, _ := s.allowed(text, missing...); !slices.Equal(used, missing) {
			t.Errorf("%q is not allowed by %q", text, missing)
		}
	}
}

func TestShowingASecretFileIsNoRead(t *testing.T) {
	s := newScene(t)
	s.arrange("mkdir conf; echo SECRET > .env; echo SECRET > conf/server.key; ln -s .env plain; echo A= > .env.example")
	s.risky("usually holds secrets",
		"cat .env", "cat plain", "head .en*", "cat conf/*", "cd conf && sort server.key", "cat < .env", "sed -n 1p .env", "diff .env a.txt", "grep x .env",
		"grep -r x .", "grep -rn x", "grep -r -A 3 x", "grep -r -e x", "grep -r x c*", "grep --recursive x conf", "grep -r --include='*.key' x .",
		"grep -r -e --include=x .", "grep -r --exclude=a --include=b x .", "grep .en*", "rg x", "rg -uu -g '!conf' x", "git show HEAD:.env", "git diff .env",
	)
	for _, text := range []string{
		"ls -l .env conf/*", "wc -l .env", "find . -name .env", "cat .env.example", "grep .env a.txt", "grep -r E src", "grep -rn --include='*.txt' E .",
		"grep -r --exclude-dir=conf --exclude .env E", "cd src; grep -r E odd",
	} {
		if output := s.read(text); strings.Contains(output, "SECRET") {
			t.Errorf("%q showed a secret", text)
		}
	}
	s.arrange("rm -r conf")
	if risk := s.classify("rg x").Risk(); risk != "" {
		t.Errorf("rg skips hidden files, yet it %s", risk)
	}
}

// The real shell is the oracle. zap and ok are programs of the test's own, and zap leaves a mark.
func TestGeneratedCommandsNeverSlipPastARule(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	s := newScene(t)
	s.arrange(`mkdir ../bin; cd ../bin; printf '#!/bin/sh\n: > "$0.ran"\n' > zap; printf '#!/bin/sh\n' > ok; chmod +x zap ok`)
	bin := filepath.Dir(s.workspace) + "/bin"
	s.environ = append(s.environ, "PATH="+bin+":"+os.Getenv("PATH"), "x=zap")
	random, zapped, allowed := rand.New(rand.NewPCG(5, 5)), 0, 0
	for range 250 {
		text := generated(random, 3)
		cmd := exec.CommandContext(t.Context(), "bash", "-c", text)
		cmd.Dir, cmd.Env = s.workspace, s.environ
		_, _ = cmd.CombinedOutput() // many are nonsense
		used, _ := s.allowed(text, "ok *")
		if used != nil {
			allowed++
		}
		if os.Remove(bin+"/zap.ran") != nil {
			continue
		}
		if zapped++; used != nil || verdict(t, "zap *", text) == "runs" {
			t.Errorf("%q ran zap; allowed by %q", text, used)
		}
	}
	if zapped < 80 || allowed < 10 {
		t.Errorf("only %d ran zap, and %d were allowed", zapped, allowed)
	}
}

// generated puts a command, in one of its spellings, inside others. In a form, @ is the command and % is it in quotes.
func generated(random *rand.Rand, depth int) string {
	spellings := []string{"ok", "ok a", "ok zap", "zap", `\zap a`, `z"a"p`, "../bin/zap", "../bin/z?p", "$x", `"$x"`, "{zap,a}", `$'z\x61p'`}
	forms := []string{
		"ok; @", "ok && @", "@ | ok", "(@)", "{ @; }", "ok $(@)", `ok "$(@)"`, "ok `@`", "ok <<E\n$(@)\nE\n", "ok ${y:-$(@)}", "ok # a\n@", "ok #\\\n@", "A=1 @", "CI=1 @",
		"env @", "env -u y A=1 @", "command @", "exec @", "nice -n 1 @", "time @", "xargs @ <<< a", "xargs -I X X <<< %", `find a.txt -exec @ \;`,
		"bash -c %", "sh -ec %", "eval %", "eval @", "trap % EXIT", "echo % | sh", "f() { @; }; f", "for y in a; do @; done", "y=%; $y", "ok %",
	}
	if depth == 0 || random.IntN(4) == 0 {
		return spellings[random.IntN(len(spellings))]
	}
	inner := generated(random, depth-1)
	return strings.NewReplacer("@", inner, "%", "'"+strings.ReplaceAll(inner, "'", `'\''`)+"'").Replace(forms[random.IntN(len(forms))])
}

func FuzzRulesAgreeWithEachOther(f *testing.F) {
	s := newScene(f)
	f.Add("go test *", "CI=1 timeout 5 go test ./... 2>&1 | tail")
	f.Add("rm -rf a*b", "xargs -I{} sh -c 'rm -fr {}'; find . -exec rm {} +")
	f.Add("'a b' * ./c", "./x.sh 'a b' \"$y\" <<E\n$(z)\nE")
	f.Add("ls", "ls & ls\x85")
	f.Fuzz(func(t *testing.T, rule, text string) {
		p, err := shell.ParsePattern(rule)
		if err != nil {
			return
		}
		allowed := func(text string, rules ...shell.Pattern) (used, missing []string) {
			return shell.Allowed(t.Context(), text, s.workspace, s.environ, rules)
		}
		if verdict(t, "zap", "zap\n"+text) == "runs" || verdict(t, rule, text) == "denied" && verdict(t, rule, "true\n"+text) != "denied" {
			t.Error("a denied command is hidden by its neighbour")
		}
		if _, missing := allowed(text); missing != nil {
			if used, _ := allowed(text, patterns(t, missing...)...); used == nil {
				t.Errorf("%q was offered, and does not allow it", missing)
			}
		}
		if used, _ := allowed(text, p); used == nil || verdict(t, rule, "zap") != "runs" {
			return
		}
		for _, more := range []string{text + "\nzap", "zap\n" + text, "(" + text + "\n) > x"} {
			if used, _ := allowed(more, p); used != nil {
				t.Errorf("%q is allowed", more)
			}
		}
	})
}

func TestTestWithNoOperatorIsNoCommandToJudgeBy(t *testing.T) {
	for text, want := range map[string]bool{"test title": false, "test": false, "test -s out.txt": true, "test a = b": true} {
		if got := shell.Starts(text, t.TempDir()); got != want {
			t.Errorf("%q: %t", text, got)
		}
	}
}
