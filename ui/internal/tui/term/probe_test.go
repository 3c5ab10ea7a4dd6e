//go:build unix

package term

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/tui/termtest"
)

const (
	stepsVariable = "TERM_TEST_STEPS"
	interrupted   = 130
)

// TestMain makes the test binary the program on the pty, when it is given steps.
func TestMain(m *testing.M) {
	if steps := os.Getenv(stepsVariable); steps != "" {
		os.Exit(perform(strings.Fields(steps)))
	}
	os.Exit(m.Run())
}

func perform(steps []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	for i, step := range steps {
		switch step {
		case "patient":
			replyWait = time.Hour
		case "nohup":
			signal.Ignore(syscall.SIGHUP)
		case "ask":
			WatchBackground(func() {})
		case "read":
			var line string
			_, _ = fmt.Scanln(&line)
			fmt.Println("read:", line)
		case "run":
			last, err := Run(ctx, probe{step: i})
			fmt.Println("typed:", last.(probe).text, err)
			if errors.Is(err, ErrInterrupted) {
				return interrupted
			} else if err != nil {
				return 1
			}
		}
	}
	return 0
}

// command is the program with the given steps. Without CI in its environment, lipgloss takes the pty for a terminal.
func command(steps string, env ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append([]string{stepsVariable + "=" + steps, "GORACE=atexit_sleep_ms=0"}, env...)
	return cmd
}

// start runs the probe, and waits for its first full frame.
func start(t *testing.T, steps string) *termtest.Terminal {
	t.Helper()
	t.Parallel()
	terminal := termtest.Start(t, command(steps), 700, 50)
	terminal.WaitFor("700x50")
	return terminal
}

// probe shows the text and the keys that it has had.
type probe struct {
	step, width, height, resumed int
	text, keys                   string
	back, padding                int // characters after the caret; empty lines at the top
	blurred, broken              bool
}

func (p probe) Init() tea.Cmd { return tea.EnableMouseCellMotion }

func (p probe) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.width, p.height = msg.Width, msg.Height
	case tea.ResumeMsg:
		p.resumed++
	case ended:
		p.keys += fmt.Sprint("<", msg.err, ">")
	case tea.KeyMsg:
		return p.press(msg)
	}
	return p, nil
}

func (p probe) press(key tea.KeyMsg) (tea.Model, tea.Cmd) {
	switch {
	case key.Paste:
		p.keys += fingerprint(string(key.Runes))
	case key.Type == tea.KeyRunes && !key.Alt:
		p.text += string(key.Runes)
	case key.Type == tea.KeyLeft:
		p.back++
	case key.Type == tea.KeyTab:
		p.blurred = !p.blurred
	case key.Type == tea.KeyPgDown:
		p.padding = 100
	case key.Type == tea.KeyCtrlC:
		return p, tea.Quit
	case key.Type == tea.KeyCtrlZ:
		return p, tea.Suspend
	case key.Type == tea.KeyCtrlE:
		editor := exec.Command("/bin/sh", "-c", `echo editing; read line; exit "$line"`)
		return p, Exec(editor, func(err error) tea.Msg { return ended{err} })
	case key.Type == tea.KeyCtrlY:
		return p, Copy(p.text)
	case key.Type == tea.KeyCtrlN:
		return p, tea.Sequence(Notify(p.text, "done\x1b]0;x\a\nnow"), func() tea.Msg { return ended{} })
	case key.Type == tea.KeyCtrlU:
		explode()
	case key.Type == tea.KeyCtrlV:
		p.broken = true
	case key.Type == tea.KeyCtrlX:
		return p, explode
	case key.Type == tea.KeyCtrlB:
		return p, tea.Batch(tea.ClearScreen, tea.Sequence(tea.ClearScreen, explode))
	default:
		p.keys += "<" + key.String() + ">"
	}
	return p, nil
}

func (p probe) View() string {
	if p.broken {
		explode()
	}
	text, caret := []rune(p.text), Caret
	if p.blurred {
		caret = ""
	}
	at := len(text) - p.back
	return fmt.Sprintf("%sstep %d, %dx%d, resumed %d, dark %t\n\x1b[1mtext\x1b[m [%s%s%s]\nkeys [%s]", strings.Repeat("\n", p.padding),
		p.step, p.width, p.height, p.resumed, DarkBackground(), string(text[:at]), caret, string(text[at:]), p.keys)
}

type ended struct{ err error }

func explode() tea.Msg { panic("the probe exploded") }

func fingerprint(paste string) string {
	return fmt.Sprintf("<paste %d %x>", len(paste), crc32.ChecksumIEEE([]byte(paste)))
}
