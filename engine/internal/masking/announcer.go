package masking

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/lists"
	"agent/reins/store/journal"
	"agent/reins/tools/secret"
)

// Announcer says what one session's mask has hidden, and reveals what the user allows.
type Announcer struct {
	log        *eventlog.Log
	unattended bool
	announced  map[string]bool // placeholders; only the running task touches it

	mu       sync.Mutex
	revealed []string // the placeholders whose values the model is yet to be told
}

// NewAnnouncer takes whether there is no console, and so no /reveal.
func NewAnnouncer(log *eventlog.Log, unattended bool) *Announcer {
	return &Announcer{log: log, unattended: unattended, announced: map[string]bool{}}
}

// Reveal lets the model see one secret, by its placeholder or its name, for as long as the session is open.
func (a *Announcer) Reveal(name string) error {
	hidden := a.log.Mask.Secrets(textOf(a.log.Recent()))
	var names []string
	for _, one := range hidden {
		if one.Origin == secret.FromConfig {
			continue
		}
		if one.Placeholder == name || one.Name == name {
			a.log.Mask.Reveal(one.Placeholder)
			a.mu.Lock()
			defer a.mu.Unlock()
			a.revealed = append(a.revealed, one.Placeholder)
			return nil
		}
		names = append(names, labelOf(one))
	}
	if names == nil {
		return errors.New("nothing in this session can be revealed")
	}
	return fmt.Errorf("%.60q is not hidden here; name one of %s", name, lists.FirstFew(names, lists.MostNamed))
}

// Announce comes before each round. It says what has been hidden since the last, and what the user has revealed.
func (a *Announcer) Announce() {
	conversation := a.log.State().Conversation
	since := len(conversation)
	for ; since > 0; since-- {
		if reply, isReply := conversation[since-1].Body.(journal.Reply); isReply && !reply.Staged {
			break
		}
	}
	first := len(a.announced) == 0
	var names []string
	for _, one := range a.log.Mask.Secrets(textOf(conversation[since:])) {
		if one.Name != "" && !a.announced[one.Placeholder] {
			a.announced[one.Placeholder], names = true, append(names, labelOf(one))
		}
	}
	if names != nil {
		how := "/reveal NAME shows it one."
		if a.unattended {
			how = "--reveal NAME shows it one."
		}
		a.log.Notice("Hidden from the model: " + lists.FirstFew(names, 3) + ". " + how)
	}
	if names != nil && first {
		a.log.Record(journal.Hint{Text: "Each HIDDEN_SECRET_ word stands for a real secret. Copy it exactly, and the file gets the real value."})
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, placeholder := range a.revealed {
		if value := a.log.Mask.Restore(placeholder); value != placeholder { // else it has not been met since a restart
			a.log.Record(journal.Hint{Text: fmt.Sprintf("The user lets you see that %s is %s", placeholder, value)})
		}
	}
	a.revealed = nil
}

func labelOf(s secret.Secret) string {
	return fmt.Sprintf("%s (%s)", cmp.Or(s.Name, "a secret"), s.Placeholder)
}

// textOf is what the user and the tools have said in some events.
func textOf(events []journal.Event) string {
	var text strings.Builder
	for _, event := range events {
		switch body := event.Body.(type) {
		case journal.Message:
			text.WriteString(body.Text)
		case journal.Result:
			text.WriteString(body.Output)
		case journal.Hint:
			text.WriteString(body.Text)
		}
	}
	return text.String()
}
