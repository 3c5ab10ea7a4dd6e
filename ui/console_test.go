//go:build unix

package ui_test

import (
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

// console starts reins on an 80×24 terminal, and waits for its input.
func (u *user) console(args ...string) *termtest.Terminal {
	u.t.Helper()
	screen := termtest.Start(u.t, u.command(args...), 80, 24)
	screen.WaitFor("? help")
	return screen
}

func send(screen *termtest.Terminal, message string) {
	screen.Type(message)
	screen.Press(termtest.Enter)
}

// answer presses a key once the prompt says that it will take one.
func answer(screen *termtest.Terminal, subject, key string) {
	screen.Until("a prompt for "+subject, func(s string) bool { return strings.Contains(s, "┃ "+subject) && strings.Contains(s, "y yes") })
	screen.Type(key)
}

func waitForLine(screen *termtest.Terminal, pattern string) {
	screen.Until(pattern, regexp.MustCompile("(?m)"+pattern).MatchString)
}

func quit(t *testing.T, screen *termtest.Terminal) {
	t.Helper()
	screen.Until("no task works", func(string) bool { // or the key would only stop it
		output := screen.Output()
		return !strings.HasPrefix(output[max(0, strings.LastIndex(output, "\x1b]2;")):], "\x1b]2;working")
	})
	screen.Press(termtest.Ctrl('c'))
	if status := screen.Wait(); status != 0 || !screen.Restored() {
		t.Fatalf("exit status %d, terminal restored: %t\n%s", status, screen.Restored(), screen.Screen())
	}
}

func hanging(text string) fakemodel.Step {
	return fakemodel.Step{Text: text, Hold: make(chan struct{})}
}

func TestChatApproveDenyWatchQuitAndReopen(t *testing.T) {
	t.Parallel()
	for _, wire := range fakemodel.Wires {
		t.Run(string(wire), func(t *testing.T) {
			t.Parallel()
			u := newUser(t, wire)
			u.write("cart.txt", "total = 1\n")
			u.model.Script(
				call("read_file", map[string]string{"path": "cart.txt"}),
				call("edit_file", map[string]string{"path": "cart.txt", "old_string": "1", "new_string": "2"}),
				shell("rm cart.txt"),
				shell("cp cart.txt copy.txt; echo copied $((6*7))"),
				fakemodel.Say("The total is **two** now."),
				fakemodel.Say("Welcome back."),
			)

			screen := u.console()
			send(screen, "Fix the cart")
			waitForLine(screen, `✓ read_file +cart.txt +1 line`)
			waitForLine(screen, `┃ 1 - total = 1\n +┃ 1 \+ total = 2`)
			answer(screen, "cart.txt", "y")
			answer(screen, "rm cart.txt", "n")
			waitForLine(screen, `rm cart.txt +denied`)

			screen.WaitFor("┃ cp cart.txt")
			screen.Press(termtest.Ctrl('t'))
			waitForLine(screen, `Fix the cart +work +needs you +4/50 +[\d.]+k? +shell cp.* 0`)
			screen.Press(termtest.Enter)
			screen.WaitGone("LAST TOOL")
			answer(screen, "cp cart.txt", "y")
			screen.WaitFor("copied 42")
			screen.WaitFor("The total is two now.")
			screen.WaitFor("completed · round 5/50")
			quit(t, screen)
			contains(t, screen.Screen(), "reins resume ")
			contains(t, u.read("cart.txt")+u.read("copy.txt"), "total = 2\ntotal = 2\n")

			screen = u.console()
			screen.Press(termtest.Ctrl('o'))
			waitForLine(screen, `▸ Fix the cart`)
			screen.Press(termtest.Enter)
			screen.WaitFor("The total is two now.")
			send(screen, "Thanks")
			screen.WaitFor("Welcome back.")
			contains(t, u.lastRequest().Text(), "Fix the cart", "copied 42", "Thanks")
			quit(t, screen)
		})
	}
}

func TestEscInterruptsAndEnterResumes(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(hanging("Once upon a time"), shell("echo x >> count; sleep 600"))
	screen := u.console("--approve", "all", "Tell a story")
	screen.WaitFor("Once upon a time")
	screen.Press(termtest.Esc)
	screen.WaitFor("Enter resumes")
	contains(t, screen.Screen(), "Once upon a time")

	screen.Press(termtest.Enter)
	eventually(t, "the command runs", func() bool { return u.read("count") != "" })
	screen.Press(termtest.Esc)
	waitForLine(screen, `sleep 600 +1 file \+1 · interrupted`)
	send(screen, "Finish up")
	screen.WaitFor("All finished.")
}

func TestAMessageTypedDuringARunIsQueued(t *testing.T) {
	t.Parallel()
	u, more := newUser(t, fakemodel.OpenAI), make(chan struct{})
	u.model.Script(fakemodel.Step{Text: "Counting.", Hold: more})
	screen := u.console("Count the plums")
	screen.WaitFor("Counting.")
	send(screen, "And the pears")
	waitForLine(screen, `And the pears +queued`)
	close(more)
	screen.WaitFor("All finished.")
	screen.WaitGone("queued")
	contains(t, u.lastRequest().News(), "And the pears")
}

func TestChineseIsTypedAndWrappedWhole(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.Ollama)
	question, reply := strings.Repeat("购物车的总价", 20), strings.Repeat("订单已经保存，", 20)+"完"
	u.model.Script(fakemodel.Say(reply))
	screen := u.console()
	screen.Type("你好")
	screen.Until("the cursor follows", func(string) bool { x, y := screen.Cursor(); return x == 7 && y == 21 })
	send(screen, question)
	screen.WaitFor("completed")
	contains(t, u.lastRequest().News(), "你好"+question)
	contains(t, strings.Join(strings.Fields(screen.Screen()), ""), question, reply)
}

func TestScrollingHoldsItsPlace(t *testing.T) {
	t.Parallel()
	u, more := newUser(t, fakemodel.OpenAI), make(chan struct{})
	step := shell("ls")
	for n := range 60 {
		step.Text += fmt.Sprintf("- item %d.\n", n)
	}
	step.Hold = more
	u.model.Script(step)
	screen := u.console("List them")
	screen.WaitFor("item 59.")
	screen.Press(termtest.PageUp)
	screen.WaitFor("more below")
	before := strings.Split(screen.Screen(), "\n")[2:20]
	close(more)
	screen.WaitFor("completed")
	contains(t, screen.Screen(), strings.Join(before, "\n"))
	screen.Press(termtest.PageDown, termtest.PageDown)
	screen.WaitFor("All finished.")
}

func TestEscapeSequencesStayText(t *testing.T) {
	t.Parallel()
	const title = "\x1b]0;taken\x07"
	u := newUser(t, fakemodel.OpenAI)
	u.write("a.txt", title+"inside")
	u.model.Script(shell("cat a.txt"), call("no"+title, nil), fakemodel.Step{Reasoning: title, Text: title + "The end."})
	screen := u.console("Look" + title)
	screen.WaitFor("The end.")
	screen.Press(termtest.Ctrl('r'), termtest.Ctrl('t'))
	screen.WaitFor("Last error")
	screen.Press(termtest.Ctrl('o'))
	screen.WaitFor("▸ Look")
	screen.WaitFor("The end.")
	if strings.Contains(screen.Output(), "\x1b]0;") {
		t.Error("the sequence reached the terminal")
	}
}

func TestEveryScreenSurvivesASmallWindow(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(writeFile("a.txt", strings.Repeat("一行文字\n", 30)))
	screen := u.console("Write")
	screen.WaitFor("Make this change?")
	screen.Resize(10, 3)
	screen.WaitFor("small")
	screen.Resize(24, 8)
	screen.WaitFor("a.txt")
	for _, step := range []struct {
		key   termtest.Key
		shows string
	}{{termtest.Ctrl('t'), "Tasks"}, {termtest.Ctrl('o'), "Sessions"}, {termtest.Esc, "a.txt"}, {"?", "Keys"}} {
		screen.Press(step.key)
		screen.WaitFor(step.shows)
	}
	screen.Press(termtest.Ctrl('c'))
	screen.WaitFor("p pause them")
	quit(t, screen)
}

func TestASignalPausesTheTaskAndRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		u := newUser(t, fakemodel.OpenAI)
		u.model.Script(hanging("Half way"))
		screen := u.console("Work")
		screen.WaitFor("Half way")
		screen.Signal(signal)
		if status := screen.Wait(); status != 130 || !screen.Restored() {
			t.Errorf("%s: exit status %d, terminal restored: %t", signal, status, screen.Restored())
		}
		screen = u.console("--continue")
		screen.WaitFor("Half way")
		screen.WaitFor("Enter resumes")
	}
}
