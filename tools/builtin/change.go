package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"agent/reins/tools"
	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/elision"
	"agent/reins/tools/internal/fspath"
	"agent/reins/tools/internal/textfile"
	"agent/reins/tools/secret"
)

// maxChangeSize bounds a file, in bytes, before and after a change.
const maxChangeSize = 16 << 20

// original is a file before a change.
type original struct {
	textfile.File
	target fspath.Path
	hash   string // empty if there is no file yet
	stale  bool   // the task last saw other content there
	secret bool   // none of it may be quoted
}

// revision is a file as it will be after a change.
type revision struct {
	textfile.File
	notes string   // added to the result's output after the write
	lost  []string // the placeholders of the secrets that then stand in no file
	whole bool     // the call gave all of the content, and not a change to a part
}

// rewriter computes the revision that a call asks for. Its error is written for the model.
type rewriter func(original) (revision, error)

// prepareChange returns the action that replaces a file with rewrite's result. revealsContent says that the call's success
// or failure tells the model something of the file's content, so that on a secret file it needs approval.
func prepareChange(ctx context.Context, env callEnv, path string, revealsContent bool, rewrite rewriter) (tools.Action, error) {
	target, err := env.locate(path)
	if err := cmp.Or(requireFileName(path), err); err != nil {
		return tools.Action{}, err
	}
	action := tools.Action{Subject: target.Name, Why: writeRisk(ctx, env, path, target)}
	isSecret := holdsSecrets(path, target)
	readsSecret := isSecret && revealsContent
	if readsSecret {
		action.Why = cmp.Or(action.Why, secret.WhyAsk)
	}
	action.Effect = riskyIf(action.Why, tools.Write)
	old, err := env.load(ctx, target)
	var planned plannedWrite
	if err == nil {
		old.secret = isSecret
		planned, err = planWrite(env, old, rewrite)
	}
	switch {
	case err != nil && target.IsWithin(env.Added) && !readsSecret:
		return tools.Action{}, err
	case err != nil:
		// Even an error reveals something about the file, so it is reported only after approval.
		action.Run = func(context.Context) tools.Result {
			result, refused := failure("not changed", "%v", err), tools.Refused(err)
			result.Needs, result.Quotes = refused.Needs, refused.Quotes
			return result
		}
	default:
		action.Change = &planned.change
		action.Run = func(ctx context.Context) tools.Result { return commit(ctx, env, planned) }
	}
	return action, nil
}

// plannedWrite is a revision that has passed the checks on its content.
type plannedWrite struct {
	old     original
	next    revision
	change  tools.Change
	rewrite rewriter
}

// planWrite runs rewrite, and checks and describes its result.
func planWrite(env callEnv, old original, rewrite rewriter) (plannedWrite, error) {
	next, err := old.revise(env, rewrite)
	if err != nil {
		return plannedWrite{}, err
	}
	if err := old.checkNoElision(next); err != nil {
		return plannedWrite{}, err
	}
	return plannedWrite{old: old, next: next, change: describeChange(old, next.File), rewrite: rewrite}, nil
}

// load reads the file that is to be changed. A missing file is not an error.
func (e callEnv) load(ctx context.Context, target fspath.Path) (original, error) {
	info, err := target.Stat()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return original{target: target}, nil
	case err != nil:
		return original{}, errors.New(e.pathFailure(ctx, target, err).Output)
	case info.Size() > maxChangeSize:
		return original{}, tooLargeError(target)
	case info.Mode().IsRegular() && info.Mode()&0o222 == 0:
		return original{}, fmt.Errorf("%s is read-only. Leave it as it is, or ask the user.", target.Name)
	}
	file, err := target.Read(e.encodings.of(target))
	if err != nil {
		return original{}, errors.New(e.pathFailure(ctx, target, err).Output)
	}
	hash, seen := file.Hash(), e.Seen[target.Name]
	return original{File: file, target: target, hash: hash, stale: seen != "" && seen != hash}, nil
}

// checkEncodable refuses to put non-ASCII text into a file of unknown encoding, which would mix two encodings.
func (o original) checkEncodable(text string) error {
	if len(text) == utf8.RuneCountInString(text) || utf8.ValidString(o.Text) {
		return nil
	}
	err := fmt.Errorf("%s is not UTF-8, so first read it with its encoding, such as gbk or windows-1252. Then make your change again.", o.target.Name)
	return tools.Refusal{Err: err, Needs: []string{"encoding"}}
}

func (o original) apply(edits iter.Seq[udiff.Edit]) (revision, error) {
	next, err := o.Apply(edits)
	if err != nil {
		return revision{}, fmt.Errorf("Cannot change %s: %w. Convert it with iconv in shell first.", o.target.Name, err)
	}
	return revision{File: next}, nil
}

// checkNoElision refuses a revision that replaces real content with a comment such as "// the rest is unchanged".
func (o original) checkNoElision(next revision) error {
	if o.Text == "" {
		return nil
	}
	line, found := elision.Find(o.target.Name, o.Text, next.Text)
	if !found {
		return nil
	}
	if o.secret {
		line = "the rest is unchanged"
	}
	return fmt.Errorf("Nothing was written: %q would take the place of real content in %s, which would be lost. "+
		"Use edit_file on only the lines that change, or give the content in full. If that line is meant, add it in an edit of its own.", line, o.target.Name)
}

// revise runs rewrite on the file with its secrets hidden, as the model sees it, and then restores them. So an edit cannot
// alter part of a secret, and an error cannot quote one.
func (o original) revise(env callEnv, rewrite rewriter) (revision, error) {
	view, shown := env.Mask.View(o.target.Name, o.Text), o
	if view.Text != o.Text {
		shown.File = textfile.New(view.Text)
	}
	next, err := rewrite(shown)
	if err != nil {
		return revision{}, err
	}
	text, err := view.Restore(next.Text)
	if err != nil {
		return revision{}, fmt.Errorf("Nothing was written: %w", err)
	}
	var isNews bool
	switch next.lost, isNews = view.LostSecrets(o.target.Abs(), text); {
	case isNews && env.Shown != nil:
		return revision{}, fmt.Errorf("Nothing was written: the secret %s is in no other file, so it would be lost. Copy that word exactly, "+
			"or first write it to a secret file such as .env. If the user wants it gone, make this call again.", next.lost[0])
	case text == next.Text && view.Text == o.Text:
		return next, nil
	case view.Text == o.Text: // only the new text has a secret, and it is saved as it should be
		o.File = next.File
	}
	restored, err := o.apply(slices.Values(udiff.Lines(o.Text, text)))
	next.File = restored.File
	return next, err
}

func tooLargeError(target fspath.Path) error {
	return fmt.Errorf("%s is or would be over %d MB, too large for this tool. Use shell.", target.Name, maxChangeSize>>20)
}

func staleFileError(target fspath.Path) error {
	return fmt.Errorf("%s has changed since you last read it. Read it again, then make your change.", target.Name)
}

// commit writes a planned change. It holds the file's lock from re-reading the content until the new content is in place.
func commit(ctx context.Context, env callEnv, planned plannedWrite) tools.Result {
	target := planned.old.target
	if planned.old.hash == "" && ctx.Err() == nil {
		if err := target.MakeFolder(); err != nil {
			return env.pathFailure(ctx, target, err)
		}
	}
	waiting, cancel := context.WithTimeout(ctx, env.timeout())
	defer cancel()
	unlock, err := target.Lock(waiting)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return failure("file is busy", "Nothing was written: another process holds the lock on the folder of %s. Try again, or tell the user.", target.Name)
	case err != nil:
		return failure("interrupted", "Interrupted. Nothing was written.")
	}
	defer unlock()

	now, err := env.load(ctx, target)
	if err != nil {
		return failure("not changed", "%v", err)
	}
	if now.hash != planned.old.hash {
		if planned, err = planned.replan(env, now); err != nil {
			return failure("changed meanwhile", "Nothing was written. %v", staleFileError(target))
		}
	}
	if ctx.Err() != nil {
		return failure("interrupted", "Interrupted. Nothing was written.")
	}
	if planned.change.Before != planned.change.After {
		if err := target.Write(planned.next.Bytes()); err != nil {
			return env.pathFailure(ctx, target, err)
		}
		env.encodings.set(planned.change.After, planned.next.Encoding())
	}
	return planned.result()
}

// replan plans the call again for a file that has changed since the approval. Only an append, or an edit with one exact
// match, can succeed, since only those still add and remove the text that was approved.
func (p plannedWrite) replan(env callEnv, now original) (plannedWrite, error) {
	if p.next.whole {
		return plannedWrite{}, staleFileError(now.target)
	}
	now.secret, now.stale = p.old.secret, true
	return planWrite(env, now, p.rewrite)
}

func (p plannedWrite) result() tools.Result {
	change := p.change
	shown := &tools.Shown{Path: change.Path, Hash: change.After}
	if !p.next.whole && p.old.Text != "" {
		shown.From = change.Before
	}
	if change.Before == change.After {
		return tools.Result{Output: change.Path + " already has this content. Nothing changed.", Note: "no change", Shown: shown}
	}
	result := tools.Result{
		Output: fmt.Sprintf("Changed %s: %s added, %d removed.", change.Path, plural(change.Added, "line", "lines"), change.Removed),
		Note:   fmt.Sprintf("+%d −%d", change.Added, change.Removed),
		Seen:   map[string]string{change.Path: change.After},
		Shown:  shown,
	}
	switch {
	case change.Before == "":
		result.Output = fmt.Sprintf("Created %s with %s.", change.Path, plural(change.Added, "line", "lines"))
	case p.old.stale && !p.next.whole:
		result.Output += " Other parts of it have changed since you last read it."
		result.Seen = nil // the model has not seen those parts, so the file stays stale
	}
	if lost := p.next.lost; len(lost) > 0 {
		result.Notice = fmt.Sprintf("A secret (%s) was removed from %s, and reins knows no other file that holds it. Undo the task to bring it back.", lost[0], change.Path)
	}
	result.Output += p.next.notes
	return result
}

const maxDiff = 1 << 20 // bytes of the diff that is shown and journalled

// describeChange builds the Change, with its diff. Past about 100 differing lines, the diff is no longer minimal.
func describeChange(old original, next textfile.File) tools.Change {
	change := tools.Change{Path: old.target.Name, Before: old.hash, After: next.Hash(), Had: countLines(old.Text), Old: old.Bytes(), New: next.Bytes()}
	edits := udiff.Lines(old.Text, next.Text)
	for _, edit := range edits {
		change.Added += countLines(edit.New)
		change.Removed += countLines(old.Text[edit.Start:edit.End])
	}
	from := change.Path
	if old.hash == "" {
		from = "/dev/null"
	}
	unchanged := udiff.DefaultContextLines
	if old.secret { // context lines would put secrets in the journal and its exports
		unchanged = 0
	}
	diff, _ := udiff.ToUnified(from, change.Path, old.Text, edits, unchanged) // udiff's own edits always fit
	change.Diff = clip.Valid(diff)
	if len(change.Diff) > maxDiff {
		change.Diff = strings.TrimSuffix(clip.Head(change.Diff, maxDiff), "\n") + "\n\\ The rest of this diff is too long to show\n"
	}
	return change
}
