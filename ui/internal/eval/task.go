// Package eval measures how many whole tasks a model finishes, each in a scratch folder and judged by a check that it cannot see.
//
// A task is a folder: task.toml, the starting files in files/, the check's own in check/, and a known solution in solution/.
//
// Start at Run.Do. task.go loads the tasks, attempt.go runs one, check.go judges it, and report.go adds up the results.
package eval

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const taskFile = "task.toml"

//go:embed all:tasks
var embedded embed.FS

// Task is a prompt, its files and its check. All of it is read before a model runs, so that the model cannot alter it.
type Task struct {
	Prompt   string   `toml:"prompt"`
	Steps    int      `toml:"steps"`    // the calls that a capable model would need
	HeldOut  bool     `toml:"held_out"` // reins was not tuned on it
	Needs    []string `toml:"needs"`    // programs; it is skipped without them
	Context  int      `toml:"context"`  // the window to run it in, if not the config's
	Solution string   `toml:"solution"` // the answer that goes with solution/
	Check    check    `toml:"check"`

	Name                  string `toml:"-"`
	digest                string // of the whole folder
	start, hidden, solved files
}

// Builtin returns the tasks that reins comes with.
func Builtin() ([]Task, error) {
	tasks, err := fs.Sub(embedded, "tasks")
	if err != nil {
		return nil, err
	}
	return loadEach(tasks, "tasks")
}

// Load reads a task's folder, or a folder of those.
func Load(folder string) ([]Task, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	if filepath.Base(folder) == taskFile {
		folder = filepath.Dir(folder)
	}
	if _, err := os.Stat(filepath.Join(folder, taskFile)); err == nil {
		task, err := load(os.DirFS(folder), folder)
		return []Task{task}, err
	}
	return loadEach(os.DirFS(folder), folder)
}

func loadEach(parent fs.FS, where string) (tasks []Task, err error) {
	found, err := fs.Glob(parent, "*/"+taskFile)
	if err != nil || len(found) == 0 {
		return nil, fmt.Errorf("no task in %s: a task is a folder with a %s; see `reins eval --help`", where, taskFile)
	}
	for _, file := range found {
		name := strings.TrimSuffix(file, "/"+taskFile)
		folder, err := fs.Sub(parent, name)
		if err != nil {
			return nil, err
		}
		task, err := load(folder, filepath.Join(where, name))
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, task)
	}
	slices.SortStableFunc(tasks, func(a, b Task) int { return cmp.Compare(a.Steps, b.Steps) })
	return tasks, nil
}

func load(folder fs.FS, where string) (Task, error) {
	all, err := readFiles(folder)
	if err != nil {
		return Task{}, fmt.Errorf("the task %s: %w", where, err)
	}
	task := Task{Name: filepath.Base(where), Steps: 1, start: all.under("files"), hidden: all.under("check"), solved: all.under("solution")}
	if err := task.parse(all[taskFile].data); err != nil {
		return Task{}, fmt.Errorf("%s: %w", filepath.Join(where, taskFile), err)
	}
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256(all[name].data))
	}
	task.digest = fmt.Sprintf("%x", hash.Sum(nil))
	return task, nil
}

// missing names a program that the task needs and this machine lacks.
func (t Task) missing() string {
	for _, program := range t.Needs {
		if _, err := exec.LookPath(program); err != nil {
			return program
		}
	}
	return ""
}

const maxSteps = 1000

// parse reads a task.toml, and refuses one that no model could pass, or fail.
func (t *Task) parse(saved []byte) error {
	err := toml.NewDecoder(transform.NewReader(bytes.NewReader(saved), unicode.BOMOverride(transform.Nop))).DisallowUnknownFields().Decode(t)
	switch name, isBad := t.Check.badPath(); {
	case err != nil:
		return explainTOMLError(err)
	case isBad:
		return fmt.Errorf("[check] names %q, which is not inside the task's folder; write it as it is under files/", name)
	case t.Steps < 1 || t.Steps > maxSteps:
		return fmt.Errorf("steps must be from 1 to %d", maxSteps)
	case t.Context < 0:
		return errors.New("context must be a number of tokens; leave it out for the config's")
	case strings.TrimSpace(t.Prompt) == "":
		return errors.New("it has no prompt; add one")
	case slices.Contains(t.Needs, ""):
		return errors.New("needs has a blank; each must be a program's name")
	case t.Check.empty():
		return errors.New("it checks nothing; give [check] an answer, files, gone or a command")
	case t.Check.hasBlank():
		return errors.New("each pattern in has and lacks must be text in quotes, and not empty")
	}
	return nil
}

// explainTOMLError adds the line number to the decoder's error, and removes the names of Go's types.
func explainTOMLError(err error) error {
	if unknown, is := errors.AsType[*toml.StrictMissingError](err); is {
		line, _ := unknown.Errors[0].Position()
		key, advice := strings.Join(unknown.Errors[0].Key(), "."), "`reins eval --help` lists them"
		if strings.HasPrefix(key, "check.files.") {
			advice = `a file has the keys has and lacks, and its name goes in quotes, as in files."app.yaml".has`
		}
		return fmt.Errorf("line %d: there is no key %s; %s", line, key, advice)
	}
	fault, is := errors.AsType[*toml.DecodeError](err)
	if !is {
		return err
	}
	line, _ := fault.Position()
	problem := strings.TrimPrefix(fault.Error(), "toml: ")
	if found := regexp.MustCompile(`^cannot (?:decode TOML|store (?:an? )?) ?([a-z ]+?) in`).FindStringSubmatch(problem); found != nil {
		problem = fmt.Sprintf("%s takes no %s; `reins eval --help` shows what it takes", strings.Join(fault.Key(), "."), found[1])
	}
	return fmt.Errorf("line %d: %s", line, problem)
}
