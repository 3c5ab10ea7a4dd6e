//go:build unix

package ui_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/tui/termtest"
)

const (
	focusIn  termtest.Key = "\x1b[I"
	focusOut termtest.Key = "\x1b[O"

	// The fake model's counts follow the length of the prompt, which holds a temporary path.
	tokenCounts = `[\d.]+k\b|\b\d{3}\b|[ ▁▂▃▄▅▆▇█]*[▁▂▃▄▅▆▇█].*|\d+%`
	sandboxed   = `(not )?sandboxed`
)

func (u *user) dashboard() *termtest.Terminal {
	u.t.Helper()
	screen := termtest.Start(u.t, u.command("dashboard", "--model", "fake"), 80, 24)
	screen.WaitFor("q quit")
	return screen
}

// detached starts a worker, which is cancelled when the test ends, and returns its session.
func (u *user) detached(args ...string) string {
	u.t.Helper()
	session := strings.TrimSpace(u.run(append([]string{"run", "--detach"}, args...)...).expect(0).stdout)
	u.cancelAtEnd(session)
	return session
}

func (u *user) cancelAtEnd(session string) {
	u.t.Cleanup(func() {
		cancel := exec.Command(binary, "tasks", "cancel", session) // the test's context has ended by now
		cancel.Env = u.env
		_ = cancel.Run() // it fails if the task has finished
	})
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
	waitForLine(screen, `▸ Greet me +work +completed`)
	startTask(screen, "s", "Tidy the shop")
	answer(screen, "touch denied", "n")
	screen.WaitFor("┃ touch allowed")
	screen.Golden("dashboard", tokenCounts, sandboxed)
	screen.Resize(200, 50)
	screen.Golden("dashboard-wide", tokenCounts, sandboxed)
	answer(screen, "touch allowed", "y")
	waitForLine(screen, `Tidy the shop +work +planning +4/50`)
	if !fileExists(u.path("allowed")) || fileExists(u.path("denied")) {
		t.Error("the wrong command ran")
	}

	screen.Type("p")
	screen.WaitFor("p resume")
	screen.Type("p")
	waitForLine(screen, `Tidy the shop +work +planning +5/`)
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
	screen.WaitFor("Quit with 1 task running?")
	screen.Type("p")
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

func TestAnotherProcessesStalledTaskStandsOutAndIsPausedByAKill(t *testing.T) {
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
	waitForLine(screen, `▸ ! Find it +work +stalled +9/10 !`)
	waitForLine(screen, `guards +! stall: no progress`)
	contains(t, screen.Screen(), "90% of its round budget")
	_ = run.Process.Kill()
	wait()
	screen.WaitFor("p resume")
	if bells(screen) > 0 {
		t.Error("it rang for what was old")
	}
}

func TestTheDashboardSteersADetachedTaskWhoseConfigIsBroken(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithModels("fake"))
	u.write("../shop/cart.txt", "total = 1\n")
	u.model.Script(shell("touch denied"), shell("touch allowed"), hanging("Thinking it over"))
	screen := u.dashboard()
	session := u.detached("-C", "../shop", "Tidy up")
	waitForLine(screen, `▸ Tidy up +shop +needs you`)
	u.write("../shop/.reins/config.toml", "[broken")

	answer(screen, "touch denied", "r")
	screen.WaitFor("Reason for your no")
	send(screen, "try another name")
	answer(screen, "touch allowed", "y")
	eventually(t, "it hangs", func() bool { return len(u.model.Requests()) == 3 })
	contains(t, u.lastRequest().Text(), "try another name")
	if !fileExists(u.path("../shop/allowed")) || fileExists(u.path("../shop/denied")) {
		t.Error("the wrong command ran")
	}
	contains(t, u.run("audit", "--json").expect(0).stdout, `"dashboard"`)

	screen.Type("m")
	screen.WaitFor("Message to Tidy up")
	send(screen, "Keep the receipts")
	stored, err := store.Open(u.home)
	if err != nil {
		t.Fatal(err)
	}
	eventually(t, "the message is queued", func() bool {
		events, _, _ := stored.Events(session, 0)
		return slices.ContainsFunc(events, func(event journal.Event) bool { return event.Body == journal.Queued{Text: "Keep the receipts"} })
	})
	screen.Type("p")
	screen.WaitFor("p resume")
	screen.Type("p")
	screen.WaitFor("config.toml")
	screen.Type("x")
	screen.WaitFor("again to cancel")
	screen.Type("x")
	waitForLine(screen, `▸ Tidy up +shop +cancelled`)
}

func TestADetachedTaskStreamsInItsChatAndAMessageCarriesItOnInOneRow(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithModels("fake"))
	u.model.Script(fakemodel.Say("Hello."), fakemodel.Say("Hello again."), hanging("Half a thought"))
	u.run("tasks", "wait", u.detached("--max-rounds", "7", "Greet me")).expect(0)
	u.run("tools", "shell", "command=echo own call").expect(0)
	screen := u.dashboard()
	waitForLine(screen, `▸ Greet me +work +completed`)
	screen.Type("m")
	screen.WaitFor("Message to")
	send(screen, "Once more")
	waitForLine(screen, `▸ Once more +work +completed +1/7`)
	if text := screen.Screen(); !strings.Contains(text, "1 done") || strings.Contains(text, "own call") {
		t.Errorf("want one row:\n%s", text)
	}

	u.detached("Ponder")
	waitForLine(screen, `Ponder +work +planning`)
	screen.Press(termtest.Home, termtest.Enter)
	screen.WaitFor("Half a thought")
}

func TestASubtaskShowsUnderItsParentAndEachNoticeRingsOnce(t *testing.T) {
	t.Parallel()
	u, begin := newUser(t, fakemodel.OpenAI, fakemodel.WithModels("fake")), make(chan struct{})
	u.configure("[tools]\nenabled = [\"task\", \"shell\"]\n[ui]\nnotify = \"bell\"\n")
	handOn := call("task", map[string]string{"prompt": "Make two files"})
	handOn.Hold = begin
	u.model.Script(handOn, shell("touch a"), shell("touch b"), fakemodel.Say("Made."), fakemodel.Say("Done."))
	both := u.command() // the worker can ring in the dashboard's terminal too
	both.Path, both.Args = "/bin/sh", []string{"sh", "-c", `"$0" run --detach Delegate >../session && exec "$0" dashboard`, binary}
	screen := termtest.Start(t, both, 80, 24)
	screen.WaitFor("q quit")
	u.cancelAtEnd(strings.TrimSpace(u.read("../session")))
	screen.Press(focusOut)
	screen.WaitFor("planning")
	close(begin)
	waitForLine(screen, `▸ Delegate +work +needs you.*\n +└ Make two files`)
	answer(screen, "touch a", "y")
	answer(screen, "touch b", "y")
	waitForLine(screen, `Delegate +work +completed.*\n +└ Make two files +completed`)
	screen.Until("the last notice", func(string) bool { return bells(screen) >= 3 })
	quit(t, screen)
	contains(t, u.run("sessions").expect(0).stdout, "sub-task: Make two files")
	contains(t, u.run("sessions", "--json").expect(0).stdout, `"parent"`)
	if got := bells(screen); got > 3 && runtime.GOOS == "linux" { // elsewhere a terminal may take no lock
		t.Errorf("%d notices; want two for the approvals and one for the end", got)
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
	waitForLine(screen, `▸ ↳ Fix the cart +work +completed`)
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
