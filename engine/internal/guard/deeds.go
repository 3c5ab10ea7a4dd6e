package guard

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent/reins/engine/internal/guard/command"
	"agent/reins/store/journal"
)

// How far a file's modification time may lag behind the clock.
const (
	tickLag   = 10 * time.Millisecond
	secondLag = 2 * time.Second // where whole seconds are stored
)

// deeds is what the model has really done in the whole task.
type deeds struct {
	workspace   string
	started     time.Time
	earlierWork bool // another task of this session made calls

	contents map[version]bool
	free     map[string]bool // paths that the task created, or that the user let it change
	written  map[digest]bool // the writes that succeeded
	failed   map[string]bool // by base name, the files at which the last try failed
	touched  map[string]bool // by base name, the files that it wrote, or that a command plainly dealt with
	printing map[string]bool // by base name, the programs that it created and that have something to print
	lastTry  string          // the base name of the last file that it tried to write

	called, triedCommand bool
	denied               bool // some call was
	ranRisky             bool
	triedChange          bool // by a write or a risky command, whatever came of it
	changed              bool // anything, as far as can be told
	changedCode          bool // by a file tool
	moved, moveFailed    bool // some command has moved files; some mv has failed
	misspoke             bool // the last command was not valid shell
	run                  trial
	jobs                 jobs
}

var (
	printCall = pattern(`(\b|\\[nt])(print|console\.log)\(`)
	moving    = pattern(`\b(mv|move|rename|cp|rsync)\b`)
)

type version struct{ path, hash string }

func newDeeds(session journal.Session) deeds {
	return deeds{
		workspace: session.Task.Workspace, started: session.Task.Started,
		earlierWork: slices.ContainsFunc(session.Conversation, func(event journal.Event) bool {
			return event.Call != "" && event.Task != session.Task.Task
		}),
		contents: map[version]bool{}, free: map[string]bool{}, written: map[digest]bool{},
		failed: map[string]bool{}, touched: map[string]bool{}, printing: map[string]bool{}, jobs: jobs{},
	}
}

// add reports whether the step gave a file content that it had not had.
func (d *deeds) add(step journal.Step) (changed bool) {
	d.called = d.called || !onlyLoads(step)
	d.denied = d.denied || step.Result.Outcome == journal.Denied
	d.triedCommand = d.triedCommand || step.Name == "shell" || step.Source != ""
	d.ranRisky = d.ranRisky || hasHiddenEffect(step)
	d.triedChange = d.triedChange || triesChange(step)
	if hasHiddenEffect(step) && !onlyPrints(step) && (step.Result.Outcome != journal.Errored || editedThenRan(step)) {
		d.changed = true
	}
	switch intent := step.Intent; {
	case intent != nil && intent.Command:
		d.addCommand(step)
	case intent != nil && step.Source != "":
		d.addExtension(step)
	case intent != nil && intent.Change != nil && step.Result.Outcome == journal.OK:
		return d.addWrite(step)
	case step.Name == "write_file" || step.Name == "edit_file":
		d.addFailedWrite(step)
	case step.Name == "read_file":
		if job, ended := d.jobs.end(step); ended {
			d.run.add(job)
		}
	}
	return false
}

// onlyPrints tells a lone sed that has shown the changed text and not saved it, for want of -i.
func onlyPrints(step journal.Step) bool {
	if !step.Intent.Command || !strings.HasPrefix(step.Intent.Subject, "sed ") || step.Result.Output == saidNothing {
		return false
	}
	line := command.Parse(step.Intent.Subject)
	return len(line.Calls) == 1 && len(line.Targets) == 0
}

func triesChange(step journal.Step) bool {
	if step.Intent == nil {
		return step.Source != "" || slices.Contains([]string{"write_file", "edit_file", "shell"}, step.Name)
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
	if change.Before == "" {
		d.printing[d.lastTry] = printCall().MatchString(step.Arguments)
	}
	if step.Changed() {
		d.changed, d.touched[d.lastTry] = true, true
		d.changedCode = d.changedCode || sourceFile().MatchString(change.Path)
		d.run.outdated = d.run.outdated || outdates(*change)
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
	if !hasHiddenEffect(step) {
		return
	}
	line := command.Parse(step.Intent.Subject)
	d.misspoke = line.Invalid
	d.moveFailed = d.moveFailed || step.Result.Outcome != journal.OK && strings.Contains(step.Result.Output, "mv: ")
	d.moved = d.moved || step.Result.Outcome == journal.OK && moving().MatchString(step.Intent.Subject) ||
		slices.ContainsFunc(d.expand(line.Arrivals), d.exists) // mv fails if one file of many does
	for _, name := range d.expand(line.Targets) {
		d.touched[path.Base(name)] = true
		d.free[name] = d.free[name] || step.Intent.Objection != ""
	}
	tests := mayTest(line)
	if tests && !d.jobs.begin(step) {
		d.run.add(step)
	}
	if step.Result.Outcome == journal.OK {
		for _, name := range fileNames(step.Intent.Subject) {
			name = path.Base(name)
			delete(d.failed, name)
			d.touched[name] = d.touched[name] || !tests // git add and chmod leave its time alone
		}
	}
}

// leftAlone reports whether a file is there, and surely as it was when the task began.
func (d *deeds) leftAlone(name string) bool {
	name, inside := d.local(name)
	if !inside || d.touched[path.Base(name)] {
		return false
	}
	info, err := os.Stat(filepath.Join(d.workspace, name))
	if err != nil {
		return false
	}
	modified := info.ModTime()
	if d.ranRisky && modified.Nanosecond() == 0 {
		modified = modified.Add(secondLag)
	} else if d.ranRisky {
		modified = modified.Add(tickLag)
	}
	return modified.Before(d.started)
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

// blank reports whether a small file holds nothing but white space.
func (d *deeds) blank(name string) bool {
	const small = 16
	file := filepath.Join(d.workspace, name)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > small {
		return false
	}
	content, err := os.ReadFile(file)
	return err == nil && len(bytes.TrimSpace(content)) == 0
}
