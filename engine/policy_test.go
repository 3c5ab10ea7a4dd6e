package engine_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func withRules(allow, deny string) func(*engine.Config) {
	list := func(rules string) []string { return strings.FieldsFunc(rules, func(r rune) bool { return r == ',' }) }
	return func(c *engine.Config) { c.Allow, c.Deny = list(allow), list(deny) }
}

func withNoOneToAsk(c *engine.Config) { c.Unattended = true }

// authorities lists who decided on each call or step, and by what.
func (r *rig) authorities() string {
	var lines []string
	for _, event := range r.events {
		switch body := event.Body.(type) {
		case journal.Intent:
			lines = append(lines, "ran: "+body.By+" "+body.Rule)
		case journal.Decided:
			if !body.Approved {
				lines = append(lines, "denied: "+body.By+" "+body.Rule)
			}
		}
	}
	return strings.Join(lines, "; ")
}

func TestEveryDecisionNamesWhatMadeIt(t *testing.T) {
	for mode, want := range map[engine.ApprovalMode]string{
		engine.ApproveRead: "ran: mode read; denied: mode read; denied: mode read; denied: rule cat *; denied: mode read",
		engine.ApproveAsk:  "ran: mode ask; ran: rule touch *; denied: unattended ask; denied: rule cat *; denied: rule cat *",
		engine.ApproveAll:  "ran: mode all; ran: mode all; ran: mode all; denied: rule cat *; denied: rule cat *",
	} {
		t.Run(string(mode), func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, approving(mode), withRules("touch *,cat *", "cat *"), withNoOneToAsk)
			r.put("a.txt", "private")
			r.server.Script(together(shell("ls"), shell("touch b"), shell("touch c; mkdir d"), shell("cat a.txt"), shell("x=cat; $x a.txt")))
			r.run("Work.", journal.Completed)
			equal(r, r.authorities(), want)
			r.contains(r.lastRequest().Text(), `rule "cat *" forbids`)
			equal(r, strings.Contains(r.lastRequest().Text(), "private"), false)
		})
	}
}

func TestWhatADenyRuleMayCoverAsksEvenUnderAll(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, withRules("", "rm *"))
	r.server.Script(shell("x=echo; $x hi > a.txt"))
	r.send("Work.")
	call := r.asked()
	r.contains(last[journal.Asked](r).Why, `"rm *"`)
	equal(r, len(last[journal.Asked](r).Always), 0)
	r.answer(call, yes)
	r.ends(journal.Completed)
	equal(r, r.file("a.txt"), "hi\n")
}

func TestABadDenyRuleStopsEveryCall(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, withRules("", "rm '"))
	r.server.Script(write("a.txt", "x"))
	r.run("Work.", journal.Completed)
	equal(r, r.outcomes(), "denied")
}

func TestAlwaysHoldsForTheSessionAndNoOther(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk))
	r.server.Script(shell("mkdir a"), fakemodel.Say("Done."), shell("mkdir b"), fakemodel.Say("Done."), shell("mkdir c"))
	r.send("Work.")
	r.answer(r.asked(), engine.Answer{Choice: engine.AlwaysInSession})
	r.ends(journal.Completed)

	reopened := r.elsewhere()
	reopened.run("More.", journal.Completed)
	equal(r, reopened.authorities(), "ran: user always in this session: mkdir *; ran: rule mkdir *")

	other := r.beside()
	other.send("Work.")
	other.asked()
}

func TestAlwaysHoldsForTheWorkspaceUntilItIsForgotten(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk))
	r.server.Script(shell("mkdir a"), fakemodel.Say("Done."), shell("mkdir b"), fakemodel.Say("Done."), shell("mkdir c"), shell("mkdir d"))
	r.send("Work.")
	r.answer(r.asked(), engine.Answer{Choice: engine.AlwaysInWorkspace})
	r.ends(journal.Completed)
	entries, err := os.ReadDir(r.workspace)
	r.must(err)
	equal(r, len(entries), 1)

	later := r.beside()
	later.run("Work.", journal.Completed)
	equal(r, later.authorities(), "ran: rule mkdir *")

	far := *r
	far.watch(r.engine.NewSession(t.TempDir()))
	far.send("Work.")
	far.asked()

	r.must(engine.ForgetRule(r.config.DataDir, r.latest.Task.Workspace, "mkdir *"))
	r.send("More.")
	r.asked()
}

func TestAlwaysSavesNothingWhereItIsNotOffered(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk))
	r.server.Script(shell("rm -f a"), write(".git/config", "x"), shell("rm -f a"))
	r.send("Work.")
	for range 3 {
		r.answer(r.asked(), engine.Answer{Choice: engine.AlwaysInSession})
	}
	r.ends(journal.Completed)
	equal(r, len(all[journal.Allowed](r)), 0)
	equal(r, r.session.Settings().Approval(), engine.ApproveAsk)
}

func TestAnEditedCommandRunsInsteadUnlessARuleForbidsIt(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk), withRules("", "rm *"))
	r.server.Script(shell("echo 1 > theirs"), shell("echo 2 > theirs"), shell("echo 3 > theirs"))
	r.send("Work.")
	for _, command := range []string{"echo 1 > mine", "rm mine", " "} {
		r.answer(r.asked(), engine.Answer{Choice: engine.Edited, Text: command})
	}
	r.ends(journal.Completed)
	equal(r, r.file("mine")+r.file("theirs"), "1\n")
	equal(r, r.authorities(), "ran: user edited; denied: rule rm *; denied: user edited")
	equal(r, last[journal.Intent](r).Subject, "echo 1 > mine")
	r.contains(r.lastRequest().Text(), "changed the command to:\necho 1 > mine", "changed the command to:\nrm mine")
}

// site is a server that counts its visits, and sends them on if it has somewhere to.
type site struct {
	*httptest.Server
	visits atomic.Int32
	onward atomic.Pointer[site]
}

func newSite(t *testing.T) *site {
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		s.visits.Add(1)
		if next := s.onward.Load(); next != nil {
			http.Redirect(w, request, next.URL, http.StatusFound)
			return
		}
		_, _ = w.Write([]byte("the page"))
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) rule() string { return "fetch " + s.Listener.Addr().String() }

func TestARedirectToAnotherHostIsDecidedAfresh(t *testing.T) {
	for name, c := range map[string]struct {
		then   func(r *rig, call int)
		state  journal.State
		visits int32
		output string
	}{
		"yes":    {func(r *rig, call int) { r.answer(call, yes) }, journal.Completed, 1, "the page"},
		"no":     {func(r *rig, call int) { r.answer(call, engine.Answer{Text: "not there", Choice: engine.No}) }, journal.Completed, 0, "says: not there"},
		"paused": {func(r *rig, _ int) { r.session.Pause() }, journal.Paused, 0, "redirects"},
	} {
		t.Run(name, func(t *testing.T) {
			first, second := newSite(t), newSite(t)
			first.onward.Store(second)
			r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk), withRules(first.rule(), ""))
			r.server.Script(use("fetch", map[string]string{"url": first.URL}))
			r.send("Work.")
			call := r.asked()
			equal(r, strings.Join(last[journal.Asked](r).Always, ""), second.rule())
			c.then(r, call)
			r.ends(c.state)
			equal(r, second.visits.Load(), c.visits)
			equal(r, len(all[journal.Result](r)), 1)
			r.contains(last[journal.Result](r).Output, c.output)
		})
	}
}

func TestStepsAreBoundedAndHeldToDenyRules(t *testing.T) {
	a, b, door, forbidden := newSite(t), newSite(t), newSite(t), newSite(t)
	a.onward.Store(b)
	b.onward.Store(a)
	door.onward.Store(forbidden)
	r := newRig(t, fakemodel.OpenAI, withRules("", forbidden.rule()))
	r.server.Script(use("fetch", map[string]string{"url": a.URL}), use("fetch", map[string]string{"url": door.URL}))
	r.run("Work.", journal.Completed)
	equal(r, r.outcomes(), "error error")
	equal(r, a.visits.Load()+b.visits.Load() <= 10, true)
	equal(r, forbidden.visits.Load(), 0)
}

// beyondTheSandbox returns a file that a sandboxed command cannot write.
func (r *rig) beyondTheSandbox() string {
	home, _ := os.UserHomeDir()
	folder, err := os.MkdirTemp(home, "reins-test")
	if err != nil {
		r.Skip(err)
	}
	r.Cleanup(func() { r.must(os.RemoveAll(folder)) })
	r.server.Script(shell("touch " + folder + "/probe"))
	probe := *r
	probe.config.Unattended, probe.config.Approve = true, engine.ApproveAll
	probe.start()
	probe.watch(probe.engine.NewSession(r.workspace))
	probe.run("Work.", journal.Completed)
	if probe.outcomes() == "ok" {
		r.Skip("no sandbox covers the home folder here")
	}
	equal(r, probe.authorities(), "ran: mode all") // with no one to ask, nothing more is offered
	return folder + "/file"
}

func TestOnlyTheUserLetsACommandOutOfTheSandbox(t *testing.T) {
	for choice, want := range map[engine.Choice]string{engine.No: "error", engine.AlwaysInSession: "ok", engine.Edited: "ok"} {
		t.Run(string(choice), func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, withRules("touch *", ""))
			file := r.beyondTheSandbox()
			r.server.Script(shell("touch " + file))
			r.send("Work.")
			call := r.asked()
			asked := last[journal.Asked](r)
			r.contains(asked.Why, "sandbox", "it ended with: touch")
			equal(r, last[journal.Intent](r).Sandboxed && !asked.Sandboxed && asked.Always == nil, true)
			r.answer(call, engine.Answer{Choice: choice, Text: "touch -- " + file})
			r.ends(journal.Completed)
			_, err := os.Stat(file)
			equal(r, r.outcomes(), want)
			equal(r, err == nil, want == "ok")
			equal(r, len(all[journal.Allowed](r)), 0)
		})
	}
}
