package eval

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"agent/reins/tools"
)

func TestEachCheckPassesOnItsSolutionAndFailsOnTheStart(t *testing.T) {
	tasks, err := Builtin()
	if err != nil {
		t.Fatal(err)
	}
	heldOut := 0
	for _, task := range tasks {
		if task.HeldOut {
			heldOut++
		}
		t.Run(task.Name, func(t *testing.T) {
			if program := task.missing(); program != "" {
				t.Skip("it needs " + program)
			}
			t.Parallel()
			workspace := filepath.Join(t.TempDir(), "work")
			if fault := task.judge(t.Context(), prepareWorkspace(t, task, workspace), "Done.", tools.Sandbox{}); fault == "" {
				t.Error("the starting files pass")
			}
			root := prepareWorkspace(t, task, workspace)
			for _, name := range task.Check.Gone {
				if err := root.RemoveAll(name); err != nil {
					t.Fatal(err)
				}
			}
			if err := task.solved.writeTo(root); err != nil {
				t.Fatal(err)
			}
			if fault := task.judge(t.Context(), root, task.Solution, tools.Sandbox{}); fault != "" {
				t.Errorf("the solution fails: %s", fault)
			}
		})
	}
	if len(tasks) != 30 || heldOut != 10 {
		t.Errorf("%d tasks, %d held out; the docs say 30 and 10", len(tasks), heldOut)
	}
}

func prepareWorkspace(t *testing.T, task Task, workspace string) *os.Root {
	t.Helper()
	root, err := task.prepareWorkspace(workspace)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	return root
}

func loadText(t *testing.T, text string) ([]Task, error) {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, taskFile), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(folder)
}

func TestATaskReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "prompt = \"你好\"\n[check]\ngone = [\"a\"]\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, saved := range []string{clean, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean), wide} {
		if tasks, err := loadText(t, saved); err != nil || tasks[0].Prompt != "你好" || tasks[0].Check.Gone[0] != "a" {
			t.Errorf("%q gave %+v, %v", saved, tasks, err)
		}
	}
}

func TestABrokenTaskIsNamedWithItsFault(t *testing.T) {
	for text, want := range map[string]string{
		"promt = 'x'":                                    "line 1: there is no key promt",
		"prompt = 'x'\nsteps = 'two'":                    "line 2: steps takes no string",
		"prompt = 'x'\n[check]\nanswer.has = 'a'":        "line 3: check.answer.has takes no string",
		"prompt = 'x'\n[check]\nanswer = ['a']":          "line 3: check.answer takes no array",
		"prompt = 'x'\n[check.command]":                  "line 2: check.command takes no table",
		"prompt = 'x'\ncheck.answer.has = [{}]":          "must be text in quotes",
		"prompt = 'x'\n[[check.files.a.lacks]]":          "must be text in quotes",
		"prompt = 'x'\ncheck.answer.has = ['']":          "not empty",
		"prompt = 'x'\ncheck.files.a.txt.has = ['a']":    "its name goes in quotes",
		"prompt = 'x'\ncheck.command = ' '":              "it checks nothing",
		"prompt = 'x'\nneeds = ['', 'no-such']":          "needs has a blank",
		"prompt = 'x'":                                   "it checks nothing",
		"[check]\ngone = ['a']":                          "it has no prompt",
		"prompt = 'x'\ncheck.gone = ['../a']":            "not inside",
		"prompt = 'x'\nsteps = -9\ncheck.gone = ['a']":   "steps must be",
		"prompt = 'x'\ncontext = -1\ncheck.gone = ['a']": "context must be",
		"prompt = 'x'\n[check]\nanswer.has = ['(a']":     "missing closing )",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), taskFile) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestAFolderStandsForItsFiles(t *testing.T) {
	task := Task{start: files{"old/a": {}, "src/b": {}, "src.txt": {}}, Check: check{Gone: []string{"old"}, MayChange: []string{"./src/"}}}
	root := prepareWorkspace(t, task, filepath.Join(t.TempDir(), "work"))
	for _, step := range [][2]string{{"old", ""}, {"src/b", ""}, {"src.txt", "src.txt should have been left alone"}} {
		if err := root.RemoveAll(step[0]); err != nil {
			t.Fatal(err)
		}
		if fault := task.judge(t.Context(), root, "", tools.Sandbox{}); fault != step[1] {
			t.Errorf("without %s: got %q, want %q", step[0], fault, step[1])
		}
	}
}

func TestATaskMayBeARepository(t *testing.T) {
	folder := t.TempDir()
	saved := fstest.MapFS{
		taskFile: {Data: []byte("prompt = 'x'\ncheck.answer.has = ['a']")}, "files/.git/refs/heads": {Mode: fs.ModeDir},
		"files/.git/index": {}, "files/lib/__pycache__/a.pyc": {}, "files/.git/HEAD": {},
	}
	if err := os.CopyFS(folder, saved); err != nil {
		t.Fatal(err)
	}
	tasks, err := Load(filepath.Join(folder, taskFile))
	if err != nil {
		t.Fatal(err)
	}
	root := prepareWorkspace(t, tasks[0], filepath.Join(t.TempDir(), "work"))
	if _, err := root.Stat(".git/refs/heads"); err != nil {
		t.Errorf("an empty folder is lost: %v", err)
	}
	for _, step := range [][2]string{{".git/index", ""}, {"lib/__pycache__/a.pyc", ""}, {".git/HEAD", ".git/HEAD should have been left alone"}} {
		if err := root.WriteFile(step[0], []byte("new"), 0o600); err != nil {
			t.Fatal(err)
		}
		if fault := tasks[0].judge(t.Context(), root, "a", tools.Sandbox{}); fault != step[1] {
			t.Errorf("with %s rewritten: got %q, want %q", step[0], fault, step[1])
		}
	}
}

func TestTheIntervalIsWilsons(t *testing.T) {
	var score Score
	for i := range 10 {
		score.add(Result{Passed: i < 8})
	}
	if math.Abs(score.Low-0.4902) > 1e-4 || math.Abs(score.High-0.9433) > 1e-4 {
		t.Errorf("8 of 10 gave %v to %v", score.Low, score.High)
	}
	var none, all Score
	for range 100 {
		none.add(Result{})
		all.add(Result{Passed: true})
		if none.Low != 0 || all.High != 1 {
			t.Fatalf("of %d, none gave %v at least, and all %v at most", all.Tasks, none.Low, all.High)
		}
	}
}
