package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Changes is what a worktree holds that has not been applied.
type Changes struct {
	Files []File

	tree string
}

// Changes compares the worktree with how it began, or with how it was when last applied.
func (t Tree) Changes(ctx context.Context) (c Changes, err error) {
	if c.tree, err = t.snapshot(ctx); err != nil {
		return c, err
	}
	names, err := t.Copy.output(ctx, "diff-tree", "-r", "-z", "--name-only", "--find-renames", t.ref(), c.tree)
	if err != nil {
		return c, err
	}
	patch, err := t.Copy.output(ctx, "diff-tree", "--patch", "--find-renames", t.ref(), c.tree)
	c.Files = splitPatch(patch, names)
	return c, err
}

func (t Tree) snapshot(ctx context.Context) (string, error) {
	if _, err := os.Stat(t.Copy.Root); err != nil {
		return "", fmt.Errorf("this worktree has been removed; `git show %s-removed` has what was kept of it", t.ref())
	}
	return t.Copy.snapshot(ctx)
}

// Apply merges the changes into the original's files, all or none. It stages and commits nothing, and the worktree stays.
func (t Tree) Apply(ctx context.Context, reviewed Changes) error {
	if now, err := t.snapshot(ctx); err != nil {
		return err
	} else if now != reviewed.tree {
		return errors.New("nothing was applied, as the worktree has changed since you read it; read it again")
	}
	ctx = context.WithoutCancel(ctx) // never leave it half written
	err := t.Original.withTempIndex(ctx, func(staged checkout) error { return staged.merge(ctx, t.ref(), reviewed.tree) })
	if err != nil {
		return t.conflict(err)
	}
	return t.setBase(ctx, reviewed.tree)
}

// merge merges in a temporary index, and writes the files only if there is no conflict.
func (c checkout) merge(ctx context.Context, base, theirs string) error {
	before, err := c.line(ctx, "write-tree")
	if err != nil {
		return err
	}
	if err := c.patch(ctx, base, theirs, "--cached", "--3way"); err != nil {
		return err
	}
	after, err := c.line(ctx, "write-tree")
	if err != nil {
		return err
	}
	return c.patch(ctx, before, after)
}

// patch applies the difference between two trees.
func (c checkout) patch(ctx context.Context, from, to string, flags ...string) (err error) {
	if c.input, err = c.output(ctx, "diff-tree", "--patch", "--binary", "--full-index", "--find-renames", from, to); err != nil || c.input == "" {
		return err
	}
	return c.run(ctx, append([]string{"apply", "--whitespace=nowarn"}, flags...)...)
}

// conflict rewrites git's error to name the files that could not be merged.
func (t Tree) conflict(err error) error {
	refused, is := errors.AsType[*gitError](err)
	if !is {
		return err
	}
	var causes []string
	for line := range strings.SplitSeq(refused.stderr, "\n") {
		if file, found := strings.CutPrefix(line, "U "); found {
			causes = append(causes, file+" has changed in both")
		} else if cause, found := strings.CutPrefix(line, "error: "); found {
			causes = append(causes, cause)
		}
	}
	if causes == nil {
		return err
	}
	const maxNamed = 3
	if more := len(causes) - maxNamed; more > 0 {
		causes = append(causes[:maxNamed], fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("nothing was applied, as there is a conflict: %s. Make the two agree there, by hand or by asking the task, and apply again. The worktree is %s",
		strings.Join(causes, "; "), t.Copy.Root)
}

// Remove deletes the worktree. Its commits and files, but for ignored ones, stay in the repository under the ref that it returns.
func (t Tree) Remove(ctx context.Context) (ref string, err error) {
	tree, err := t.snapshot(ctx)
	if err != nil {
		return "", err
	}
	last, err := t.Copy.line(ctx, "commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "What a worktree held when reins removed it", tree)
	if err != nil {
		return "", err
	}
	if err := t.Original.run(ctx, "update-ref", t.ref()+"-removed", last); err != nil {
		return "", err
	}
	if err := t.Original.run(ctx, "worktree", "remove", "--force", t.Copy.Root); err != nil {
		return "", err
	}
	return t.ref() + "-removed", t.Original.run(ctx, "update-ref", "-d", t.ref())
}

// maxDiff is how many bytes of one file's diff are kept for reading. All of it is applied.
const maxDiff = 1 << 20

// File is the change to one file.
type File struct {
	Path           string
	Diff           string // its hunks
	Note           string // what they do not show
	Added, Removed int
}

// splitPatch splits git's patch. names are its files in order, each ended by a NUL.
func splitPatch(patch, names string) (files []File) {
	var path, lastTitle string
	for _, section := range strings.Split("\n"+patch, "\ndiff --git ")[1:] {
		head, hunks, hasHunks := strings.Cut(section, "\n@@")
		if title, _, _ := strings.Cut(head, "\n"); title != lastTitle { // a file that changes its kind has two sections
			path, names, _ = strings.Cut(names, "\x00")
			lastTitle = title
		}
		file, notes := File{Path: path, Added: strings.Count(hunks, "\n+"), Removed: strings.Count(hunks, "\n-")}, notesIn(head)
		if len(hunks) > maxDiff {
			notes = append(notes, "too long to show")
		} else if hasHunks {
			file.Diff = "@@" + strings.TrimSuffix(hunks, "\n") + "\n"
		}
		file.Note = strings.Join(notes, ", ")
		files = append(files, file)
	}
	return files
}

func notesIn(head string) (notes []string) {
	for line := range strings.SplitSeq(head, "\n") {
		switch {
		case line == "new file mode 120000":
			notes = append(notes, "new link")
		case strings.HasSuffix(line, " 160000"):
			notes = append(notes, "a repository of its own, whose files are neither applied nor kept")
		case strings.HasPrefix(line, "new file"):
			notes = append(notes, "new")
		case strings.HasPrefix(line, "deleted file"):
			notes = append(notes, "deleted")
		case strings.HasPrefix(line, "rename from "):
			notes = append(notes, "renamed"+strings.TrimPrefix(line, "rename"))
		case strings.HasPrefix(line, "new mode"):
			notes = append(notes, line)
		case strings.HasPrefix(line, "Binary files"):
			notes = append(notes, "binary")
		}
	}
	return notes
}
