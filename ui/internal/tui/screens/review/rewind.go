package review

import (
	"cmp"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/undotext"
)

var (
	moves = keys.Moves{
		Up:       keys.New("rewind.up", "the message before", "up"),
		Down:     keys.New("rewind.down", "the message after", "down"),
		PageUp:   keys.New("rewind.page_up", "a page up", "pgup"),
		PageDown: keys.New("rewind.page_down", "a page down", "pgdown"),
	}
	previewKey = keys.New("rewind.preview", "see what going back to before it would do", "enter")
	closeKey   = keys.New("rewind.close", "back", "esc")
)

// messageList is the screen on which the user picks a message to go back to.
type messageList struct {
	host     Host
	messages widgets.List[engine.Checkpoint]
	preview  *viewer // shown in place of the list
	loading  bool
	err      error
}

// Rewind lists the session's messages, as places to go back to.
func (h Host) Rewind() tea.Cmd {
	list := h.Session.Files().Checkpoints
	return screen.After(list, func(messages []engine.Checkpoint, _ error) tea.Cmd {
		if len(messages) == 0 {
			return h.fail(nothing("This session has no message to go back to"))
		}
		l := &messageList{host: h}
		l.messages.Set(messages)
		l.messages.Select(len(messages) - 1)
		return h.show(l)
	})
}

func (l *messageList) Key(key tea.KeyMsg) (tea.Cmd, bool) {
	l.err = nil
	switch {
	case l.preview != nil:
		cmd, closed := l.preview.Key(key)
		if closed && !l.preview.busy {
			l.preview = nil
		}
		return cmd, closed && l.preview != nil
	case closeKey.Matches(key):
		return nil, true
	case l.loading:
	case previewKey.Matches(key):
		return l.load(), false
	default:
		l.messages.Move(moves, key)
	}
	return nil, false
}

func (l *messageList) load() tea.Cmd {
	l.loading = true
	return screen.After(rewind{l.host, l.messages.Selected()}.page, func(made *page, err error) tea.Cmd {
		if l.loading, l.err = false, err; err == nil {
			l.preview = &viewer{host: l.host, page: made, base: l}
		}
		return nil
	})
}

func (l *messageList) View(width, height int) []string {
	if l.preview != nil {
		return l.preview.View(width, height)
	}
	theme := l.host.Theme
	rows := l.messages.View(width, max(1, height-4), func(i int, message engine.Checkpoint) string {
		return l.row(message, i == l.messages.Index(), width)
	})
	foot := label.Hints(theme, moves.Hint("choose"), previewKey.Hint("preview"), closeKey.Hint("back"))
	if l.loading {
		foot = theme.Warning.Render(Reading)
	} else if l.err != nil {
		foot = widgets.Error(theme, l.err.Error())
	}
	title := widgets.Title(theme, "Rewind to before which message?")
	heading := label.Spread(title, theme.Muted.Render(label.Plural(l.messages.Len(), "message")), width)
	return slices.Concat([]string{heading, ""}, rows, []string{"", cells.Cut(foot, width)})
}

func (l *messageList) row(message engine.Checkpoint, selected bool, width int) string {
	theme, text := l.host.Theme, startOf(message.Text)
	if selected {
		text = theme.Accent.Render(text)
	}
	number := theme.Muted.Render(fmt.Sprintf("%*d  ", len(fmt.Sprint(l.messages.Len())), message.Message))
	facts := fmt.Sprintf("%s  %8s", cmp.Or(label.Changed(message.Changed), "no changes"), label.Age(message.Time))
	return label.Spread(widgets.Marker(theme, selected)+number+text, theme.Muted.Render(cells.Cut(facts, width/2)), width)
}

// startOf is more of a message than a line can show.
func startOf(message string) string {
	const most = 1000 // bytes
	return cells.Line(message[:min(len(message), most)])
}

var (
	bothKey         = keys.New("diff.rewind_both", "in /rewind, put back files and conversation", "b")
	filesKey        = keys.New("diff.rewind_files", "in /rewind, only the files", "f")
	conversationKey = keys.New("diff.rewind_conversation", "in /rewind, only the conversation", "c")
)

// rewind is a way back to just before a message.
type rewind struct {
	Host
	engine.Checkpoint
}

func (r rewind) page() (*page, error) {
	changes, err := r.Session.Files().PreviewRewind(r.Message)
	if err != nil {
		return nil, err
	}
	due, remark := undotext.Rewritten(changes), "These changes came after that message. Putting the files back removes them."
	if len(changes.Files) == 0 {
		remark = "The files are as they were before that message."
	} else if len(due) == 0 {
		remark = "These changes came after that message, and none of them can be put back."
	}
	p := r.newPage(fmt.Sprintf("Before message %d: %s", r.Message, startOf(r.Text)), leftFirst(changes.Files), undoNote,
		remark, "The conversation goes back in a fork, with that message in the input.")
	p.Question = "Put back the conversation?"
	if len(due) > 0 {
		p.Question = fmt.Sprintf("Put back %s, the conversation, or both?", undotext.Count(due))
		p.offer("both", action{key: bothKey, work: r.both})
		p.offer("files", action{key: filesKey, work: r.files})
	}
	p.offer("conversation", action{key: conversationKey, work: r.conversation})
	return p, nil
}

func (r rewind) files() Report {
	changes, err := r.Session.Files().Rewind(r.Message)
	return r.report(nil, changes, err)
}

func (r rewind) conversation() Report {
	fork, err := r.Session.Fork(r.Message)
	return r.report(fork, engine.Changes{}, err)
}

func (r rewind) both() Report {
	return r.report(r.Session.ForkWithFiles(r.Message))
}

func (r rewind) report(fork engine.Session, changes engine.Changes, err error) Report {
	report := Report{MoveTo: fork, Err: err}
	if report.Lines, report.More = undotext.Left(changes); fork == nil && changes.Task != "" {
		report.Lines = append(report.Lines, "/undo takes this rewind back.")
	} else if fork != nil {
		report.Lines = append(report.Lines, "Your message is in the input. To take this rewind back, clear it and type /undo.")
		if err := r.handOver(fork); report.Err == nil {
			report.Err = err
		}
	}
	return r.placed(report)
}

// handOver keeps what the user has chosen in this console, since to them the conversation goes on.
func (r rewind) handOver(fork engine.Session) error {
	fork.Settings().SetApproval(r.Session.Settings().Approval())
	fork.Settings().SetChecks(r.Session.Settings().Checks())
	if profile, model := r.Session.Settings().Profile(), r.Session.Settings().Model(); profile != fork.Settings().Profile() || model != fork.Settings().Model() {
		return fork.Settings().SetModel(profile, model)
	}
	return nil
}
