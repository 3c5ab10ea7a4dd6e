package waterfall

import (
	"fmt"
	"strings"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// Round returns what the model saw and said, whole and unwrapped. A character that would not show is written as an escape.
// Each line of it stands behind a rule, so that no text can pass for a heading.
func Round(theme *themes.Theme, width int, round engine.Round) string {
	var page strings.Builder
	quote := func(text string) {
		for line := range strings.SplitSeq(cells.Reveal(text), "\n") {
			page.WriteString(theme.Faint.Render("│") + " " + line + "\n")
		}
	}
	heading := func(text string) { page.WriteString("\n" + theme.Accent.Render(cells.Line(text)) + "\n") }
	part := func(name, text string) {
		page.WriteString(theme.Muted.Render("├ "+cells.Line(name)) + "\n")
		if text != "" {
			quote(text)
		}
	}
	turn := func(title string, t engine.RoundTurn) {
		heading(title + " " + t.Answers)
		if t.Reasoning != "" {
			part("reasoning", t.Reasoning)
		}
		if t.Reasoning != "" && t.Text != "" {
			part("text", t.Text)
		} else if t.Text != "" {
			quote(t.Text)
		}
		for _, image := range t.Images {
			part("image "+image, "")
		}
		for _, call := range t.Calls {
			part("call "+call.Name+" "+call.ID, call.Arguments)
		}
	}

	page.WriteString(cells.Line(fmt.Sprintf("Round %d · %s · %s · %s", round.Round, round.Model, round.Mode, label.Plural(len(round.Messages), "message"))) + "\n")
	if round.Tools != nil {
		heading("tools")
	}
	for _, tool := range round.Tools {
		part(tool.Name, tool.Description+"\n"+string(tool.Schema))
	}
	for _, message := range round.Messages {
		turn(message.Role, message)
	}
	page.WriteString("\n" + theme.Faint.Render(strings.Repeat("─", min(width, maxWidth))) + "\n")
	if round.Reply == nil {
		heading("no reply")
	} else {
		turn("reply", *round.Reply)
	}
	return page.String()
}
