//go:build unix

package term

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// runProgram gives Bubble Tea the keyboard in place of stdin. Bubble Tea then knows nothing of the terminal's settings,
// so lending the terminal is done here too.
func runProgram(root *wrapper, out *renderer, options ...tea.ProgramOption) error {
	in, err := openTTY(func() { root.stop(ErrClosed) })
	if err != nil {
		return err
	}
	defer in.close()
	askBackground(in, out)

	var program *tea.Program
	lend := func(_ tea.Model, msg tea.Msg) tea.Msg {
		switch msg := msg.(type) {
		case tea.SuspendMsg:
			out.lend(func() { in.lend(stopProcess) })
			go program.Send(tea.ResumeMsg{})
		case child:
			var err error
			out.lend(func() { in.lend(func() { err = msg.run(root.running) }) })
			go program.Send(msg.done(err))
		default:
			return msg
		}
		return tea.WindowSize()() // it may have changed, and it repaints everything
	}
	program = tea.NewProgram(root, append(options, tea.WithInput(in.keys), tea.WithOutput(out), tea.WithFilter(lend))...)
	in.keys.send = program.Send
	_, err = program.Run()
	return err
}

// child is a program that is to have the terminal.
type child struct {
	cmd  *exec.Cmd
	done func(error) tea.Msg
}

func borrow(cmd *exec.Cmd, done func(error) tea.Msg) tea.Cmd {
	return func() tea.Msg { return child{cmd, done} }
}

// signalLag is how late a signal that ended a child may reach this process.
const signalLag = time.Second

// run asks the child to end if the console does.
func (g child) run(console context.Context) error {
	lent.Add(1)
	defer time.AfterFunc(signalLag, func() { lent.Add(-1) })
	if err := g.cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(console, func() { _ = g.cmd.Process.Signal(syscall.SIGTERM) })()
	return g.cmd.Wait()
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

// askBackground waits a moment for the answer. The second query is one that nearly every terminal answers,
// which ends the wait on those that ignore the first.
func askBackground(in *tty, out *renderer) {
	if background.changed == nil || background.asked {
		return
	}
	background.asked = true
	if _, err := out.Write([]byte(ansi.RequestBackgroundColor + ansi.RequestPrimaryDeviceAttributes)); err == nil {
		in.keys.background(replyWait).learn()
	}
}
