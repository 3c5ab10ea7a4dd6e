package workspace

import (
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

	"golang.org/x/sync/errgroup"

	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// restorer makes changes without following a link out of the workspace.
type restorer struct {
	scanner  *snapshot.Scanner
	contents contents
	root     *os.Root
	due      []*Step // by path, so a folder comes before what is in it
}

// restore marks each due step as made or left, and returns their paths.
func restore(scanner *snapshot.Scanner, contents contents, steps []Step) (paths map[string]bool) {
	r, paths := restorer{scanner: scanner, contents: contents}, map[string]bool{}
	for i := range steps {
		if steps[i].Due() {
			r.due, paths[steps[i].Path] = append(r.due, &steps[i]), true
		}
	}
	err := os.MkdirAll(scanner.Root, 0o777) // a command may have removed even that
	if err == nil {
		r.root, err = os.OpenRoot(scanner.Root)
	}
	if err != nil {
		for _, step := range r.due {
			step.fail(err)
		}
		return paths
	}
	defer r.root.Close()
	r.run()
	for _, step := range r.due {
		step.Made = step.Left == ""
	}
	return paths
}

// run makes the steps in stages. It writes all that it can before it removes anything, and git's state after the other
// files, so that a full disk loses nothing.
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
		step.removeFirst = isRemoval(step) && (step.removeFirst || step.After.Exists() || found && r.due[parent].removeFirst)
	}

	r.each(r.due, func(s *Step) bool { return s.found.Kind == journal.Folder }, rootedPath.makeWritable)
	r.each(r.due, func(s *Step) bool { return s.from != "" }, r.rename)
	r.each(deepestFirst, func(s *Step) bool { return s.removeFirst }, r.remove)
	r.each(r.due, func(s *Step) bool { return s.After.Kind == journal.Folder }, rootedPath.makeFolder)
	r.writeAll(func(s *Step) bool { return !isGitState(s) })
	r.skipIfAnyFailed(isGitState)
	r.writeAll(isGitState)
	r.skipIfAnyFailed(func(s *Step) bool { return isRemoval(s) && !s.removeFirst })
	r.each(deepestFirst, func(s *Step) bool { return isRemoval(s) && !s.removeFirst }, r.remove)
	r.each(deepestFirst, func(s *Step) bool { return s.After.Exists() && s.After.Kind != journal.Link && !s.After.AnyMode }, rootedPath.setMode)
}

func (r restorer) skipIfAnyFailed(applies func(*Step) bool) {
	if i := slices.IndexFunc(r.due, func(s *Step) bool { return s.Failed && s.After.Exists() }); i >= 0 {
		failed := fmt.Errorf("%s could not be put back", r.due[i].Name())
		r.each(r.due, applies, func(rootedPath, *Step) error { return failed })
	}
}

// each runs one stage on the steps that it applies to and that have not failed.
func (r restorer) each(steps []*Step, applies func(*Step) bool, do func(rootedPath, *Step) error) {
	for _, step := range steps {
		if step.Left == "" && applies(step) {
			r.try(step, do)
		}
	}
}

func (r restorer) try(step *Step, do func(rootedPath, *Step) error) {
	at, err := r.open(step.Path)
	if err == nil {
		defer at.close()
		err = do(at, step)
	}
	if err != nil {
		step.fail(err)
	}
}

func (s *Step) fail(err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // the path may be a temporary file's
	}
	s.Left, s.Failed = err.Error(), true
}

// writeAll writes several files at once, since each waits for the disk.
func (r restorer) writeAll(applies func(*Step) bool) {
	var writers errgroup.Group
	writers.SetLimit(16)
	for _, step := range r.due {
		if step.Left == "" && applies(step) && hasContent(step.After) && step.from == "" && !step.onlyMode() {
			writers.Go(func() error { r.try(step, r.write); return nil })
		}
	}
	_ = writers.Wait() // each step holds its own error
}

// rootedPath is a path within an open folder.
type rootedPath struct {
	root  *os.Root
	name  string
	close func()
}

func (r restorer) open(name string) (rootedPath, error) {
	if !filepath.IsAbs(name) {
		return rootedPath{r.root, filepath.FromSlash(name), func() {}}, nil
	}
	top := filepath.VolumeName(name) + string(filepath.Separator)
	root, err := os.OpenRoot(top)
	return rootedPath{root, filepath.FromSlash(name)[len(top):], func() { root.Close() }}, err
}

// makeWritable lets a read-only folder be written to. Its final mode is set in the last stage.
func (at rootedPath) makeWritable(step *Step) error {
	if step.found.Mode&0o700 != 0o700 && !step.found.AnyMode {
		_ = at.root.Chmod(at.name, step.found.Mode|0o700) // a later stage reports the error
	}
	return nil
}

func (r restorer) rename(at rootedPath, step *Step) error {
	err := at.makeParents()
	if err == nil {
		err = os.Rename(r.scanner.Abs(step.from), r.scanner.Abs(step.Path))
	}
	if i := slices.IndexFunc(r.due, func(source *Step) bool { return source.Path == step.from }); err != nil && i >= 0 {
		r.due[i].fail(err)
	}
	return err
}

func (r restorer) remove(at rootedPath, step *Step) error {
	if _, rest := r.scanner.InGit(step.Path); snapshot.IsObjects(rest) { // including objects that the undo of a later task left
		return at.root.RemoveAll(at.name)
	}
	if step.found.Kind == journal.Folder { // a killed writer may have left a temporary file in it
		entries, _ := fs.ReadDir(at.root.FS(), filepath.ToSlash(at.name))
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), tools.TempFilePrefix) {
				_ = at.root.Remove(filepath.Join(at.name, entry.Name()))
			}
		}
	}
	return at.root.Remove(at.name)
}

// makeParents refuses to go through a link, which would put the file somewhere else.
func (at rootedPath) makeParents() error {
	parent := filepath.Dir(at.name)
	for folder := parent; folder != "."; folder = filepath.Dir(folder) {
		if info, err := at.root.Lstat(folder); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is not a folder now", filepath.ToSlash(folder))
		}
	}
	return at.root.MkdirAll(parent, 0o777)
}

func (at rootedPath) makeFolder(step *Step) error {
	if err := at.makeParents(); err != nil || step.found.Kind == journal.Folder {
		return err
	}
	mode := step.After.Mode.Perm() | 0o700
	if step.After.AnyMode {
		mode = 0o777
	}
	err := at.root.MkdirAll(at.name, mode)
	at.inheritOwner(at.name)
	return err
}

func (at rootedPath) setMode(step *Step) error {
	if info, err := at.root.Lstat(at.name); err != nil || info.Mode()&^fs.ModeType == step.After.Mode {
		return err
	}
	return at.root.Chmod(at.name, step.After.Mode)
}

// write replaces a file or a link atomically. The temporary file's name is always the same, so a second try cleans up after
// a killed one.
func (r restorer) write(at rootedPath, step *Step) error {
	if err := at.makeParents(); err != nil {
		return err
	}
	temp := filepath.Join(filepath.Dir(at.name), fmt.Sprintf("%s%.8x", tools.TempFilePrefix, sha256.Sum256([]byte(path.Base(step.Path)))))
	_ = at.root.Remove(temp)
	defer func() { _ = at.root.Remove(temp) }() // after a rename it is gone already
	if err := r.writeTemp(at, temp, step.After); err != nil {
		return err
	}
	if step.After.Inode != 0 && step.After.Inode == step.found.Inode { // replacing the file would break its hard links
		return at.overwrite(temp)
	}
	at.inheritOwner(temp)
	return at.root.Rename(temp, at.name)
}

func (r restorer) writeTemp(at rootedPath, name string, file journal.File) error {
	if file.Kind == journal.Link {
		target, err := r.contents.read(file)
		if err != nil {
			return err
		}
		return at.root.Symlink(string(target), name)
	}
	content, err := r.contents.open(file)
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

func (at rootedPath) overwrite(temp string) error {
	content, err := at.root.Open(temp)
	if err != nil {
		return err
	}
	defer content.Close()
	return at.copyTo(at.name, os.O_TRUNC, 0, content)
}

func (at rootedPath) copyTo(name string, flags int, mode fs.FileMode, content io.Reader) error {
	file, err := at.root.OpenFile(name, os.O_WRONLY|flags, mode)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
