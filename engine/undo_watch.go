package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// mostWatched bounds what a command costs, however long the task. The files last seen or named are the ones watched.
const mostWatched = 256

// largestHeld is the size up to which a file is stored only if a command changes it: one that is merely named may be a secret.
const largestHeld = 256 << 10

// watch notices what a task's commands do to the files that it has seen, or that a command has named.
type watch struct {
	steps int      // how many of the task's have been taken in
	paths []string // the latest last
	files map[string]snapshot
}

// follow adds the files that the task has seen since the last command and those that the next one names, and returns them.
func (w *watch) follow(session journal.Session, named []string) (added []string) {
	if w.files == nil {
		w.files = map[string]snapshot{}
	}
	for ; w.steps < len(session.Steps) && session.Steps[w.steps].Result != nil; w.steps++ {
		step := session.Steps[w.steps]
		if added = append(added, slices.Sorted(maps.Keys(step.Result.Seen))...); step.Changed() {
			added = append(added, step.Intent.Change.Path)
		}
	}
	added = append(added, named...)

	paths := slices.DeleteFunc(slices.Concat(w.paths, added), isGits)
	slices.Reverse(paths)
	paths = distinct(paths)
	slices.Reverse(paths)
	forgotten := max(0, len(paths)-mostWatched)
	for _, path := range paths[:forgotten] {
		delete(w.files, path)
	}
	w.paths = paths[forgotten:]
	return distinct(added)
}

// isGits tells git's own files, of which putting back only some would harm a repository.
func isGits(path string) bool {
	return strings.Contains("/"+path, "/.git/")
}

// alteration is a watched file before and after a change.
type alteration struct {
	path          string
	before, after snapshot
}

// look takes in each file that is new to the watch or has changed, and returns the changes since the last look.
func (w *watch) look(workspace string, copies *copier) (found []alteration) {
	for _, path := range w.paths {
		last, known := w.files[path]
		if known && last.isCurrent(workspace, path) {
			continue
		}
		now, content, err := snap(workspace, path)
		switch {
		case err != nil:
			delete(w.files, path)
			continue
		case len(content) <= largestHeld:
			now.held = content
		case known && now.hash == last.hash:
			now.uncopied = last.uncopied
		default:
			now.uncopied = copies.keep(now.hash, content)
		}
		if w.files[path] = now; known && now.hash != last.hash {
			found = append(found, alteration{path, last, now})
		}
	}
	return found
}

// keep stores what undo needs, and describes the change.
func (a alteration) keep(copies *copier) journal.Change {
	change := a.before.to(a.path, a.after.hash)
	for _, file := range []snapshot{a.before, a.after} {
		if file.held != nil {
			file.uncopied = copies.keep(file.hash, file.held)
		}
		change.Uncopied = cmp.Or(change.Uncopied, file.uncopied)
	}
	return change
}
