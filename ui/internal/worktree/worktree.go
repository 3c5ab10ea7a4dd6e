// Package worktree gives a task a git checkout of its own, and brings its changes back to the original.
//
// A worktree starts with the original's files as they stand, committed or not. Its changes are the difference
// between two snapshots of files, so it does not matter what the task has committed.
//
// Start at Dir.Add, which makes a Tree. changes.go reads and applies a Tree's changes, and git.go runs git.
package worktree

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Dir is the folder that holds the worktrees: NAME/ is a checkout, and NAME.json says where it came from.
type Dir string

// In returns the worktrees' folder in reins' data folder.
func In(dataDir string) Dir {
	return Dir(filepath.Join(resolve(dataDir), "worktrees"))
}

// resolve makes a path absolute and follows its links, as for a session's workspace. Its last parts need not exist.
func resolve(path string) string {
	path, _ = filepath.Abs(path) // if this fails, so has the store
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if parent := filepath.Dir(path); parent != path && path != "" {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// Tree is one worktree.
type Tree struct {
	Origin    string   `json:"origin"`    // the workspace that it was made from
	Workspace string   `json:"workspace"` // the same folder in the worktree
	Original  checkout `json:"original"`
	Copy      checkout `json:"copy"`
}

// Holds reports whether a workspace lies in a worktree, without looking at the disk.
func (d Dir) Holds(workspace string) bool {
	return strings.HasPrefix(workspace, string(d)+string(filepath.Separator))
}

// Name returns a short name for a workspace in a worktree.
func (d Dir) Name(workspace string) string {
	return "worktree " + workspace[len(d)+1:]
}

// Find returns the worktree that a workspace lies in, or lay in.
func (d Dir) Find(workspace string) (t Tree, err error) {
	below, _ := filepath.Rel(string(d), workspace)
	name, _, _ := strings.Cut(below, string(filepath.Separator))
	record, err := os.ReadFile(filepath.Join(string(d), name+".json"))
	if err == nil {
		err = json.Unmarshal(record, &t)
	}
	if err != nil {
		return t, fmt.Errorf("cannot tell where the worktree %s came from: %w; use git there to take its changes", workspace, err)
	}
	return t, nil
}

// Origin returns the workspace that a worktree was made from. Any other workspace is its own origin.
func (d Dir) Origin(workspace string) string {
	if d.Holds(workspace) {
		if t, err := d.Find(workspace); err == nil {
			return t.Origin
		}
	}
	return workspace
}

// Add makes a worktree of the repository that holds a workspace.
func (d Dir) Add(ctx context.Context, workspace string) (Tree, error) {
	original, err := repositoryOf(ctx, workspace)
	if err != nil {
		return Tree{}, err
	}
	base, err := original.snapshot(ctx)
	if err != nil {
		return Tree{}, err
	}
	below, err := filepath.Rel(original.Root, workspace)
	if err != nil {
		return Tree{}, err
	}
	root := filepath.Join(string(d), strings.ToLower(rand.Text()[:6]))
	if err := original.run(ctx, "worktree", "add", "--quiet", "--detach", "--no-checkout", root); err != nil {
		return Tree{}, err
	}
	t := Tree{Origin: workspace, Workspace: filepath.Join(root, below), Original: original}
	if err := t.fill(ctx, root, base); err != nil {
		return Tree{}, errors.Join(err, original.run(context.WithoutCancel(ctx), "worktree", "remove", "--force", root))
	}
	return t, nil
}

func repositoryOf(ctx context.Context, workspace string) (checkout, error) {
	c, err := checkoutOf(ctx, workspace)
	switch {
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return c, errors.New("this folder is not in a git repository, so it can have no worktree; start the task without one, or run `git init` and commit")
	case err == nil && c.run(ctx, "rev-parse", "--verify", "HEAD") != nil:
		return c, fmt.Errorf("%s has no commit yet, and a worktree needs one; commit first, or start the task without one", c.Root)
	}
	return c, err
}

func (t *Tree) fill(ctx context.Context, root, base string) (err error) {
	if t.Copy, err = checkoutOf(ctx, root); err != nil {
		return err
	}
	if err := t.Copy.run(ctx, "read-tree", "-u", "--reset", base); err != nil {
		return err
	}
	record, _ := json.Marshal(t) // it is only strings
	return errors.Join(t.setBase(ctx, base), os.MkdirAll(t.Workspace, 0o700), os.WriteFile(root+".json", record, 0o600))
}

// ref names the snapshot that the changes are measured from, and keeps git from collecting it.
func (t Tree) ref() string {
	return "refs/reins/" + filepath.Base(t.Copy.Root)
}

func (t Tree) setBase(ctx context.Context, object string) error {
	return t.Original.run(ctx, "update-ref", t.ref(), object)
}
