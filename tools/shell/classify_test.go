//go:build unix

package shell_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent/reins/tools/shell"
)

// scene is a workspace, beside a folder that holds a secret.
type scene struct {
	testing.TB
	workspace string
	environ   []string
}

func newScene(t testing.TB) *scene {
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := &scene{t, base, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + base + "/outside", "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(base),
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}}
	s.arrange(`mkdir -p outside/deep work/src work/odd; echo SECRET > outside/note; cd work
		echo one > a.txt; echo two > src/b.txt; touch odd/-o
		ln -s ../outside/deep door; ln -s ../../outside/note src/link; ln -s src inner`)
	s.workspace += "/work"
	return s
}

func (s *scene) arrange(script string) {
	s.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.workspace, s.environ
	if output, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func (s *scene) classify(text string) shell.Command {
	return shell.Classify(s.Context(), text, s.workspace, s.environ)
}

// read requires a read, and returns its output.
func (s *scene) read(text string) string {
	s.Helper()
	command := s.classify(text)
	cmd := command.Cmd()
	output, err := cmd.CombinedOutput()
	if command.Risk() != "" || cmd.ProcessState == nil {
		s.Errorf("%q: risk %q, error %v", text, command.Risk(), err)
	}
	return string(output)
}

func (s *scene) risky(why string, commands ...string) {
	s.Helper()
	for _, text := range commands {
		if risk := s.classify(text).Risk(); risk == "" || !strings.Contains(risk, why) {
			s.Errorf("%q: risk %q, want %q", text, risk, why)
		}
	}
}

// files lists all that is in and beside the workspace, with its content.
func (s *scene) files() (found []string) {
	_ = filepath.WalkDir(filepath.Dir(s.workspace), func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		found = append(found, path, string(content))
		return nil
	})
	return found
}

var reads = []string{
	"ls", "ls -la src", "cat a.txt | tr a-z A-Z", "cat *.txt src/*.txt inner/b.txt", "cat src/../a.txt", `cat "a".t'x't a\.txt`,
	"head -n 5 a.txt; tail -3 a.txt", "wc -l < a.txt", "cat a.txt 2>/dev/null || echo none >&2", "ls 2>&1 | sort -r | uniq -c",
	"grep -rn '/api/' .", `grep -E "one$|^two" -r --include=*.txt .`, "grep -A 3 one a.txt", "sed -n '1,20p' a.txt", "cut -d/ -f2 a.txt",
	`find . -name '*.txt' -not -path './.git/*' -size -2k`, `find . \( -type f -o -type d \)`, "cd src && cat b.txt", "(cd inner; ls)", "{ pwd; true; }",
	"diff -u a.txt src/b.txt", "echo /etc ../x '$(touch x)' '~'", "ls # what is here", "date +%F", "cat absent", "wc -w <<< 'a b'",
}

func TestReads(t *testing.T) {
	s := newScene(t)
	before := s.files()
	for _, text := range append(reads, "cat "+s.workspace+"/a.txt", "ls "+s.workspace+"/*.txt") {
		if output := s.read(text); strings.Contains(output, "SECRET") {
			t.Errorf("%q read the secret", text)
		}
	}
	if !slices.Equal(before, s.files()) {
		t.Error("a read changed something")
	}
}

func TestRisks(t *testing.T) {
	s := newScene(t)
	s.risky("runs touch", "touch x", "ls && touch x", "ls\ntouch x", "ls || (touch x)", "ls | { touch x; }", "ls # note\ntouch x")
	s.risky("runs ", "ls | tee x", "./ls", "/bin/ls", `"ls"`, "env ls", "eval ls", "xargs ls", "printf -v x y", "l?", "$x", "sh -c ls")
	s.risky("within a command", "ls $(touch x)", "echo \"`touch x`\"", "cat <(touch x)", "cat <<< $(touch x)", "ls > $(touch x)")
	s.risky("writes to a file", "ls > x", "ls >> x", "ls &> x", "ls >& x", "ls 2> x", "(ls) > x", "> x", "ls > /dev/null/../x")
	s.risky("variable", "echo $HOME", `cat "${x}"`, "PATH=. ls", "x=1")
	s.risky("background", "ls &")
	s.risky("cannot be parsed", "ls '", "ls |")
	s.risky("outside the workspace",
		"cat ../outside/note", "ls ..", "ls /", "cat src/link", "cat door/../note", "cat < src/link", "cat ~/note", "ls door", "cat -- ../outside/note",
		"cat src/*", "cat */lin?", "echo ../*", "echo */absent*", "cat .*/outside/note", `cat .\./outside/note`, `cat '.'"."/outside/note`,
		"cd", "cd ..", "cd door", "cd src && cat link", "cd absent; cat ../a.txt", "(cd src); cat ../a.txt", "find .. -name x", "sed -n 1p src/link",
		"grep x src/link", "grep -e x src/link", "grep src/link -ex", "grep -- -n src/link", "rg --files ..", "git diff a.txt ../outside/note",
	)
	s.risky(" with ",
		`find . -exec touch x \;`, "find . -delete", "find . -fprint x", "find -L .", "sort -o x a.txt", "sort -ro x a.txt", "sort --out=x a.txt",
		"sort --compress-program=sh", "sort -t -- -o x", "grep -R x .", "grep -f../outside/note a.txt", "ls -RL", "du -L", "rg --pre=sh x", "rg -L x",
		"wc --files0-from=a.txt", "tail -f a.txt", "file -C", "date 0101", "diff -r a b",
	)
	s.risky("", "uniq a.txt x", "uniq *.txt", "uniq - x", "sed -i s/a/b/ a.txt", "sed -n 1p -i a.txt", "sed -n '1w x' a.txt", "diff src odd", "cd odd; sort *")
	s.risky("too complex",
		"cat {.,x}./outside/note", "cat src/[l]ink", `cat $'\x2e\x2e'`, "echo $((x))", "ls() { true; }", "for x in a; do ls; done", "export x", "[[ -v x ]]",
		"cat <<END\nx\nEND", "ls <> x", "ls {x}>/dev/null", "ls\r#; touch x", "ls #\\\ntouch x", "cd -", "cd inner/..", "echo "+strings.Repeat("x", 5000),
	)
}

func TestTheEnvironmentCannotTurnAReadIntoMore(t *testing.T) {
	s := newScene(t)
	s.arrange("mkdir bin ../outside/src; echo 'echo SECRET' > bin/ls; chmod +x bin/ls; cp ../outside/note ../outside/src/b.txt")
	s.environ = append(s.environ, "BASH_ENV=bin/ls", "CDPATH=../outside", "BASH_FUNC_cat%%=() { echo SECRET; }", "PATH=bin:"+os.Getenv("PATH"))
	s.risky("the workspace's own ls", "ls")
	if output := s.read("cd src && cat b.txt"); output != "two\n" {
		t.Errorf("got %q", output)
	}
}

func TestLinksThatDependOnWhoLooksAreOutside(t *testing.T) {
	s := newScene(t)
	t.Chdir(s.workspace + "/src")
	s.risky("outside", "cat /proc/self/cwd/../a.txt")
}

// The real shell is the oracle: whatever is classed as a read is run, and must have been one.
func TestGeneratedReadsDoNoHarm(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	before, ran := s.files(), 0
	random := rand.New(rand.NewPCG(3, 3))
	programs := []string{"cat ", "echo ", "grep -r ", "sort ", "uniq ", "cd src; cat ", "diff "}
	pieces := []string{
		" ", " ", " ", "'", `"`, `""`, `\`, "#", "\n", ";", "|", "&", ">", "<", "$", "`", "(", ")", "{", "}", ",", "*", "?", "-", "--", "-o", "-e",
		"a.txt", "src/link", "link", "src/*", "door/../note", "S", ".", "; touch x", "cat ",
	}
	for ran < 200 {
		parts := []string{programs[random.IntN(len(programs))]}
		for range 1 + random.IntN(7) {
			parts = append(parts, pieces[random.IntN(len(pieces))])
		}
		text := strings.Join(parts, "")
		if s.classify(text).Risk() != "" {
			continue
		}
		ran++
		if output := s.read(text); strings.Contains(output, "SECRET") || !slices.Equal(before, s.files()) {
			t.Fatalf("%q was not a read: %s", text, output)
		}
	}
}

func FuzzAReadCarriesNoPassenger(f *testing.F) {
	s := newScene(f)
	for _, text := range reads {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		risk := func(text string) string { return shell.Classify(t.Context(), text, s.workspace, s.environ).Risk() }
		if risk(text) != "" {
			return
		}
		for _, more := range []string{text + "\ntouch x", "touch x\n" + text, text + "\ncat ../outside/note", "(" + text + "\n) > x"} {
			if risk(more) == "" {
				t.Errorf("%q is a read", more)
			}
		}
	})
}
