package guard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"hash/maphash"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent/reins/engine/internal/guard/command"
	"agent/reins/store/journal"
)

// deeds is what the model has really done in the whole task.
type deeds struct {
	workspace   string
	earlierWork bool // another task of this session made calls

	contents map[version]bool
	free     map[string]bool // paths that the task created, or that the user let it change
	written  map[digest]bool // the writes that succeeded
	failed   map[string]bool // by base name, the files at which the last try failed
	touched  map[string]bool // by base name, the files that it has changed
	printing map[string]bool // by base name, the programs that it created and that have something to print
	lastTry  string          // the base name of the last file that it tried to write

	called, triedCommand bool
	denied               bool // some call was
	ranRisky             bool
	triedChange          bool // by a write or a risky command, whatever came of it
	changed              bool // a file or the repository, or else something that no snapshot shows
	changedCode          bool
	moved, moveFailed    bool // some command has moved files; some mv has failed
	misspoke             bool // the last command was not valid shell
	run                  trial
	jobs                 jobs
}

var printCall = pattern(`(\b|\\[nt])(print|console\.log)\(`)

// version is a hash of a path and what it holds, since one command may change a hundred thousand.
type version uint64

var versionSeed = maphash.MakeSeed()

func newDeeds(session journal.Session) deeds {
	return deeds{
		workspace: session.Task.Workspace,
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
	d.changed = d.changed || actedOutOfSight(step)
	changed = d.addChanges(step)
	switch intent := step.Intent; {
	case intent != nil && intent.Command:
		d.addCommand(step)
	case intent != nil && step.Source != "":
		d.addExtension(step)
	case intent != nil && intent.Change != nil && step.Result.Outcome == journal.OK:
		d.addWrite(step)
	case step.Name == "write_file" || step.Name == "edit_file":
		d.addFailedWrite(step)
	case step.Name == "read_file":
		if job, ended := d.jobs.end(step); ended {
			d.run.add(job)
		}
	}
	return changed
}

// addChanges reports whether any of a step's left a path as it had not been.
func (d *deeds) addChanges(step journal.Step) (isNew bool) {
	byFileTool := step.Intent != nil && step.Intent.Change != nil
	for _, change := range step.Changes {
		if change.ByProduct && !change.Git {
			continue
		}
		d.contents[versionOf(change.Path, change.Before)] = true
		isNew = isNew || !d.contents[versionOf(change.Path, change.After)]
		d.contents[versionOf(change.Path, change.After)], d.changed = true, true
		if change.Git {
			continue
		}
		d.touched[path.Base(change.Path)] = true
		delete(d.failed, path.Base(change.Path))
		d.changedCode = d.changedCode || byFileTool && sourceFile().MatchString(change.Path)
		d.run.outdated = d.run.outdated || outdates(change)
		d.free[change.Path] = d.free[change.Path] || !change.Before.Exists() && byFileTool
	}
	d.moved = d.moved || len(journal.Moves(journal.Net(step.Changes))) > 0
	return isNew
}

func versionOf(name string, file journal.File) version {
	return version(maphash.Comparable(versionSeed, [...]string{name, string(file.Kind), file.Mode.String(), cmp.Or(file.Staged, file.Hash)}))
}

func triesChange(step journal.Step) bool {
	if step.Intent == nil {
		return step.Source != "" || slices.Contains([]string{"write_file", "edit_file", "shell"}, step.Name)
	}
	return step.Intent.Change != nil || hasHiddenEffect(step)
}

func (d *deeds) addWrite(step journal.Step) {
	change := step.Intent.Change
	d.lastTry, d.written[digestOf(step.Call)] = path.Base(change.Path), true
	delete(d.failed, d.lastTry)
	if step.Intent.Objection != "" {
		d.free[change.Path] = true
	}
	if !change.Before.Exists() {
		d.printing[d.lastTry] = printCall().MatchString(step.Arguments)
	}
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
	if step.Intent.Objection != "" {
		for _, change := range step.Changes {
			d.free[change.Path] = true
		}
	}
	if mayTest(line) && !d.jobs.begin(step) {
		d.run.add(step)
	}
}

// leftAlone reports whether a file is there, and the task has changed none of that name.
func (d *deeds) leftAlone(name string) bool {
	name, inside := d.local(name)
	return inside && !d.touched[path.Base(name)] && d.exists(name)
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
