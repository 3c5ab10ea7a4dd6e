package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// maxUntracked is how many bytes of new files a snapshot takes into the repository.
const maxUntracked = 256 << 20

// checkout is a folder of files, and the git folder that goes with it.
type checkout struct {
	Root   string `json:"root"`
	GitDir string `json:"git_dir"` // recorded, since a task can rewrite the .git file that names it

	index string // "" is the checkout's own
	input string
}

// output runs git, with no hooks: a task may have written them, and this is outside its sandbox.
func (c checkout) output(ctx context.Context, args ...string) (string, error) {
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Env = c.Root, strings.NewReader(c.input), c.environ()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("a worktree needs git, which is not on the PATH; install it, or start the task without one")
	case err != nil:
		return "", &gitError{cmp.Or(strings.TrimSpace(stderr.String()), err.Error())}
	}
	return string(output), nil
}

// gitError holds the stderr of a git command that failed.
type gitError struct{ stderr string }

func (r *gitError) Error() string { return "git: " + r.stderr }

// line is like output, without the final newline.
func (c checkout) line(ctx context.Context, args ...string) (string, error) {
	output, err := c.output(ctx, args...)
	return strings.TrimSuffix(output, "\n"), err
}

func (c checkout) run(ctx context.Context, args ...string) error {
	_, err := c.output(ctx, args...)
	return err
}

func (c checkout) environ() []string {
	environ := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE" || name == "GIT_COMMON_DIR"
	})
	if c.GitDir != "" {
		environ = append(environ, "GIT_DIR="+c.GitDir, "GIT_WORK_TREE="+c.Root)
	}
	if c.index != "" {
		environ = append(environ, "GIT_INDEX_FILE="+c.index)
	}
	return append(environ, "LC_ALL=C", "GIT_AUTHOR_NAME=reins", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=reins", "GIT_COMMITTER_EMAIL=")
}

// checkoutOf finds the checkout that holds a folder.
func checkoutOf(ctx context.Context, folder string) (c checkout, err error) {
	within := checkout{Root: folder}
	if c.Root, err = within.line(ctx, "rev-parse", "--show-toplevel"); err != nil {
		return c, err
	}
	c.Root = filepath.FromSlash(c.Root)
	c.GitDir, err = within.line(ctx, "rev-parse", "--absolute-git-dir")
	return c, err
}

// snapshot returns the tree of the files as they stand, new ones included and ignored ones not.
func (c checkout) snapshot(ctx context.Context) (tree string, err error) {
	err = c.withTempIndex(ctx, func(staged checkout) error {
		tree, err = staged.line(ctx, "write-tree")
		return err
	})
	return tree, err
}

// withTempIndex stages all the files in an index of its own, so that what the user has staged is left alone.
func (c checkout) withTempIndex(ctx context.Context, use func(staged checkout) error) error {
	if err := c.checkUntracked(ctx); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "reins-index")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	c.index = filepath.Join(folder, "index")
	if err := copyIndex(filepath.Join(c.GitDir, "index"), c.index); err != nil {
		return err
	}
	if err := c.run(ctx, "add", "--all"); err != nil {
		return err
	}
	return use(c)
}

// copyIndex keeps the time too, by which git tells that a file may have changed just after it was indexed.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func (c checkout) checkUntracked(ctx context.Context) error {
	names, err := c.output(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	var size int64
	for name := range strings.SplitSeq(names, "\x00") {
		if info, err := os.Lstat(filepath.Join(c.Root, name)); err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		if size > maxUntracked {
			return fmt.Errorf("%s has over %d MB of untracked files, such as %s; list the large ones in .gitignore", c.Root, maxUntracked>>20, name)
		}
	}
	return err
}
