// Package eval measures how many whole tasks a model finishes, each in a scratch folder and judged by a check that it cannot see.
//
// A task is a folder: task.toml, the starting files in files/, the check's own in check/, and a known solution in solution/.
package eval

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const taskFile = "task.toml"

//go:embed all:tasks
var embedded embed.FS

// Task is held whole in memory before any model runs, so that none can alter it.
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
