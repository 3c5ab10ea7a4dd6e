package dashboard

import (
	"slices"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/input"
)

// reply is the box in which the user writes to one task: a message, or the reason for a no.
type reply struct {
	theme    *themes.Theme
	draft    *input.Model
	task     journal.Summary
	question *question // that the reason is for; nil for a message
}

// open keeps a draft that was meant for the same session.
func (r *reply) open(task journal.Summary, q *question) {
	if task.Session != r.task.Session {
		r.draft.Reset()
	}
	r.task, r.question = task, q
}

// take empties the box. restore puts the text back, for when it could not be sent.
func (r *reply) take() (text string, restore func()) {
	text, session := r.draft.Value(), r.task.Session
	r.draft.Remember(text)
	r.draft.Reset()
	return text, func() {
		if r.task.Session == session {
			r.draft.SetValue(strings.TrimSuffix(text+"\n"+r.draft.Value(), "\n"))
		}
	}
}

func (r *reply) view(width int) []string {
	title, action := "Message to ", "send"
	if r.question != nil {
		title, action = "Reason for your no to ", "denies it, with your reason"
	}
	return boxView(r.theme, r.theme.Accent.Render(title)+goal(r.task), r.draft, width, openKey.Hint(action))
}

// boxView is a box of text between its title and its keys.
func boxView(theme *themes.Theme, title string, draft *input.Model, width int, hints ...string) []string {
	draft.SetWidth(width)
	lines := []string{cells.Cut(title, width)}
	if refused := draft.Refused(); refused != "" {
		lines = append(lines, cells.Wrap(widgets.Error(theme, refused), width)...)
	}
	return slices.Concat(lines, draft.View(true), []string{label.Hints(theme, append(hints, backKey.Hint("back"))...)})
}
