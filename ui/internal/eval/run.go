package eval

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"agent/reins/engine"
	"agent/reins/store"
)

// Run is a set of tasks to try on one model, with one set of settings.
type Run struct {
	Tasks   []Task
	Config  engine.Config
	Bare    bool   // a plain native loop
	Fresh   bool   // do not carry on an interrupted run
	Version string // of reins: another's results are not carried on

	OnRound  func(done int, task string, round int)
	OnResult func(result Result, earlier bool)
}

// Do tries each task that an interrupted run with the same settings has not. With an error, the report holds those done so far.
func (r Run) Do(ctx context.Context) (Report, error) {
	config := r.settings()
	report := Report{Model: config.Model.Name, Bare: r.Bare, Home: config.DataDir, Results: []Result{}}
	if err := os.MkdirAll(config.DataDir, 0o700); err != nil {
		return report, err
	}
	r.OnRound(0, r.Tasks[0].Name, 0) // loading may take minutes
	if err := r.loadModel(ctx, &config); err != nil {
		return report, err
	}
	key, err := r.key(config)
	if err != nil {
		return report, err
	}
	progress := progressFile(filepath.Join(config.DataDir, key+".jsonl"))
	lock := flock.New(string(progress) + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return report, cmp.Or(err, errors.New("another `reins eval` has these tasks and settings; wait for it, or stop it"))
	}
	defer lock.Close()
	if r.Fresh {
		progress.remove()
	}
	scratch, err := os.MkdirTemp("", "reins-eval-")
	if err != nil {
		return report, err
	}
	defer removeAll(scratch)                    //nolint:errcheck // it is in the temp folder
	workspace := filepath.Join(scratch, "work") // the same for every task, so that the server can reuse the system message

	earlier := progress.read()
	for done, task := range r.Tasks {
		result, known := earlier[task.Name]
		if !known {
			result, err = attempt(ctx, task, config, workspace, func(round int) { r.OnRound(done, task.Name, round) })
			if err == nil && result.Skipped == "" { // what it needs may be there next time
				err = progress.add(result)
			}
			if err != nil {
				return report, err
			}
		}
		report.add(result)
		r.OnResult(result, known)
	}
	progress.remove()
	return report, nil
}

// loadModel keeps the loading out of the first task's time, and takes the mode that doctor has left in the user's own store.
func (r Run) loadModel(ctx context.Context, config *engine.Config) error {
	server, err := engine.Connect(ctx, config.Model)
	if err != nil {
		return err
	}
	own, err := store.Open(r.Config.DataDir)
	if err != nil {
		return err
	}
	exam, err := server.Examine(ctx, config.Model.Name, own, func(engine.Draft) {})
	if err == nil && exam.Measured {
		config.Model.ToolCalls = exam.Mode
	}
	return err
}

// settings keeps the settings that affect the model, and leaves out the user's sessions, memory, rules and checks.
func (r Run) settings() engine.Config {
	user := r.Config
	config := engine.Config{
		DataDir: filepath.Join(user.DataDir, "eval"), Model: user.Model, SystemPrompt: user.SystemPrompt,
		Budget: user.Budget, ToolTimeout: user.ToolTimeout, Tools: user.Tools, Approve: engine.ApproveEdits, Deny: user.Deny,
		Sandbox: user.Sandbox, Guards: user.Guards, Attempts: user.Attempts, Small: user.Small, Large: user.Large,
		Profiles: user.Profiles, Profile: user.Profile, Prices: user.Prices, Trace: engine.TraceConfig{Explain: user.Trace.Explain},
	}
	if config.Sandbox.Writable = nil; config.Sandbox.Mode != "off" {
		config.Sandbox.Mode = "require"
	}
	if r.Bare {
		config.Attempts = 1
		config.Guards, config.Large, config.Model.ToolCalls, config.Model.Bare = engine.Guards{}, "", "native", true
	}
	return config
}

// key hashes everything that could change a result.
func (r Run) key(config engine.Config) (string, error) {
	hash := sha256.New()
	config.Model.APIKey, config.Model.SavedKeys, config.Model.Debug, config.Profiles = "", engine.SavedKeys{}, "", nil
	if err := json.NewEncoder(hash).Encode(config); err != nil {
		return "", fmt.Errorf("cannot tell these settings from others: %w", err)
	}
	fmt.Fprintln(hash, r.Version, r.Bare)
	for _, task := range r.Tasks {
		fmt.Fprintln(hash, task.Name, task.digest)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil)), nil
}

// progressFile holds the results of an unfinished run, one on each line.
type progressFile string

// read skips a line that a crash cut short, so that its task is tried again.
func (p progressFile) read() map[string]Result {
	saved, _ := os.ReadFile(string(p)) // there is none before the first result
	results := map[string]Result{}
	for line := range bytes.Lines(saved) {
		var result Result
		if json.Unmarshal(line, &result) == nil {
			results[result.Task] = result
		}
	}
	return results
}

func (p progressFile) add(result Result) error {
	line, err := json.Marshal(result)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(string(p), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte("\n"), line...))
	return errors.Join(err, file.Close())
}

func (p progressFile) remove() { _ = os.Remove(string(p)) }
