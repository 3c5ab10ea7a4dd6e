package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// Apply makes the changes that Plan finds due, for a session. It may be called again with the same ones after a kill.
// With an error, the steps say how far it came.
func (w *Workspace) Apply(ctx context.Context, session string, changes []journal.Change) (steps []Step, err error) {
	err = w.locked(ctx, func() error {
		if err := cmp.Or(w.checkRoot(changes), w.catchUp(ctx, everyPath)); err != nil {
			return err
		}
		planned := w.plan(ctx, changes, planOptions{unsure: true, begun: true})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := errors.Join(w.writeRecord(session, Record{Changed: journal.Changed{Changes: changes}}, keptSuffix), w.commit()); err != nil {
			return err
		}
		steps = planned
		restored := w.restore(steps)
		w.state.Active = time.Now()
		return w.catchUp(context.WithoutCancel(ctx), func(name string) bool { return !restored[name] })
	})
	return steps, err
}

// restorer makes changes without following a link out of the workspace.
type restorer struct {
	*Workspace
	inside *os.Root
	due    []*Step // by path, so a folder comes before what is in it
}

// restore marks each due step as made or left, and returns their paths.
func (w *Workspace) restore(steps []Step) (paths map[string]bool) {
	r, paths := restorer{Workspace: w}, map[string]bool{}
	for i := range steps {
		if steps[i].Due() {
			r.due, paths[steps[i].Path] = append(r.due, &steps[i]), true
		}
	}
	err := os.MkdirAll(w.scanner.Root, 0o777) // a command may have removed even that
	if err == nil {
		r.inside, err = os.OpenRoot(w.scanner.Root)
	}
	if err != nil {
		for _, step := range r.due {
			step.fail(err)
		}
		return paths
	}
	defer r.inside.Close()
	r.run()
	for _, step := range r.due {
		step.Made = step.Left == ""
	}
	return paths
}

// run writes all that it can before it removes anything, and git's state after the rest, so that a full disk loses nothing.
func (r restorer) run() {
	deepestFirst := slices.Clone(r.due)
	slices.Reverse(deepestFirst)
	isRemoval := func(s *Step) bool { return s.found.Exists() && s.found.Kind != s.After.Kind && !s.renamed }
	isGitState := func(s *Step) bool {
		_, rest := r.scanner.InGit(s.Path)
		return s.Git && !snapshot.IsObjects(rest) && s.After.Kind != journal.Folder
	}
	for _, step := range r.due { // a parent comes first
		parent, found := slices.BinarySearchFunc(r.due, path.Dir(step.Path), func(s *Step, name string) int { return strings.Compare(s.Path, name) })
		step.first = isRemoval(step) && (step.first || step.After.Exists() || found && r.due[parent].first)
	}

	r.each(r.due, func(s *Step) bool { return s.found.Kind == journal.Folder }, place.openUp)
	r.each(r.due, func(s *Step) bool { return s.from != "" }, r.rename)
	r.each(deepestFirst, func(s *Step) bool { return s.first }, r.remove)
	r.each(r.due, func(s *Step) bool { return s.After.Kind == journal.Folder }, place.makeFolder)
	r.writeAll(func(s *Step) bool { return !isGitState(s) })
	r.holdIfFailed(isGitState)
	r.writeAll(isGitState)
	r.holdIfFailed(func(s *Step) bool { return isRemoval(s) && !s.first })
	r.each(deepestFirst, func(s *Step) bool { return isRemoval(s) && !s.first }, r.remove)
	r.each(deepestFirst, func(s *Step) bool { return s.After.Exists() && s.After.Kind != journal.Link && !s.After.AnyMode }, place.setMode)
}

func (r restorer) holdIfFailed(applies func(*Step) bool) {
	if i := slices.IndexFunc(r.due, func(s *Step) bool { return s.Failed && s.After.Exists() }); i >= 0 {
		failed := fmt.Errorf("%s could not be put back", r.due[i].Name())
		r.each(r.due, applies, func(place, *Step) error { return failed })
	}
}

// each does one stage of the steps that it applies to, unless they have failed.
func (r restorer) each(steps []*Step, applies func(*Step) bool, do func(place, *Step) error) {
	for _, step := range steps {
		if step.Left == "" && applies(step) {
			r.try(step, do)
		}
	}
}

func (r restorer) try(step *Step, do func(place, *Step) error) {
	at, err := r.place(step.Path)
	if err == nil {
		defer at.close()
		err = do(at, step)
	}
	if err != nil {
		step.fail(err)
	}
}

func (s *Step) fail(err error) {
	if fault := (*fs.PathError)(nil); errors.As(err, &fault) {
		err = fault.Err // the path may be a draft's
	}
	s.Left, s.Failed = err.Error(), true
}

// writeAll has several files under way at once, since each waits for the disk.
func (r restorer) writeAll(applies func(*Step) bool) {
	var writers errgroup.Group
	writers.SetLimit(16)
	for _, step := range r.due {
		if step.Left == "" && applies(step) && hasContent(step.After) && step.from == "" && !step.onlyMode() {
			writers.Go(func() error { r.try(step, r.write); return nil })
		}
	}
	_ = writers.Wait() // a step keeps its own fault
}

// place is a path within an open folder.
type place struct {
	root  *os.Root
	name  string
	close func()
}

func (r restorer) place(name string) (place, error) {
	if !filepath.IsAbs(name) {
		return place{r.inside, filepath.FromSlash(name), func() {}}, nil
	}
	top := filepath.VolumeName(name) + string(filepath.Separator)
	root, err := os.OpenRoot(top)
	return place{root, filepath.FromSlash(name)[len(top):], func() { root.Close() }}, err
}

// openUp lets a folder that the changes have locked be written to. Its mode is set last.
func (at place) openUp(step *Step) error {
	if step.found.Mode&0o700 != 0o700 && !step.found.AnyMode {
		_ = at.root.Chmod(at.name, step.found.Mode|0o700) // what needs it will say so
	}
	return nil
}

func (r restorer) rename(at place, step *Step) error {
	err := at.makeParents()
	if err == nil {
		err = os.Rename(r.scanner.Abs(step.from), r.scanner.Abs(step.Path))
	}
	if i := slices.IndexFunc(r.due, func(source *Step) bool { return source.Path == step.from }); err != nil && i >= 0 {
		r.due[i].fail(err)
	}
	return err
}

func (r restorer) remove(at place, step *Step) error {
	if _, _, isObjects := r.InGit(step.Path); isObjects { // with those that the undo of a later task left there
		return at.root.RemoveAll(at.name)
	}
	if step.found.Kind == journal.Folder { // a killed writer may have left a draft in it
		drafts, _ := fs.ReadDir(at.root.FS(), filepath.ToSlash(at.name))
		for _, draft := range drafts {
			if strings.HasPrefix(draft.Name(), tools.DraftMark) {
				_ = at.root.Remove(filepath.Join(at.name, draft.Name()))
			}
		}
	}
	return at.root.Remove(at.name)
}

// makeParents refuses to go through a link, which would put the file somewhere else.
func (at place) makeParents() error {
	parent := filepath.Dir(at.name)
	for folder := parent; folder != "."; folder = filepath.Dir(folder) {
		if info, err := at.root.Lstat(folder); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is not a folder now", filepath.ToSlash(folder))
		}
	}
	return at.root.MkdirAll(parent, 0o777)
}

func (at place) makeFolder(step *Step) error {
	if err := at.makeParents(); err != nil || step.found.Kind == journal.Folder {
		return err
	}
	mode := step.After.Mode.Perm() | 0o700
	if step.After.AnyMode {
		mode = 0o777
	}
	err := at.root.MkdirAll(at.name, mode)
	at.takeOwner(at.name)
	return err
}

func (at place) setMode(step *Step) error {
	if info, err := at.root.Lstat(at.name); err != nil || info.Mode()&^fs.ModeType == step.After.Mode {
		return err
	}
	return at.root.Chmod(at.name, step.After.Mode)
}

// write puts a file or a link in its place in one step. The draft's name is always the same, so a second try clears up after a killed one.
func (r restorer) write(at place, step *Step) error {
	if err := at.makeParents(); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(at.name), fmt.Sprintf("%s%.8x", tools.DraftMark, sha256.Sum256([]byte(path.Base(step.Path)))))
	_ = at.root.Remove(draft)
	defer func() { _ = at.root.Remove(draft) }() // after a rename it is gone already
	if err := r.draft(at, draft, step.After); err != nil {
		return err
	}
	if step.After.Inode != 0 && step.After.Inode == step.found.Inode { // a new file would part from its other names
		return at.writeOver(draft)
	}
	at.takeOwner(draft)
	return at.root.Rename(draft, at.name)
}

func (r restorer) draft(at place, name string, file journal.File) error {
	if file.Kind == journal.Link {
		target, err := r.Read(file)
		if err != nil {
			return err
		}
		return at.root.Symlink(string(target), name)
	}
	content, err := r.open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	mode := file.Mode.Perm()
	old, err := at.root.Lstat(at.name)
	keepsMode := file.AnyMode && err == nil
	if file.AnyMode && mode == 0 {
		mode = 0o666
	}
	if err := at.copyTo(name, os.O_CREATE|os.O_EXCL, mode, content); err != nil || !keepsMode {
		return err
	}
	return at.root.Chmod(name, old.Mode())
}

func (at place) writeOver(draft string) error {
	content, err := at.root.Open(draft)
	if err != nil {
		return err
	}
	defer content.Close()
	return at.copyTo(at.name, os.O_TRUNC, 0, content)
}

func (at place) copyTo(name string, flags int, mode fs.FileMode, content io.Reader) error {
	file, err := at.root.OpenFile(name, os.O_WRONLY|flags, mode)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
