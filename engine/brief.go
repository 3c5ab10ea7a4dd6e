package engine

import (
	"context"
	"path"
	"slices"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
)

const guidedMode = "guided"

// What a guided model is shown unasked. Each line costs a slow model time, so these are small.
const (
	mostListedFiles = 60 // a workspace with no more than this is small
	mostListedBytes = 1500
	mostStaged      = 3
	largestStaged   = 4096    // bytes
	mostScanned     = 8 << 10 // bytes of a message in which to look for names
)

// brief tells the model what is new before a round. A skill that the user has named comes last, where it is best heeded.
func (t *task) brief(ctx context.Context) error {
	t.equip()
	if err := t.briefOnMessages(ctx); err != nil {
		return err
	}
	err := t.loadInvoked(ctx)
	t.announceChecks()
	return err
}

// briefOnMessages adds to a new message what the model should know at once: the checks, the files that it names with @,
// and for a guided model, the workspace.
func (t *task) briefOnMessages(ctx context.Context) error {
	session := t.log.session()
	messages := newMessages(session.Conversation)
	t.announceChecks()
	if len(messages) == 0 {
		return nil
	}
	if session.Prefix.Mode == guidedMode && t.config.Guards.EarlyStop > 0 && t.log.session().Required.IsEmpty() {
		t.request(ctx) // now, so that the tools can be narrowed
	}
	latest, attached := messages[len(messages)-1], mentions(strings.Join(messages, "\n"), session.Task.Workspace)
	t.recall(ctx, latest)
	t.loadNamedTools(latest)
	if session.Prefix.Mode != guidedMode {
		return t.attach(ctx, attached)
	}
	files, all := builtin.Files(ctx, session.Task.Workspace, mostListedFiles)
	if hint := listing(files, all); session.Prefix.Offers("list_files") && lastListing(session.Conversation) != hint {
		t.log.record(journal.Hint{Text: hint})
	}
	if err := t.attach(ctx, attached); err != nil || !session.Prefix.Offers("read_file") {
		return err
	}
	return t.stage(ctx, namedFiles(latest, session.Task.Workspace, files), files, attached)
}

// newMessages returns those that nothing follows yet.
func newMessages(conversation []journal.Event) (texts []string) {
	for _, event := range slices.Backward(conversation) {
		message, isMessage := event.Body.(journal.Message)
		if !isMessage {
			break
		}
		texts = append(texts, message.Text)
	}
	slices.Reverse(texts)
	return texts
}

// stage reads the named files for the model, and then the code under any test among them: it guesses what it has not seen.
func (t *task) stage(ctx context.Context, named, listed, attached []string) error {
	session := t.log.session()
	wanted := slices.DeleteFunc(distinct(append(named, underTest(named, listed)...)), func(name string) bool {
		tried := slices.ContainsFunc(attached, func(other string) bool { return path.Clean(other) == name })
		return tried || session.Seen[name] != "" || !isSmallAndInside(session.Task.Workspace, name)
	})
	for _, name := range wanted[:min(len(wanted), mostStaged)] {
		if err := t.gate(ctx, t.stageRead(name), false); err != nil {
			return err
		}
	}
	return nil
}

const listingLead = "Files in the workspace: "

func listing(files []string, all bool) string {
	if len(files) == 0 {
		return listingLead + "none yet"
	}
	text := strings.Join(files, ", ")
	for len(text) > mostListedBytes {
		files, all = files[:len(files)-1], false
		text = strings.Join(files, ", ")
	}
	if !all {
		text += ", and more"
	}
	return listingLead + text
}

func lastListing(conversation []journal.Event) string {
	for _, event := range slices.Backward(conversation) {
		if hint, isHint := event.Body.(journal.Hint); isHint && strings.HasPrefix(hint.Text, listingLead) {
			return hint.Text
		}
	}
	return ""
}

// distinct drops the later copies of each item, in place.
func distinct(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item string) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}
