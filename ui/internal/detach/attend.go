package detach

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/tui/widgets/attention"
)

// Attend returns when this process runs none of the sessions' tasks any more, or ctx ends.
// It tells the user whenever one needs them or stops, in the way that ui.notify names.
func Attend(ctx context.Context, notify string, sessions ...engine.Session) {
	var all sync.WaitGroup
	for _, session := range sessions {
		all.Go(func() {
			watch, cursor := attention.NewWatchSince(time.Time{}), session.Watch()
			for running := true; running; {
				update, err := cursor.Next(ctx)
				if err != nil {
					return
				}
				if running = update.Running; len(update.Events) == 0 {
					continue
				}
				if news := watch.News(update.Task); news != "" {
					tell(notify, news+": "+update.Task.Goal)
				}
			}
		})
	}
	all.Wait()
}

// tell rings in the terminal that the task came from, if that is still open, and puts a notice on the desktop.
// It leaves both to a dashboard in that terminal.
func tell(how, text string) {
	if term.NoticesClaimed() {
		return
	}
	if term.ErrorsGoToTerminal() {
		_, _ = os.Stderr.WriteString(term.NoticeSequence(how, text)) // it may have closed just now
	}
	if how == "off" || how == "bell" {
		return
	}
	const patience, width = 3 * time.Second, 200
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	text = "reins: " + cells.Cut(cells.Line(text), width)
	cmd := exec.CommandContext(ctx, "notify-send", text)
	if runtime.GOOS == "darwin" {
		cmd = exec.CommandContext(ctx, "osascript", "-e", "on run argv", "-e", "display notification (item 1 of argv)", "-e", "end run", text)
	}
	_ = cmd.Run() // many machines have no desktop
}
