package term

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"agent/reins/ui/internal/cells"
)

const (
	noticeWidth = 200
	tmuxWait    = 2 * time.Second
	bell        = "\a"
)

// escape is sent to the terminal between two frames.
type escape string

// Copy puts text on the clipboard of the machine that the terminal is on, so it works over SSH too.
func Copy(text string) tea.Cmd {
	return func() tea.Msg {
		if inTmux() { // as it comes, tmux sets the clipboard only when it is asked by command
			ctx, cancel := context.WithTimeout(context.Background(), tmuxWait)
			defer cancel()
			load := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
			load.Stdin = strings.NewReader(text)
			_ = load.Run() // an older tmux takes the sequence
		}
		return escape(ansi.SetSystemClipboard(text))
	}
}

// Notify calls the user back in the way that ui.notify names. The text need not be trusted.
func Notify(how, text string) tea.Cmd {
	return func() tea.Msg { return escape(NoticeSequence(how, text)) }
}

// NoticeSequence is what Notify sends to the terminal. It draws nothing.
func NoticeSequence(how, text string) string {
	// The name comes first, as a notice that starts with a number is a command to some terminals.
	sequence := ansi.Notify("reins: " + cells.Cut(cells.Line(text), noticeWidth))
	switch {
	case how == "off":
		return ""
	case how == "bell", how != "desktop" && !showsNotices():
		sequence = bell
	case inTmux(): // which passes a notice on only if it is set to
		sequence = ansi.TmuxPassthrough(sequence) + bell
	}
	return sequence
}

func inTmux() bool { return os.Getenv("TMUX") != "" }

func showsNotices() bool {
	return slices.Contains([]string{"iTerm.app", "WezTerm", "ghostty", "WarpTerminal"}, os.Getenv("TERM_PROGRAM")) ||
		slices.Contains([]string{"xterm-kitty", "xterm-ghostty", "foot", "wezterm"}, os.Getenv("TERM"))
}

// Exec lends the whole terminal to cmd, such as an editor, and then sends what done returns. Use it in place of
// tea.ExecProcess. The model gets no messages meanwhile.
func Exec(cmd *exec.Cmd, done func(error) tea.Msg) tea.Cmd {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return borrow(cmd, done)
}

var lent atomic.Int32

// Lent reports whether another program has the terminal, so that a Ctrl+C is meant for it.
func Lent() bool { return lent.Load() > 0 }
