package console

import (
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

var keys = []struct{ key, meaning string }{
	{"enter", "send; with nothing typed, resume a paused task"},
	{"ctrl+j, alt+enter", "new line"},
	{"↑ ↓", "earlier messages"},
	{"esc", "interrupt the task and its command"},
	{"pgup pgdn", "scroll"},
	{"/check CMD", "count a task as complete only when CMD succeeds"},
	{"ctrl+r", "show or fold reasoning and tool output"},
	{},
	{"y, n", "answer an approval, when you are not typing"},
	{"tab", "move to the approval: answer it, or scroll it"},
	{"shift+tab", "change what runs unasked: read, ask, edits, all"},
	{},
	{"ctrl+n", "start a session beside this one"},
	{"ctrl+t", "tasks, live"},
	{"ctrl+o", "past sessions"},
	{"ctrl+c", "clear the input; then quit, which pauses running tasks"},
}

func help(theme *themes.Theme, height int) []string {
	const keyWidth = 20
	lines := []string{theme.Accent.Bold(true).Render("Keys"), ""}
	for _, k := range keys {
		lines = append(lines, "  "+cells.Pad(k.key, keyWidth)+theme.Muted.Render(k.meaning))
	}
	lines = append(lines, make([]string, height)...)
	return append(lines[:height-1], label.Hints(theme, "esc back"))
}
