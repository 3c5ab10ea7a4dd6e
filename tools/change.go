package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"agent/reins/tools/internal/place"
	"agent/reins/tools/internal/placeholder"
	"agent/reins/tools/internal/textfile"
	"agent/reins/tools/secret"
)

// maxChangeSize bounds a file, in bytes, before and after a change.
const maxChangeSize = 16 << 20

// original is a file as it stands before a change.
type original struct {
	textfile.File
	at     place.Place
	hash   string // empty if there is no file yet
	stale  bool   // the task last saw other content there
	secret bool   // none of it may be quoted
}

// revision is a file as it will stand after a change.
type revision struct {
	textfile.File
	remark string // ends the output, once it is written
	whole  bool   // the call gave all of the content, and not a change to a part
}

// rewriter makes a call's revision of a file, or refuses in words for the model.
type rewriter func(original) (revision, error)

// prepareChange makes the action that replaces a file by what rewrite makes of it.
// If rewrite probes, its outcome tells the model what the file holds.
func prepareChange(ctx context.Context, env Env, path string, probes bool, rewrite rewriter) (Action, error) {
	at, err := env.locate(path)
	if err := cmp.Or(namesAFile(path), err); err != nil {
		return Action{}, err
	}
	action := Action{Effect: Write, Subject: at.Name, Why: riskOfWriting(ctx, env, path, at)}
	isSecret := holdsSecrets(path, at)
	readsSecret := isSecret && probes
	if readsSecret {
		action.Why = cmp.Or(action.Why, secret.WhyAsk)
	}
	if action.Why != "" {
		action.Effect = Risky
	}
	old, err := env.load(ctx, at)
	var planned plannedWrite
	if err == nil {
		old.secret = isSecret
		planned, err = planWrite(env, old, rewrite)
	}
	switch {
	case err != nil && at.Inside && !readsSecret:
		return Action{}, err
	case err != nil:
		// Even a refusal tells something about a file, so it too waits for approval.
		action.Run = func(context.Context) Result {
			result, refused := failure("not changed", "%v", err), Refused(err)
			result.Needs, result.Quotes = refused.Needs, refused.Quotes
			return result
		}
	default:
		action.Change = &planned.change
		action.Run = func(ctx context.Context) Result { return commit(ctx, env, planned) }
	}
	return action, nil
}

// plannedWrite is a revision that has passed the checks on its content.
type plannedWrite struct {
	old     original
	next    revision
	change  Change
	rewrite rewriter
}

func planWrite(env Env, old original, rewrite rewriter) (plannedWrite, error) {
	next, err := old.revise(env.Mask, rewrite)
	if err != nil {
		return plannedWrite{}, err
	}
	if err := old.keptWhole(next); err != nil {
		return plannedWrite{}, err
	}
	return plannedWrite{old: old, next: next, change: compare(old, next.File), rewrite: rewrite}, nil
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
	file, err := at.Read(e.encodings.of(at))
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
	err := fmt.Errorf("%s is not UTF-8, so first read it with its encoding, such as gbk or windows-1252. Then make your change again.", o.at.Name)
	return refusal{error: err, needs: []string{"encoding"}}
}

func (o original) apply(edits iter.Seq[udiff.Edit]) (revision, error) {
	next, err := o.Apply(edits)
	if err != nil {
		return revision{}, fmt.Errorf("Cannot change %s: %w. Convert it with iconv in shell first.", o.at.Name, err)
	}
	return revision{File: next}, nil
}

// keptWhole refuses a revision that only says that something is still there.
func (o original) keptWhole(next revision) error {
	if o.Text == "" {
		return nil
	}
	line, found := placeholder.Find(o.at.Name, o.Text, next.Text)
	if !found {
		return nil
	}
	if o.secret {
		line = "the rest is unchanged"
	}
	return fmt.Errorf("Nothing was written: %q would take the place of real content in %s, which would be lost. "+
		"Use edit_file on only the lines that change, or give the content in full. If that line is meant, add it in an edit of its own.", line, o.at.Name)
}

// revise lets a rewriter work on the file as the model sees it, and then puts the secrets back.
// So no edit can reach into a secret, and no refusal can quote one.
func (o original) revise(mask *secret.Mask, rewrite rewriter) (revision, error) {
	view, shown := mask.View(o.at.Name, o.Text), o
	if view.Text != o.Text {
		shown.File = textfile.New(view.Text)
	}
	next, err := rewrite(shown)
	if err != nil {
		return revision{}, err
	}
	text, err := view.Restore(next.Text)
	switch {
	case err != nil:
		return revision{}, fmt.Errorf("Nothing was written: %w", err)
	case text == next.Text && view.Text == o.Text:
		return next, nil
	case view.Text == o.Text: // only the new text has a secret, and it is saved as it should be
		o.File = next.File
	}
	restored, err := o.apply(slices.Values(udiff.Lines(o.Text, text)))
	next.File = restored.File
	return next, err
}

func tooLarge(at place.Place) error {
	return fmt.Errorf("%s is or would be over %d MB, too large for this tool. Use shell.", at.Name, maxChangeSize>>20)
}

func changedSinceRead(at place.Place) error {
	return fmt.Errorf("%s has changed since you last read it. Read it again, then make your change.", at.Name)
}
