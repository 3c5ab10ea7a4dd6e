//go:build unix

package term

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// runProgram gives Bubble Tea the keyboard in place of stdin. Bubble Tea then knows nothing of the terminal's settings,
// so suspending is done here too.
func runProgram(root *host, out *screen, options ...tea.ProgramOption) error {
	in, err := openTTY(func() { root.stop(fmt.Errorf("%w: the terminal closed", ErrInterrupted)) })
	if err != nil {
		return err
	}
	defer in.close()

	var program *tea.Program
	suspend := func(_ tea.Model, msg tea.Msg) tea.Msg {
		if _, ok := msg.(tea.SuspendMsg); !ok {
			return msg
		}
		out.lend(func() { in.lend(stopProcess) })
		go program.Send(tea.ResumeMsg{})
		return tea.WindowSize()() // it may have changed, and it repaints everything
	}
	program = tea.NewProgram(root, append(options, tea.WithInput(in.keys), tea.WithOutput(out), tea.WithFilter(suspend))...)
	in.keys.send = program.Send
	_, err = program.Run()
	return err
}

// stopProcess returns when the shell continues the process. With no shell to do that, as under "ssh -t host reins",
// the kernel ignores the signal, and it returns after a moment.
func stopProcess() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(0, syscall.SIGTSTP) // the whole job, as the terminal would
	select {
	case <-continued:
	case <-time.After(500 * time.Millisecond):
	}
}

// askBackground returns the terminal's name for its background colour, or "". The second query is one that
// nearly every terminal answers, which ends the wait on those that ignore the first.
func askBackground() string {
	in, err := openTTY(func() {})
	if err != nil {
		return ""
	}
	defer in.close()
	if _, err := os.Stdout.WriteString(ansi.RequestBackgroundColor + ansi.RequestPrimaryDeviceAttributes); err != nil {
		return ""
	}
	return in.keys.background(replyWait)
}
