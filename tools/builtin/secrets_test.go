package builtin_test

import (
	"strings"
	"testing"

	"agent/reins/tools"
	"agent/reins/tools/secret"
)

const settings = "PORT=80\nTOKEN=hunter2\nCOPY=hunter2\n"

func TestLookingIntoASecretFileAsksByEitherName(t *testing.T) {
	w := newWorkspace(t)
	for _, name := range []string{".env", "plain", ".env.example", "py/.env/site.py"} {
		w.put(name, settings)
	}
	w.link("AGENTS.md", ".env")
	w.link("prod.env", "plain")
	for path, secret := range map[string]bool{".env": true, "AGENTS.md": true, "prod.env": true, ".env.example": false} {
		for tool, arguments := range callsOn(path) {
			if tool == "edit_file" {
				arguments["old_string"] = "PORT"
			}
			asks := secret && tool != "list_files" && tool != "write_file"
			if action := w.mustPrepare(tool, arguments); (action.Effect == tools.Risky) != asks || strings.Contains(action.Why, "secrets") != asks {
				t.Errorf("%s %s: %s, %q", tool, path, action.Effect, action.Why)
			}
		}
	}
	if action := w.mustPrepare("search", callsOn("py/.env")["search"]); action.Effect != tools.Read {
		t.Errorf("a folder asks: %s", action.Why)
	}
	w.gives("read_file", args{"path": ".env"}, settings)
}

func TestASecretFileIsNeverQuotedByTheWay(t *testing.T) {
	w := newWorkspace(t)
	w.put(".env", settings)
	change := func(from, to string) args { return args{"path": ".env", "old_string": from, "new_string": to} }
	w.mustPrepare("edit_file", change("TOKEN=a", "x")) // a wrong guess waits for approval, as a right one does
	for _, result := range []tools.Result{
		w.call("edit_file", change("TOKEN=hunter", "TOKEN=hunter")), w.call("edit_file", change("TOKEN=hunted", "x")), w.call("edit_file", change("=h", "x")),
		w.call("edit_file", change("80", "81")), w.call("write_file", args{"path": ".env", "content": "A=1", "append": true}),
		w.call("search", args{"pattern": "TOKEN"}), w.call("search", args{"pattern": "the token"}),
	} {
		if strings.Contains(result.Output, "hunter2") {
			t.Errorf("it is in %q", result.Output)
		}
	}
	w.holds(".env", strings.Replace(settings, "80", "81", 1)+"A=1\n")
	w.succeeds("search", args{"pattern": "TOKEN"}, "Not searched: 1 file that usually holds secrets")
}

func TestTheDiffOfASecretFileHasOnlyWhatChanges(t *testing.T) {
	w := newWorkspace(t)
	w.put(".env", settings)
	for _, action := range []tools.Action{
		w.mustPrepare("write_file", args{"path": ".env", "content": "NEW=1", "append": true}),
		w.mustPrepare("edit_file", args{"path": ".env", "old_string": "PORT=80", "new_string": "NEW=1"}),
	} {
		if diff := action.Change.Diff; strings.Contains(diff, "hunter2") || !strings.Contains(diff, "+NEW=1") {
			t.Errorf("the diff is %q", diff)
		}
	}
}

func TestAFileKeepsItsSecretsAndItsForm(t *testing.T) {
	const key = "sk-q7Zr2Lm9Xv4Tb8Nc1Kd6Wf3H"
	w := newWorkspace(t)
	w.env.Mask = secret.NewMask(func() []byte { return nil })
	w.put("app.conf", "\uFEFFkey="+key+"\r\nport=7\r\n")
	shown := w.env.Mask.Hide(key)
	w.succeeds("edit_file", args{"path": "app.conf", "old_string": "t=7", "new_string": "t=8\nagain=" + shown})
	w.holds("app.conf", "\uFEFFkey="+key+"\r\nport=8\r\nagain="+key+"\r\n")
	w.fails("write_file", args{"path": "app.conf", "content": "key=hidden_secret\n"}, "would be lost", shown)
	w.succeeds("write_file", args{"path": "app.conf", "content": "key=$KEY\n"})
}
