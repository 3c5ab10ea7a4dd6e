package ui_test

import (
	"encoding/json"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
)

func TestToolsListsThoseThatAreEnabled(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	contains(t, u.run("tools").expect(0).stdout, "fetch url= [body=] [method=]\n    Make an HTTP request")
	u.configure("[tools]\nenabled = [\"search\"]\n")
	var listed []struct {
		Name   string
		Schema struct{ Required []string }
	}
	if err := json.Unmarshal([]byte(u.run("tools", "--json").expect(0).stdout), &listed); err != nil || len(listed) != 1 || listed[0].Schema.Required[0] != "pattern" {
		t.Errorf("%+v, %v", listed, err)
	}
	u.run("tools", "shell", "command=true").expect(2, `no tool "shell" is enabled`)
}

func TestToolsRunsOneThroughTheGateWithNoModel(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.configure("[policy]\ndeny = [\"touch *\"]\n")
	u.write("sub/a.txt", "1\n\x1b[2J2\n3\n")
	read := u.run("tools", "-C", "sub", "read_file", "path=a.txt", "offset=2", "limit=1").expect(0).stdout
	if !strings.Contains(read, "2\n[Lines 2-2 of 3") || strings.Contains(read, "\x1b") {
		t.Errorf("it printed %q", read)
	}
	u.run("tools", "write_file", "path=b.txt", "content=12").expect(0)
	contains(t, u.run("tools", "--json", "edit_file", `{"path": "b.txt", "old_string": "2", "new_string": "3"}`).expect(0).stdout, `"ok"`, "Changed b.txt")
	u.run("tools", "shell", "command=touch c.txt").expect(1, "touch *")
	u.run("tools", "read_file", "path=c.txt").expect(1, "does not exist")
	u.run("tools", "read_file", "path=b.txt", "limit=few").expect(2, "must be integer")
	u.run("tools", "read_file", "b.txt").expect(2, "NAME=VALUE", "path= [encoding=]")
	if u.read("b.txt") != "13" || len(u.model.Requests()) > 0 {
		t.Errorf("b.txt holds %q after %d requests", u.read("b.txt"), len(u.model.Requests()))
	}
}
