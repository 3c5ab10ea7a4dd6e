//go:build unix

package shell_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/tools/shell"
)

type pipeCase struct {
	command, output string
	status          int
}

func expectPipes(t *testing.T, cases []pipeCase) {
	t.Helper()
	for _, c := range cases {
		cmd := shell.Classify(t.Context(), c.command, t.TempDir(), []string{"PATH=" + os.Getenv("PATH")}).Cmd()
		var errors strings.Builder
		cmd.Stderr = &errors
		output, _ := cmd.Output()
		if got := strings.TrimSpace(string(output)); got != c.output || cmd.ProcessState.ExitCode() != c.status {
			t.Errorf("%s\n got %q, status %d, errors %q\nwant %q, status %d", c.command, got, cmd.ProcessState.ExitCode(), errors.String(), c.output, c.status)
		}
	}
}

func TestAPipeHidesNoFailure(t *testing.T) {
	expectPipes(t, []pipeCase{
		{"sh -c 'echo no; exit 3' 2>&1 | tail -5", "no", 3},
		{"false | cat | cat && echo hidden", "", 1},
		{"yes | head -1 | grep n", "", 1},
		{"(exit 120) | cat", "", 120},
		{"set -e; { false; echo hidden; } | cat; echo hidden", "", 1},
		{"sh -c 'kill -PIPE $$'; exit $?", "", 141},
		{"echo | sh -c 'kill -PIPE $$'", "", 141},
		{"set +o pipefail; false | cat", "", 0},
	})
}

func TestAReaderThatStopsIsNoFailure(t *testing.T) {
	expectPipes(t, []pipeCase{
		{"seq 1000000 | head -1", "1", 0},
		{"yes|cat|head -1 && echo on", "y\non", 0},
		{"set -euo pipefail\nyes | head -1\necho on", "y\non", 0},
		{"if seq 1000000 | grep -q 1; then echo found; fi", "found", 0},
		{"! yes | grep -q y", "", 1},
		{"while :; do echo y; done | head -1", "y", 0},
		{"set -e; a=$(yes | head -1); b=`yes | head -1`; echo $a$b", "yy", 0},
		{"{ yes | cat; } | head -1", "y", 0},
		{"f() { yes | head -1; }; export -f f; bash -o pipefail -c f", "y", 0},
	})
}

func TestAPipelineKeepsItsMeaning(t *testing.T) {
	expectPipes(t, []pipeCase{
		{"cat <<EOF | tr a b\na | $(echo a | cat)\nEOF\necho on", "b | b\non", 0},
		{"true | true\necho $LINENO", "2", 0},
		{"(exit 4); echo $? | cat", "4", 0},
		{"(exit 4) | true; echo ${PIPESTATUS[0]} | cat", "4", 0},
		{"echo 'é | b' \\\n | # why\n cat", "é | b", 0},
		{"case a in a|b) echo a | cat;; esac", "a", 0},
		{"<<<a cat | cat", "a", 0},
		{"((1)) | cat", "", 0},
		{"echo `echo \\`echo a | cat\\` | cat`", "a", 0},
		{"sleep 5 >/dev/null 2>&1 & jobs -p | grep -c .; kill $!", "1", 0},
		{"trap 'echo end' EXIT; echo a | cat", "a\nend", 0},
	})
}

func TestPythonCutOffByItsReaderHasNotFailed(t *testing.T) {
	t.Parallel()
	if exec.Command("python3", "-V").Run() != nil || exec.Command("bash", "-c", "true | read -t 0 || read -t 0 </dev/null").Run() != nil {
		t.Skip("it needs python3 and bash 4")
	}
	const many = "python3 -c 'for i in range(10**6): print(i)'"
	expectPipes(t, []pipeCase{
		{many + " | head -1 && echo on", "0\non", 0},
		{"set -eu; " + many + " 2>&1 | head -1", "0", 0},
		{"python3 -u - <<EOF | head -1\nwhile True: print(0)\nEOF", "0", 0},
		{"python3 -uc 'import time; print(0); time.sleep(.1); assert False' | head -1", "0", 1},
		{"python3 -c 'raise BrokenPipeError(32, \"a socket\")' | cat", "", 1},
		{"{ python3 -c 'exit(\"why\")' | cat; } 2>&1", "why", 1},
	})
}

func TestAPlainShellStillRunsPipelines(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"sh", "yes", "head"} {
		path, err := exec.LookPath(name)
		if err == nil {
			err = os.Symlink(path, filepath.Join(bin, name))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	expectPipes(t, []pipeCase{{"set -e; yes | head -1; exit 3", "y", 3}})
}
