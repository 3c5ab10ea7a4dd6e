//go:build unix

package ui_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

const (
	focusIn  termtest.Key = "\x1b[I"
	focusOut termtest.Key = "\x1b[O"

	// The fake model's counts follow the length of the prompt, which holds a temporary path.
	tokenCounts = `[\d.]+k? [▰▱]+|[ ▁▂▃▄▅▆▇█]*[▁▂▃▄▅▆▇█].*|\d+%`
	sandboxed   = `(not )?sandboxed`
)

func (u *user) dashboard() *termtest.Terminal {
	u.t.Helper()
	screen := termtest.Start(u.t, u.command("dashboard", "--model", "fake"), 80, 24)
	screen.WaitFor("q quit")
	return screen
}

func startTask(screen *termtest.Terminal, key, message string) {
	screen.Type(key)
	screen.WaitFor("New task in")
	send(screen, message)
}

func (u *user) git(args ...string) {
	u.t.Helper()
	git := exec.Command("git", append([]string{"-c", "user.name=Ann", "-c", "user.email=ann@example.com"}, args...)...)
	git.Dir, git.Env = u.work, u.env
	if output, err := git.CombinedOutput(); err != nil {
		u.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

func TestTheDashboardStartsAnswersPausesResumesAndFilters(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithModels("fake"))
	u.model.Script(
		fakemodel.Say("Hello."),
		call("plan", map[string]string{"steps": "[x] Look\nClear up"}), shell("touch denied"), shell("touch allowed"), hanging("Next"), hanging("Again"),
	)
	screen := u.dashboard()
	startTask(screen, "s", "Greet me")
	waitForLine(screen, `▸ Greet me +completed`)
	startTask(screen, "s", "Tidy the shop")
	answer(screen, "touch denied", "n")
	screen.WaitFor("┃ touch allowed")
	screen.Golden("dashboard", tokenCounts, sandboxed)
	screen.Resize(200, 50)
	screen.Golden("dashboard-wide", tokenCounts, sandboxed)
	answer(screen, "touch allowed", "y")
	waitForLine(screen, `Tidy the shop +planning +4/50`)
	if !fileExists(u.path("allowed")) || fileExists(u.path("denied")) {
		t.Error("the wrong command ran")
	}

	screen.Type("p")
	screen.WaitFor("p resume")
	screen.Type("p")
	waitForLine(screen, `Tidy the shop +planning +5/`)
	screen.Type("/")
	screen.WaitFor("Filter by")
	send(screen, "COMPLETED greet")
	screen.WaitFor("1 of 2 match")
	screen.WaitFor("enter open")
	screen.Press(termtest.Enter)
	screen.WaitFor("Send a message")
	contains(t, screen.Screen(), "Hello.", "1 running")
	screen.Press(termtest.Ctrl('t'), termtest.Esc)
	screen.WaitFor("q quit")
	screen.Type("q")
	if screen.Wait() != 0 || !screen.Restored() {
		t.Error("it did not quit cleanly")
	}
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestTheDashboardApprovesNothingByAccident(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(shell("touch typed"), writeFile("long.txt", strings.Repeat("line\n", 40)))
	screen := u.console("Work")
	screen.WaitFor("┃ touch typed")
	screen.Press(termtest.Ctrl('t'))
	for _, slip := range []func(){
		func() { screen.Paste("y") },
		func() { screen.Type("yes") },
		func() { screen.Press("y", termtest.Left) },
		func() { screen.Press(termtest.Home, "y") },
	} {
		screen.WaitFor("more choices")
		slip()
		screen.WaitGone("more choices")
	}
	answer(screen, "touch typed", "n")

	waitForLine(screen, `too long to approve here .* n no`)
	screen.Type("y")
	screen.WaitGone("n no")
	screen.WaitFor("n no")
	if fileExists(u.path("typed")) || fileExists(u.path("long.txt")) {
		t.Fatal("a call was approved")
	}
	screen.Resize(100, 60)
	answer(screen, "long.txt", "y")
	screen.WaitFor("completed")
	contains(t, u.read("long.txt"), "line")
}

func TestAnotherProcessesStalledTaskStandsOutAndIsReadOnly(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	for i := range 8 {
		u.model.Script(call("search", map[string]string{"pattern": fmt.Sprint("needle", i)}))
	}
	u.model.Script(hanging("Still looking"))
	run := u.command("run", "--max-rounds", "10", "Find it")
	wait := u.start(run)
	eventually(t, "it hangs", func() bool { return len(u.model.Requests()) == 9 })

	gone := fakemodel.Start(t, fakemodel.OpenAI)
	gone.Close()
	u.env = append(u.env, "OPENAI_BASE_URL="+gone.URL)
	screen := u.dashboard()
	waitForLine(screen, `▸ ! Find it +stalled +9/10 !`)
	waitForLine(screen, `guards +! stall: no progress`)
	contains(t, screen.Screen(), "90% of its round budget", "Runs in another terminal")
	screen.Type("x")
	screen.WaitFor("so it is read-only here")
	_ = run.Process.Kill()
	wait()
	screen.WaitFor("p resume")
	if bells(screen) > 0 {
		t.Error("it rang for what was old")
	}
}

func TestAWorktreeIsReviewedAppliedAndDiscarded(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithModels("fake"))
	u.write("cart.txt", "total = 1\n")
	u.write(".gitignore", ".reins\n")
	u.write(".reins/config.toml", "[policy]\napprove = \"all\"\n")
	u.run("trust").expect(0)
	u.run("memory", "add", "The cart is counted in guineas").expect(0)
	u.model.Script(shell("echo 'total = 2' > cart.txt && git -c user.name=A -c user.email=a@example.com commit -qam Fix && echo new > notes.txt"))
	screen := u.dashboard()
	startTask(screen, "w", "Fix the cart")
	screen.WaitFor("This folder is not in a git repository")
	screen.WaitFor("› Fix the cart")

	u.git("init", "--quiet")
	u.git("add", ".")
	u.git("commit", "--quiet", "-m", "Begin")
	screen.Press(termtest.Enter)
	waitForLine(screen, `▸ ↳ Fix the cart +completed`)
	contains(t, u.lastRequest().Text(), "guineas")
	contains(t, u.read("cart.txt"), "total = 1")
	browse(screen, "1 session")
	waitForLine(screen, `▸ ↳ Fix the cart`)
	screen.Press(termtest.Esc)
	screen.WaitFor("q quit")

	review := func(key, question string) {
		screen.Type(key)
		screen.WaitFor(question)
	}
	u.write("cart.txt", "total = 3\n")
	review("a", "Apply these changes")
	screen.Golden("worktree-review")
	screen.Type("y")
	screen.WaitFor("conflict: cart.txt")
	if u.read("cart.txt") != "total = 3\n" || fileExists(u.path("notes.txt")) {
		t.Fatal("a conflict changed the files")
	}
	u.write("cart.txt", "total = 1\n")
	review("a", "Apply these changes")
	screen.Type("y")
	screen.WaitFor("Applied 2 files")
	contains(t, u.read("cart.txt")+u.read("notes.txt"), "total = 2\nnew\n")
	review("d", "Discard this worktree?")
	screen.Type("y")
	screen.WaitFor("Discarded.")
	review("a", "has been removed")
}

// bells counts the notices of either kind, but not the query of the background, which ends in one too.
func bells(screen *termtest.Terminal) int {
	return strings.Count(screen.Output(), "\a") - strings.Count(screen.Output(), "\x1b]11;?\a")
}

func TestANoticeCallsTheUserBackUnlessTheyAreLooking(t *testing.T) {
	t.Parallel()
	u, away := newUser(t, fakemodel.OpenAI), make(chan struct{})
	u.configure("[ui]\nnotify = \"desktop\"\n")
	first, second := shell("touch a"), shell("touch b")
	second.Hold = away
	u.model.Script(first, second)
	screen := u.console()
	screen.Press(focusIn)
	send(screen, "Work")
	answer(screen, "touch a", "y")
	eventually(t, "the model is asked again", func() bool { return len(u.model.Requests()) == 2 })
	screen.Press(focusOut, termtest.Ctrl('t'))
	screen.WaitFor("planning")
	close(away)
	answer(screen, "touch b", "y")
	screen.Until("the second notice", func(string) bool { return strings.Contains(screen.Output(), "reins: completed: Work") })
	quit(t, screen)
	if got := strings.Count(screen.Output(), "reins: needs you: Work"); got != 1 || bells(screen) != 2 {
		t.Errorf("%d notices of an approval, and %d in all; want 1 and 2", got, bells(screen))
	}
}

func TestTheHelpScrollsToTheCommands(t *testing.T) {
	t.Parallel()
	screen := newUser(t, fakemodel.OpenAI).console()
	screen.Type("?")
	screen.Golden("help", `of \d+`)
	screen.Press(termtest.PageDown)
	screen.WaitFor("/model")
	screen.Press(termtest.Esc)
	screen.WaitFor("Send a message")
}
