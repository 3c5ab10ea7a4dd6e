package ui_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
)

// sessions reads `sessions --json`.
func (u *user) sessions() (list []object) {
	u.t.Helper()
	if err := json.Unmarshal([]byte(u.run("sessions", "--json").expect(0).stdout), &list); err != nil || list == nil {
		u.t.Fatalf("not a JSON array: %v", err)
	}
	return list
}

func TestSessionsOfEveryFolderAreListedNewestFirst(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	if o := u.run("sessions").expect(0, "no sessions yet"); o.stdout != "" || len(u.sessions()) > 0 {
		t.Errorf("%+v", o)
	}
	u.write("商店/a.txt", "")
	u.run("run", "first job").expect(0)
	u.model.Script(shell("ls"))
	u.run("run", "-C", "商店", "--max-rounds", "1", "second job").expect(3)

	list := u.sessions()
	has(t, list[0], object{"title": "second job", "workspace": u.path("商店"), "model": "m", "state": "paused", "reason": "budget"})
	has(t, list[1], object{"title": "first job", "workspace": u.work, "state": "completed"})
	table := regexp.MustCompile(`^ID +AGE  STATE      FOLDER       TITLE
` + list[0]["id"].(string) + `  now  paused     ~.work.商店  second job
` + list[1]["id"].(string) + `  now  completed  ~.work       first job
$`)
	if got := u.run("sessions").expect(0).stdout; !table.MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}

func TestContinueTakesThisWorkspacesLatestSession(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("other/a.txt", "")
	u.run("run", "older job").expect(0)
	u.run("run", "newer job").expect(0)
	u.run("run", "-C", "other", "another folder's job").expect(0)
	u.run("run", "--continue", "and more").expect(0)
	sent := u.lastRequest().Text()
	if contains(t, sent, "newer job", "and more"); strings.Count(sent, " job") != 1 {
		t.Errorf("sessions were mixed:\n%s", sent)
	}
}

func TestAReopenedSessionHasItsOwnWorkspaceAndSettings(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("shop/.reins/config.toml", "budget.max_rounds = 1")
	u.run("run", "-C", "shop", "hi").expect(0)
	u.write(".reins/config.toml", "not even TOML")
	id := u.sessions()[0]["id"].(string)

	u.model.Script(writeFile("b.txt", "x"))
	u.run("run", "--session", id[:4], "--approve", "edits", "write it").expect(3)
	if u.read("shop/b.txt") != "x" {
		t.Error("it did not work in the session's workspace")
	}
	u.run("run", "--session", id, "-C", ".").expect(2, "works in "+u.path("shop"))
}
