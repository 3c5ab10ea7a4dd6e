package ui_test

import (
	"encoding/json"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
)

// shop leaves a session of two messages, the first of which wrote a file, and returns its ID.
func (u *user) shop() string {
	u.t.Helper()
	u.model.Script(writeFile("cart.txt", "总价 = 1"), fakemodel.Say("The **total** ignored the discount."), fakemodel.Say("Rounding is half up."))
	u.run("run", "--approve", "edits", "Fix the cart").expect(0)
	u.run("run", "-c", "How does it round?").expect(0)
	return u.sessions()[0]["id"].(string)
}

func TestSessionsAreSearchedShownExportedAndRenamed(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	id := u.shop()
	u.write("other/a.txt", "")
	u.run("run", "-C", "other", "Another job").expect(0)

	contains(t, u.run("sessions", "search", "DISCOUNT", "half").expect(0).stdout, id, "Fix the cart\n    The **total** ignored the discount.")
	contains(t, u.run("sessions", "search", "--json", "总价").expect(0).stdout, `[{"id":"`+id, `总价 = 1`)
	u.run("sessions", "search", "-C", "other", "discount").expect(0, "no session holds")
	contains(t, u.run("sessions", "show", id[:4]).expect(0).stdout, "1 › Fix the cart", "[write_file cart.txt: +1", "2 › How does it round?")

	contains(t, u.run("sessions", "rename", id, "Pricing\n\x1b[2J", "rules").expect(0).stdout, "“Pricing rules”")
	has(t, u.sessions()[1], object{"id": id, "title": "Pricing rules"})
	contains(t, u.run("sessions", "search", "pricing").expect(0).stdout, id)

	contains(t, u.run("sessions", "export", id).expect(0).stdout, "# Pricing rules\n", "> Rounding is half up.")
	u.run("sessions", "export", id, "-o", "out.json").expect(0)
	u.run("sessions", "export", id, "-o", "cart.txt").expect(1, "exists")
	var exported struct{ Entries []object }
	if err := json.Unmarshal([]byte(u.read("out.json")), &exported); err != nil || len(exported.Entries) != 5 || u.read("cart.txt") != "总价 = 1" {
		t.Errorf("%v: %s", err, u.read("out.json"))
	}

	u.run("sessions", "show", "nosuch").expect(2, "nosuch")
	u.run("sessions", "rename", id, " ").expect(2, "empty")
	u.run("sessions", "fork", id, "3").expect(2, "has 2 messages")
	u.run("sessions", "serch").expect(2, "search")
}

func TestAForkOwesItsParentNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	parent := u.shop()
	audit := u.run("audit", "--json").expect(0).stdout
	fork := strings.TrimSpace(u.run("sessions", "fork", parent, "2").expect(0).stdout)
	u.run("undo", fork).expect(1, "nothing to undo")
	contains(t, u.run("undo", "--dry-run").expect(0).stdout, "cart.txt")
	if now := u.run("audit", "--json").expect(0).stdout; now != audit || !strings.Contains(audit, "write_file") {
		t.Errorf("the audit was\n%s\nand is\n%s", audit, now)
	}

	u.run("sessions", "rm", parent).expect(0)
	u.run("sessions", "prune").expect(0)
	u.run("run", "-c", "Does it round down?").expect(0)
	sent := u.lastRequest().Text()
	if contains(t, sent, "Fix the cart", "ignored the discount", "round down"); strings.Contains(sent, "half up") || strings.Contains(sent, "How does") {
		t.Errorf("the fork was sent:\n%s", sent)
	}
	has(t, u.sessions()[0], object{"id": fork, "title": "Fix the cart (fork)", "state": "completed"})
}

func TestContinuePassesOverSessionsOfCallsAlone(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.run("tools", "list_files").expect(0)
	u.run("run", "-c", "hello").expect(2, "no session to continue")
	u.run("run", "the real job").expect(0)
	u.run("tools", "-c", "list_files").expect(0)
	u.run("tools", "list_files").expect(0)
	u.run("run", "-c", "and more").expect(0)
	contains(t, u.lastRequest().Text(), "the real job")
}
