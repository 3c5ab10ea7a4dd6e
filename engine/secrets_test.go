package engine_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
	"agent/reins/tools/secret"
)

const (
	stripeKey = "sk_live_" + "q7Zr2Lm9Xv4Tb8Nc1Kd6Wf3Hs5Jp0Ya2Ge7U"
	billing   = "region = \"north\"\r\nkey = \"" + stripeKey + "\"\r\n"
)

// leaksNo fails if the middle of a value has reached the model, the journal or a file of reins' but the copies for undo.
func (r *rig) leaksNo(value string) {
	r.Helper()
	texts := []string{fmt.Sprint(r.events)}
	for _, request := range append(r.server.Requests(), r.server.Forms()...) {
		texts = append(texts, string(request.Body))
	}
	r.must(filepath.WalkDir(r.config.DataDir, func(name string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(name); !strings.Contains(name, "snapshots") {
			texts = append(texts, string(content))
		}
		return nil
	}))
	seen := strings.Join(texts, "")
	if heart := value[len(value)/2-4 : len(value)/2+4]; strings.Contains(seen, heart) {
		r.Errorf("%s has leaked: …%.200s", value, seen[max(0, strings.Index(seen, heart)-100):])
	}
}

// readBilling returns the placeholder that the model gets for the file's key.
func (r *rig) readBilling() string {
	r.put("billing.py", billing)
	r.server.Script(read("billing.py"))
	r.run("Look.", journal.Completed)
	return secret.Placeholders(r.lastRequest().News())[0]
}

func TestNoToolLeaksASecret(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	const plain = "9f86d081884c7d659a2feaa0c55ad015"
	r.put("billing.py", billing)
	r.put(".env", "MAILER="+plain+"\n")
	r.put("AGENTS.md", "Use "+stripeKey)
	r.put("wide.txt", strings.Repeat("x ", 110)+stripeKey+strings.Repeat(" y", 200))
	r.server.Script(
		shell("cut -d= -f2 .env"), read(".env"), use("search", map[string]string{"pattern": "^x|sk_live"}),
		shell("head -c 45 billing.py; sleep 0.1; tail -c +46 billing.py"), shell("seq 20000; cat billing.py; seq 20000"),
		use("edit_file", map[string]string{"path": "billing.py", "old_string": "key = \"sk\"", "new_string": "key = 1"}),
		shell("git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm a && rm .env && git diff"),
	)
	r.run("See @billing.py", journal.Completed)
	equal(r, r.outcomes(), "ok ok ok ok ok ok error ok")
	r.contains(all[journal.Result](r)[3].Output, "billing.py:2: key = \"HIDDEN_SECRET_")
	r.contains(fmt.Sprint(all[journal.Notice](r)), "Hidden from the model: Stripe key (HIDDEN_SECRET_", "MAILER (HIDDEN_SECRET_")
	r.leaksNo(stripeKey)
	r.leaksNo(plain)
}

func TestAPlaceholderBecomesTheRealValueInItsFileAlone(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	shown := r.readBilling()
	r = r.elsewhere() // nothing of it is kept in memory
	r.server.Script(
		write("billing.py", "region = \"south\"\nkey = \""+shown+"\"\n"),
		use("edit_file", map[string]string{"path": "billing.py", "old_string": "key = \"" + shown, "new_string": "tries = 3\nkey = \"" + shown}),
		write("billing.py", "key = \""+shown[:len(shown)-2]+"\"\n"), write("other.py", shown), shell("echo "+shown+" > billing.py"),
		read("billing.py"), use("fetch", map[string]string{"url": r.server.URL + "?key=" + shown}),
		use("edit_file", map[string]string{"path": "billing.py", "old_string": "sk_live_", "new_string": "sk_test_"}),
	)
	r.run("Change it.", journal.Completed)
	equal(r, r.outcomes(), "ok ok ok error error error ok error error")
	equal(r, r.file("billing.py")+r.file("other.py"), "region = \"south\"\r\ntries = 3\r\nkey = \""+stripeKey+"\"\r\n")
	r.contains(r.lastRequest().Text(), "misspelt", "not copied to another file", "never put into a command")
	r.leaksNo(stripeKey)
}

func TestTheUsersOwnSecretsWorkWithoutBeingSeen(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, checkedBy("grep -q "+stripeKey+" .env"), approving(engine.ApproveEdits))
	r.server.Each(func(request fakemodel.Request) fakemodel.Step {
		if len(r.server.Requests()) > 1 {
			return fakemodel.Say("Done.")
		}
		return write(".env", "STRIPE="+secret.Placeholders(request.Text())[0]+"\n")
	})
	r.run("Put "+stripeKey+" in .env", journal.Completed)
	r.must(r.session.Call("shell", `{"command": "echo `+stripeKey+` > own"}`))
	r.ends(journal.Completed)
	equal(r, r.file(".env")+r.file("own"), "STRIPE="+stripeKey+"\n"+stripeKey+"\n")
	r.leaksNo(stripeKey)
}

func TestASecretFileThatIsOnlyInTheHistoryIsHidden(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	const plain = "9f86d081884c7d659a2feaa0c55ad015"
	r.put(".env", "MAILER="+plain+"\nPORT=80\n")
	r.sh("git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm a && rm .env")
	r.server.Script(shell("git show HEAD:.env | head"))
	r.run("Look.", journal.Completed)
	r.contains(last[journal.Result](r).Output, "MAILER=HIDDEN_SECRET_", "PORT=80")
}

func TestAKeyCanBeMovedToASecretFile(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	shown := r.readBilling()
	remove := use("edit_file", map[string]string{"path": "billing.py", "old_string": `"` + shown + `"`, "new_string": "env()"})
	r.server.Script(remove, write(".env", "STRIPE="+shown+"\n"), remove)
	r.run("Move it.", journal.Completed)
	equal(r, r.outcomes(), "ok error ok ok")
	equal(r, r.file(".env")+r.file("billing.py"), "STRIPE="+stripeKey+"\nregion = \"north\"\r\nkey = env()\r\n")
	equal(r, strings.Contains(fmt.Sprint(all[journal.Notice](r)), "was removed"), false)
	r.leaksNo(stripeKey)
}

func TestTheLastCopyOfAKeyGoesOnlyAtTheSecondTry(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put(".gitignore", ".env\n")
	r.put(".env", "STRIPE="+stripeKey+"\n")
	r.server.Script(read(".env"), write(".env", "STRIPE=<hidden>\n"), write(".env", "STRIPE=<hidden>\n"))
	r.run("Tidy up.", journal.Completed)
	equal(r, r.outcomes()+r.file(".env"), "ok error okSTRIPE=<hidden>\n")
	r.contains(last[journal.Notice](r).Text, "was removed from .env", "Undo the task")
	r.undo("")
	equal(r, r.file(".env"), "STRIPE="+stripeKey+"\n")
}

func TestACheckWhoseSecretIsGoneWaitsToBeGivenAgain(t *testing.T) {
	check := checkedBy("echo " + stripeKey + " > got")
	r := newRig(t, fakemodel.OpenAI, check, func(c *engine.Config) { c.Budget.Rounds = 1 })
	r.server.Script(write("a", "1"))
	r.run("Go.", journal.Paused)
	r.config.Checks = journal.Required{}
	r = r.elsewhere()
	r.run("Go on.", journal.Paused)
	r.contains(last[journal.Moved](r).Detail, "--check")
	equal(r, r.file("got"), "")
	check(&r.config)
	r = r.elsewhere()
	r.run("Go on.", journal.Completed)
	equal(r, r.file("got"), stripeKey+"\n")
}

func TestWhatTheModelMadeUpIsNotHiddenFromIt(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.server.Script(write("test.py", "password = \"Secret123!\"\n"), read("test.py"))
	r.run("Write a test.", journal.Completed)
	equal(r, last[journal.Result](r).Output, "password = \"Secret123!\"\n")
}

func TestTheUserCanRevealOneSecret(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	shown := r.readBilling()
	r.contains(fmt.Sprint(r.session.Settings().Reveal("STRIPE")), "name one of Stripe key ("+shown+")")
	r.must(r.session.Settings().Reveal(shown))
	r.server.Script(shell("cat billing.py"))
	r.run("Again.", journal.Completed)
	r.contains(r.lastRequest().Text(), shown+" is "+stripeKey)
	r.contains(last[journal.Result](r).Output, stripeKey)
}

func TestAReopenedSessionsDiffHidesWhatASecretFileHolds(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put(".env", "DB_PASSWORD=plumtree9944xq\n")
	r.server.Script(shell("cut -d= -f2 .env > notes.txt"))
	r.run("Work.", journal.Completed)
	changes, err := r.elsewhere().session.Files().Changes("")
	r.must(err)
	r.contains(changes.Files[0].Diff, "+HIDDEN_SECRET")
}
