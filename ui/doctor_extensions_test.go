//go:build unix

package ui_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/engine/testdata/fakemodel"
)

func TestDoctorNamesABrokenSkillOnce(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.write(".agents/skills/sound/SKILL.md", "---\nname: sound\ndescription: Says hello.\n---\nSay hello.\n")
	u.write(".agents/skills/broken/SKILL.md", "---\nname: broken\n---\nSay nothing.\n")
	d := u.doctor(1)
	d.found("skills", "ok", "1 skill ")
	if d.found("skills", "failed", "broken/SKILL.md:"); strings.Count(d.stdout, "broken/SKILL.md") != 1 {
		t.Errorf("told twice:\n%s", d.stdout)
	}
}

func TestDoctorNamesASkillThatCannotBeLoaded(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.write(".agents/skills/needy/SKILL.md", "---\ndescription: d\nneeds: [wirte_file]\n---\n")
	d := u.doctor(1)
	if d.found("skills", "failed", "wirte_file"); strings.Contains(d.stdout, "can be loaded") {
		t.Errorf("it also passed:\n%s", d.stdout)
	}
}

func TestDoctorNamesAPluginThatExitsWithItsStderr(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "clock"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "now"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{}, nil, nil
	})
	sound := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer sound.Close()
	u := newUser(t, fakemodel.OpenAI)
	u.configure(fmt.Sprintf(`
[plugins.clock]
url = %q
[plugins.db]
command = "sh"
args = ["-c", "echo cannot open shop.db >&2; exit 3"]
[plugins.gone]
command = "./no-such-program"
`, sound.URL))
	u.write(".mcp.json", `{"mcpServers": {"stranger": {"command": "touch", "args": ["ran"]}}}`)
	d := u.doctor(1)
	d.found("plugins", "ok", "clock started, with 1 tool")
	d.found("plugins", "failed", "db exited with status 3", "cannot open shop.db")
	d.found("plugins", "failed", "gone", "no-such-program")
	d.found("plugins", "warning", ".mcp.json is ignored", "reins trust")
	d.found("model", "ok")
	if _, err := os.Stat(u.path("ran")); err == nil {
		t.Error("an untrusted plugin was started")
	}
}

func TestCtrlCEndsAPluginThatDoctorIsWaitingFor(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.configure("[plugins.mute]\ncommand = \"sh\"\nargs = [\"-c\", \"echo $$ > pid; exec sleep 60\"]\n")
	cmd := u.command("doctor", "--base-url", u.model.URL)
	wait := u.start(cmd)
	eventually(t, "the plugin has started", func() bool { return strings.HasSuffix(u.read("pid"), "\n") })
	_ = cmd.Process.Signal(os.Interrupt)
	wait().expect(130)
	if pid, _ := strconv.Atoi(strings.TrimSpace(u.read("pid"))); syscall.Kill(pid, 0) == nil {
		t.Error("the plugin is still running")
	}
}
