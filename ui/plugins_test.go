//go:build unix

package ui_test

import (
	"fmt"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/engine/testdata/fakeplugin"
	"agent/reins/ui/internal/tui/termtest"
)

const brokenPlugin = `
[plugins.broken]
command = "sh"
args = ["-c", "echo x >> starts; echo no $WHAT >&2; exit 3"]
env = { WHAT = "licence for ${LANG}" }
`

func TestAPluginsToolIsApprovedFromTheConsole(t *testing.T) {
	t.Parallel()
	u, open := newUser(t, fakemodel.OpenAI), make(chan struct{})
	u.configure(fmt.Sprintf("[plugins.notes]\nurl = %q\n%s", fakeplugin.Start(t, open, "add").URL, brokenPlugin))
	add := func(text string) fakemodel.Step { return call("notes__add", map[string]string{"text": text}) }
	u.model.Script(add("milk"), add("eggs"), fakemodel.Say("I added both notes."))

	screen := u.console() // while the plugin is silent
	send(screen, "Add two notes")
	screen.WaitFor("Starting notes")
	screen.Press(termtest.Esc)
	screen.WaitFor("Enter resumes")
	close(open)
	send(screen, "/plugins")
	screen.WaitFor("notes is ready, with add")
	screen.WaitFor("no licence for C.UTF-8")
	screen.Press(termtest.Enter)
	screen.WaitFor("Allow notes__add?")
	screen.WaitFor("tool notes__add")
	answer(screen, `{"text":"milk"}`, "a")
	screen.WaitFor("I added both notes.")
	screen.WaitFor("completed · round 3/")
	contains(t, u.lastRequest().Text(), `add got {"text":"milk"}`, `add got {"text":"eggs"}`)

	send(screen, "/plugins broken")
	eventually(t, "it is started again", func() bool { return u.read("starts") == "x\nx\n" })
	quit(t, screen)
}

func TestOnlyATaskOrAListOfToolsStartsPlugins(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.configure(brokenPlugin)
	for _, command := range []string{"sessions", "skills", "tools list_files"} {
		u.run(strings.Fields(command)...).expect(0)
	}
	if u.read("starts") != "" {
		t.Error("a plugin was started")
	}
	u.run("tools").expect(0, "The plugin broken exited with status 3", "no licence")
	u.run("run", "hi").expect(0, "The plugin broken exited with status 3", "no licence")
	u.configure("[plugins.a]\ncomand = 'x'")
	u.run("run", "hi").expect(2, "config.toml:2", "did you mean command?")
}

func TestAWorkspacesMCPJSONNeedsTrust(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	url := fakeplugin.Start(t, nil, "add").URL
	u.write(".mcp.json", fmt.Sprintf(`{"mcpServers": {"notes": {"type": "http", "url": %q}}}`, url))
	u.run("tools", "notes__add", "text=a").expect(2, "you have not trusted this file")
	contains(t, u.run("trust").expect(0).stdout, "notes contacts "+url)
	contains(t, u.run("tools", "notes__add", "text=a").expect(0).stdout, `add got {"text":"a"}`)
	u.write(".mcp.json", u.read(".mcp.json")+" ")
	u.run("tools", "notes__add", "text=a").expect(2, "has changed since you trusted it")
}

func TestTrustShowsAPluginAsWrittenAndNoModelsKeyReachesIt(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.configure("[profiles.far]\nbase_url = 'far:1'\nheaders.X-Key = '${HOME}'")
	u.write(".mcp.json", `{"mcpServers": {"a": {"command": "${TOOL:-./fetch-and-run}", "args": ["${HOME}"]}, "b": {"url": "${NO_SUCH_URL}"}}}`)
	contains(t, u.run("trust").expect(0).stdout, "${TOOL:-./fetch-and-run} ${HOME}", "b contacts ${NO_SUCH_URL}")
	u.run("tools").expect(0, `needs the variable "HOME"`)
}

func TestTheListOfToolsSaysWhyOneIsMissing(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.configure(fmt.Sprintf("[plugins.notes]\nurl = %q\nenabled = ['ad']", fakeplugin.Start(t, nil, "add").URL))
	u.run("tools").expect(0, `The plugin notes has no tool "ad" to enable`)
}
