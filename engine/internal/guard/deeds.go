package guard

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"agent/reins/store/journal"
)

// housekeeping matches the programs that say nothing of whether the code works.
var housekeeping = pattern(`^(ls|cat|head|tail|pwd|find|wc|echo|printf|tee|sed|git|rm|mv|cp|mkdir|touch|chmod|sleep)$`)

// deeds is what the model has really done in the whole task.
type deeds struct {
	workspace   string
	earlierWork bool // another task of this session made calls

	contents map[version]bool
	free     map[string]bool // paths that the task created, or that the user let it change
	written  map[digest]bool // the writes that succeeded
	failed   map[string]bool // by base name, the files at which the last try failed
	lastTry  string          // the base name of the last file that it tried to write

	called, triedCommand bool
	triedChange          bool // by a write or a risky command, whatever came of it
	changed              bool // anything, as far as can be told
	run                  testRun
}

type version struct{ path, hash string }

// testRun is the last command that may have been a test.
type testRun struct {
	ran, risky, passed bool
	outdated           bool // a file has changed since
}

func newDeeds(session journal.Session) deeds {
	return deeds{
		workspace: session.Task.Workspace,
		earlierWork: slices.ContainsFunc(session.Conversation, func(event journal.Event) bool {
			return event.Call != "" && event.Task != session.Task.Task
		}),
		contents: map[version]bool{}, free: map[string]bool{}, written: map[digest]bool{}, failed: map[string]bool{},
	}
}

// add reports whether the step gave a file content that it had not had.
func (d *deeds) add(step journal.Step) (changed bool) {
	d.called = true
	d.triedCommand = d.triedCommand || step.Name == "shell"
	d.triedChange = d.triedChange || triesChange(step)
	if hasHiddenEffect(step) && (step.Result.Outcome != journal.Errored || editedThenRan(step)) {
		d.changed = true
	}
	switch intent := step.Intent; {
	case intent != nil && intent.Command:
		d.addCommand(step)
	case intent != nil && intent.Change != nil && step.Result.Outcome == journal.OK:
		return d.addWrite(step)
	case step.Name == "write_file" || step.Name == "edit_file":
		d.addFailedWrite(step)
	}
	return false
}

func triesChange(step journal.Step) bool {
	if step.Intent == nil {
		return slices.Contains([]string{"write_file", "edit_file", "shell"}, step.Name)
	}
	return step.Intent.Change != nil || hasHiddenEffect(step)
}

func (d *deeds) addWrite(step journal.Step) (changed bool) {
	change := step.Intent.Change
	d.lastTry, d.written[digestOf(step.Call)] = path.Base(change.Path), true
	delete(d.failed, d.lastTry)
	if change.Before == "" || step.Intent.Objection != "" {
		d.free[change.Path] = true
	}
	if step.Changed() {
		d.changed = true
		d.run.outdated = d.run.outdated || path.Ext(change.Path) != ".md"
	}
	d.contents[version{change.Path, change.Before}] = true
	changed = !d.contents[version{change.Path, change.After}]
	d.contents[version{change.Path, change.After}] = true
	return changed
}

func (d *deeds) addFailedWrite(step journal.Step) {
	if d.written[digestOf(step.Call)] { // an edit fails when it has been made already
		return
	}
	var arguments struct{ Path string }
	if json.Unmarshal([]byte(step.Arguments), &arguments) == nil && arguments.Path != "" {
		d.lastTry = filepath.Base(arguments.Path)
		d.failed[d.lastTry] = true
	}
}

func (d *deeds) addCommand(step journal.Step) {
	command := parseCommand(step.Intent.Subject)
	risky, passed := hasHiddenEffect(step), step.Result.Outcome == journal.OK
	if step.Intent.Objection != "" {
		for _, name := range d.expand(command.targets) {
			d.free[name] = true
		}
	}
	if risky && passed {
		for _, name := range fileNames(step.Intent.Subject) {
			delete(d.failed, path.Base(name))
		}
	}
	tests := slices.ContainsFunc(command.programs, func(program string) bool { return !housekeeping().MatchString(program) })
	if tests && (risky || !d.run.risky) {
		d.run = testRun{ran: true, risky: risky, passed: passed}
	}
}

// expand gives the paths in the workspace that targets stand for, spelt as a Change spells them.
func (d *deeds) expand(targets []string) []string {
	var names []string
	for _, target := range targets {
		if name, inside := d.local(target); inside {
			matches, _ := fs.Glob(os.DirFS(d.workspace), name) // a bad pattern matches nothing
			if len(matches) == 0 {
				matches = []string{name}
			}
			names = append(names, matches...)
		}
	}
	return names
}

func (d *deeds) local(name string) (relative string, inside bool) {
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(d.workspace, name) // empty on another drive, which is not local
	}
	return path.Clean(filepath.ToSlash(name)), filepath.IsLocal(name)
}

func (d *deeds) exists(name string) bool {
	_, err := os.Lstat(filepath.Join(d.workspace, name))
	return err == nil
}
