package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/place"
	"agent/reins/tools/internal/textfile"
)

// maxChangeSize bounds a file, in bytes, before and after a change.
const maxChangeSize = 16 << 20

// original is a file as it stands before a change.
type original struct {
	textfile.File
	at    place.Place
	hash  string // empty if there is no file yet
	stale bool   // the task last saw other content there
}

// revision is a file as it will stand after a change.
type revision struct {
	textfile.File
	remark string // ends the output, once it is written
}

// prepareChange makes the action that replaces a file by what rewrite makes of it.
func prepareChange(ctx context.Context, env Env, path string, rewrite func(original) (revision, error)) (Action, error) {
	at, err := env.locateFile(path)
	if err != nil {
		return Action{}, err
	}
	action := Action{Effect: Write, Subject: at.Name, Why: riskOfWriting(env, path, at)}
	if action.Why != "" {
		action.Effect = Risky
	}
	old, err := env.load(ctx, at)
	var next revision
	if err == nil {
		next, err = rewrite(old)
	}
	switch {
	case err != nil && at.Inside:
		return Action{}, err
	case err != nil:
		// Even a refusal tells something about a file, so it too waits for approval.
		action.Run = func(context.Context) Result { return failure("not changed", "%v", err) }
	default:
		change := compare(old, next.File)
		action.Change = &change
		action.Run = func(ctx context.Context) Result { return commit(ctx, env, old, next, change) }
	}
	return action, nil
}

// riskOfWriting guards the folders whose files make programs run, by whichever name they are reached.
func riskOfWriting(env Env, path string, at place.Place) string {
	if !at.Inside {
		return whyOutside
	}
	named := strings.TrimPrefix(filepath.ToSlash(path), filepath.ToSlash(env.Workspace))
	for _, guarded := range []string{".git", ".reins"} {
		behindLink := strings.HasPrefix(at.Name+"/", place.Resolve(env.Workspace, guarded).Name+"/")
		for part := range strings.SplitSeq(at.Name+"/"+named, "/") {
			if behindLink || strings.EqualFold(strings.TrimRight(part, ". "), guarded) { // Windows drops final dots and spaces
				return "writes under " + guarded
			}
		}
	}
	return ""
}

func (e Env) load(ctx context.Context, at place.Place) (original, error) {
	info, err := at.Stat()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return original{at: at}, nil
	case err != nil:
		return original{}, errors.New(e.explain(ctx, at, err).Output)
	case info.Size() > maxChangeSize:
		return original{}, tooLarge(at)
	case info.Mode().IsRegular() && info.Mode()&0o222 == 0:
		return original{}, fmt.Errorf("%s is read-only. Leave it as it is, or ask the user.", at.Name)
	}
	file, err := at.Read(encoding.Nop)
	if err != nil {
		return original{}, errors.New(e.explain(ctx, at, err).Output)
	}
	hash, seen := file.Hash(), e.Seen[at.Name]
	return original{File: file, at: at, hash: hash, stale: seen != "" && seen != hash}, nil
}

// admits checks that text can go into the file without mixing two encodings.
func (o original) admits(text string) error {
	if len(text) == utf8.RuneCountInString(text) || utf8.ValidString(o.Text) {
		return nil
	}
	return fmt.Errorf("%s is not UTF-8, so only ASCII text can be put into it. To add other text, first convert it with iconv in shell.", o.at.Name)
}

func (o original) apply(edits iter.Seq[udiff.Edit]) (revision, error) {
	next, err := o.Apply(edits)
	if err != nil {
		return revision{}, fmt.Errorf("Cannot change %s: %w. Convert it with iconv in shell first.", o.at.Name, err)
	}
	return revision{File: next}, nil
}

func tooLarge(at place.Place) error {
	return fmt.Errorf("%s is or would be over %d MB, too large for this tool. Use shell.", at.Name, maxChangeSize>>20)
}

func changedSinceRead(at place.Place) error {
	return fmt.Errorf("%s has changed since you last read it. Read it again, then make your change.", at.Name)
}

func commit(ctx context.Context, env Env, old original, next revision, change Change) Result {
	now, err := env.load(ctx, old.at)
	switch {
	case err != nil:
		return failure("not changed", "%v", err)
	case now.hash != old.hash:
		return failure("changed meanwhile", "Nothing was written. %v", changedSinceRead(old.at))
	case ctx.Err() != nil:
		return failure("interrupted", "Interrupted. Nothing was written.")
	case change.Before == change.After:
		return Result{Output: change.Path + " already has this content. Nothing changed.", Note: "no change"}
	}
	if err := old.at.Write(next.Bytes()); err != nil {
		return env.explain(ctx, old.at, err)
	}
	result := Result{
		Output: fmt.Sprintf("Changed %s: %s added, %d removed.", change.Path, counted(change.Added, "line", "lines"), change.Removed),
		Note:   fmt.Sprintf("+%d −%d", change.Added, change.Removed),
		Seen:   map[string]string{change.Path: change.After},
	}
	if old.hash == "" {
		result.Output = fmt.Sprintf("Created %s with %s.", change.Path, counted(change.Added, "line", "lines"))
	}
	if old.stale {
		result.Output += " Other parts of it have changed since you last read it."
		result.Seen = nil // they are still unseen, and a later write must not drop them
	}
	result.Output += next.remark
	return result
}
