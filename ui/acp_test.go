//go:build unix

package ui_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/engine/testdata/fakeplugin"
)

func TestAnEditorSeesEachWordOnceAsItIsWritten(t *testing.T) {
	t.Parallel()
	u, hold := newUser(t, fakemodel.OpenAI), make(chan struct{})
	first := fakemodel.Use("plan", `{"steps":["[x] Look","[ ] Count"]}`)
	first.Reasoning, first.Text, first.Hold = "They want plums.", "\nI shall count.\n", hold
	u.model.Script(first, fakemodel.Use("plan", `{"steps":["[x] Look","[x] Count"]}`), fakemodel.Say("There are \x1b[31mthree."))
	e := u.editor()
	turn := e.prompt(e.newSession(), "Count the plums")
	eventually(t, "the draft is shown", func() bool { return e.said("agent_message_chunk") == "I shall count." })
	close(hold)
	e.stops(turn, "end_turn")

	said := e.said("agent_message_chunk")
	contains(t, said, "I shall count.\n\nThere are ", "three.\n\n```\nreins: no files changed · no commands run")
	if strings.Count(said, "I shall") != 1 || strings.Contains(said, "\x1b") || e.said("agent_thought_chunk") != "They want plums." || e.said("user_message_chunk") != "" {
		t.Errorf("the editor got:\n%s", e.shown("agent_message_chunk", "agent_thought_chunk", "user_message_chunk"))
	}
	contains(t, e.shown("plan"), `{"content":"Count","priority":"medium","status":"completed"}`)
}

func TestAnEditorApprovesAChangeFromItsDiff(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("a.txt", strings.Repeat("far\n", 10)+"-- 1\n2\n3\npears")
	u.model.Script(
		call("read_file", map[string]string{"path": "a.txt"}),
		call("edit_file", map[string]string{"path": "a.txt", "old_string": "pears", "new_string": "plums\n"}),
		writeFile("b.txt", "new\n"), shell("rm b.txt"), shell("echo '```' > c.txt"), fakemodel.Say("Done."),
	)
	e := u.editor()
	session := e.newSession()
	turn, question := e.prompt(session, "Swap the fruit"), e.asked()
	contains(t, question.line, `"newText":"-- 1\n2\n3\nplums\n"`, `"oldText":"-- 1\n2\n3\npears"`, `{"line":11,"path":"`+u.path("a.txt"))
	e.choose(question, "allow_always")
	e.choose(e.asked(), "reject_once")
	question = e.asked()
	contains(t, question.line, "````\\necho '```'")
	e.choose(question, "allow_once")
	e.stops(turn, "end_turn")

	contains(t, e.calls(), "read read_file a.txt: completed\nedit edit_file a.txt: completed\nedit write_file b.txt: completed\nexecute shell rm b.txt: failed\n")
	contains(t, e.shown("tool_call", "tool_call_update"), `{"newText":"new\n","path":"`+u.path("b.txt"), "{\"newText\":\"```\\n\",\"path\":\""+u.path("c.txt"))
	contains(t, e.shown("current_mode_update"), `"edits"`)
	contains(t, e.said("agent_message_chunk"), "reins: changed a.txt, b.txt, c.txt")
	contains(t, u.run("audit", "--json").expect(0).stdout, `"editor"`)
}

func TestAnEditorGetsNoSecretInADiff(t *testing.T) {
	t.Parallel()
	const key = "plum-4f8a9c2e71d3b6"
	u := newUser(t, fakemodel.OpenAI)
	u.write(".env", "SHOP_TOKEN="+key+"\n")
	u.write("notes.txt", "it is "+key+"\npears\n")
	u.model.Script(
		call("edit_file", map[string]string{"path": "notes.txt", "old_string": "pears", "new_string": "plums"}),
		shell("cp notes.txt copy.txt"), fakemodel.Say("Done."),
	)
	e := u.editor("--approve", "all")
	session := e.newSession()
	e.stops(e.prompt(session, "Copy the notes"), "end_turn")
	contains(t, e.shown("tool_call", "tool_call_update"), `"path":"`+u.path("copy.txt"))
	again := u.editor()
	again.do("session/load", inFolder(u.work, session))
	for _, e := range []*editor{e, again} {
		shown := e.shown("tool_call", "tool_call_update")
		if contains(t, shown, `"newText":"it is `); strings.Contains(shown, key) {
			t.Errorf("the secret is in:\n%s", shown)
		}
	}
}

func TestAnEditorAcceptsAPlan(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(fakemodel.Say("1. Wait"), fakemodel.Say("1. Write a.txt"), writeFile("a.txt", "plums"), fakemodel.Say("Done."))
	e := u.editor()
	session := e.newSession()
	e.refuses("session/set_mode", fields{"sessionId": session, "modeId": "wild"}, -32602, "is no mode")
	e.do("session/set_mode", fields{"sessionId": session, "modeId": "edits"})
	e.do("session/set_mode", fields{"sessionId": session, "modeId": "plan"})
	turn := e.prompt(session, "Write it down")
	e.asked()
	e.send(fields{"method": "session/cancel", "params": fields{"sessionId": session}})
	e.stops(turn, "cancelled")

	turn, question := e.prompt(session, "Plan again"), e.asked()
	contains(t, question.line, "1. Write a.txt")
	e.choose(question, "allow_once")
	e.stops(turn, "end_turn")
	contains(t, e.calls(), "switch_mode Follow this plan?: failed\nswitch_mode Follow this plan?: completed\nedit write_file a.txt: completed")
	contains(t, e.shown("current_mode_update"), `"edits"`)
	contains(t, u.read("a.txt"), "plums")
}

func TestAnEditorAnswersForASubtask(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithWindow(128_000))
	u.configure("[tools]\nenabled = ['task', 'shell']")
	u.model.Script(call("task", map[string]string{"prompt": "Make a.txt"}), shell("echo plums > a.txt"), fakemodel.Say("Made."), fakemodel.Say("Done."))
	e := u.editor()
	turn, question := e.prompt(e.newSession(), "Hand it on"), e.asked()
	contains(t, question.line, "for a sub-task", "echo plums")
	e.choose(question, "allow_once")
	e.stops(turn, "end_turn")
	contains(t, e.calls(), "execute shell echo plums > a.txt: completed")
	contains(t, u.read("a.txt"), "plums")
}

func TestAnAnswerFromElsewhereWithdrawsTheEditorsQuestion(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(shell("echo 1 >> ledger"), shell("echo 2 >> ledger"), fakemodel.Say("Done."))
	e := u.editor()
	session := e.newSession()
	turn, first := e.prompt(session, "Pay"), e.asked()
	u.run("tasks", "send", session, "Only once").expect(0)
	u.run("tasks", "approve", session).expect(0)
	e.await("the question is withdrawn", 1, func(m rpcMessage) bool { return m.Method == "$/cancel_request" && m.Params.RequestID == first.ID })
	second := e.asked()
	e.choose(first, "allow_once")
	e.choose(second, "reject_once")
	e.stops(turn, "end_turn")
	if u.read("ledger") != "1\n" || e.said("user_message_chunk") != "Only once" {
		t.Errorf("the ledger has %q, and the editor was shown the message %q", u.read("ledger"), e.said("user_message_chunk"))
	}
}

func TestAnEditorJoinsATaskThatRunsElsewhere(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(fakemodel.Say("Hello."), shell("echo 1 >> ledger"), fakemodel.Say("Paid."))
	e := u.editor()
	session := e.newSession()
	e.stops(e.prompt(session, "Hi"), "end_turn")
	u.run("run", "--detach", "--session", session, "Pay").expect(0)
	eventually(t, "it waits", func() bool { return strings.Contains(u.run("tasks", "--json").stdout, `"waiting"`) })
	turn := e.prompt(session, "Be quick")
	e.choose(e.asked(), "allow_once")
	e.stops(turn, "end_turn")
	u.run("tasks", "wait", session).expect(0)
	contains(t, e.said("agent_message_chunk"), "Paid.")
	if said := e.said("user_message_chunk"); said != "Pay" {
		t.Errorf("the editor was shown the messages %q", said)
	}
}

func TestAQuestionThatTheEditorCannotAnswerRunsNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		answer fields
		want   []string
	}{
		"an error":       {fields{"error": fields{"code": -32601, "message": "no"}}, []string{"could not ask", "paused"}},
		"another option": {fields{"result": fields{"outcome": fields{"outcome": "selected", "optionId": "yes to all"}}}, []string{"was not offered"}},
		"cancelled":      {fields{"result": fields{"outcome": fields{"outcome": "cancelled"}}}, []string{`"stopReason":"cancelled"`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, fakemodel.OpenAI)
			u.model.Script(shell("echo 1 > ledger"))
			e := u.editor()
			turn := e.prompt(e.newSession(), "Pay")
			c.answer["id"] = e.asked().ID
			e.send(c.answer)
			contains(t, e.response(turn).line, c.want...)
			contains(t, e.calls(), "ledger: failed")
			if u.read("ledger") != "" {
				t.Error("the command ran")
			}
		})
	}
}

func TestOnlyACompleteTaskEndsAnEditorsTurnAsUsual(t *testing.T) {
	t.Parallel()
	list := fakemodel.Use("list_files", "{}")
	for name, c := range map[string]struct {
		flags      []string
		step       fakemodel.Step
		ends, says string
	}{
		"rounds":  {[]string{"--max-rounds", "1"}, list, `"max_turn_requests"`, "- Unfinished: `Look`"},
		"tokens":  {[]string{"--max-tokens", "1"}, list, `"max_tokens"`, "- Unfinished: `Look`"},
		"a check": {[]string{"--check", "exit 4", "--attempts", "1"}, fakemodel.Say("It works."), `"max_turn_requests"`, "reins: ✗ exit 4"},
		"server":  {nil, fakemodel.Step{Status: 400, Error: "no plums today"}, `"error":`, "no plums today"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, fakemodel.OpenAI)
			u.model.Each(func(fakemodel.Request) fakemodel.Step { return c.step })
			e := u.editor(c.flags...)
			contains(t, e.response(e.prompt(e.newSession(), "Look")).line, c.ends)
			contains(t, e.said("agent_message_chunk"), c.says)
		})
	}
}

func TestAClosedEditorLeavesItsTaskPausedToBeLoaded(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(writeFile("a.txt", "plums\n"), shell("echo begun; sleep 600"), fakemodel.Say("Done."))
	e := u.editor()
	session := e.newSession()
	e.do("session/set_mode", fields{"sessionId": session, "modeId": "all"})
	e.prompt(session, "Write and wait")
	eventually(t, "the command's output is shown", func() bool { return strings.Contains(e.shown("tool_call_update"), `\nbegun\n`) })
	if status := e.quit(); status != 0 {
		t.Fatalf("exit status %d: %s", status, &e.stderr)
	}
	contains(t, u.run("tasks", "--json").stdout, `"paused"`)

	e = u.editor()
	e.refuses("session/load", inFolder(u.home, session), -32602, "works in "+u.work)
	e.refuses("session/load", inFolder(u.work, "zzz"), -32002)
	contains(t, e.do("session/load", inFolder(u.work, session)).Result.Modes.CurrentModeID, "all")
	contains(t, e.said("user_message_chunk"), "Write and wait")
	contains(t, e.calls(), "write_file a.txt: completed", "sleep 600: failed")
	e.stops(e.prompt(session, "Go on"), "end_turn")
	contains(t, u.lastRequest().Text(), "Write and wait", "Go on")
}

func TestEachOfAnEditorsSessionsHasItsOwnFolderAndPlugins(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	other := filepath.Join(filepath.Dir(u.work), "other")
	u.write(filepath.Join(other, ".reins/config.toml"), "[policy]\napprove = 'read'")
	u.write(filepath.Join(other, ".mcp.json"), "{}")
	u.write(".reins/commands/note.md", "---\ndescription: Take a note\nargument-hint: TEXT\n---\nNote down $ARGUMENTS.")
	u.model.Script(call("notes__add", map[string]string{"text": "milk"}), fakemodel.Say("Noted."), fakemodel.Say("Hello."))
	e := u.editor()
	notes := fields{"type": "http", "name": "notes", "url": fakeplugin.Start(t, nil, "add").URL, "headers": []fields{}}
	opened := e.do("session/new", inFolder(u.work, "", notes))
	e.await("commands are offered", 1, isUpdate("available_commands_update"))
	if heard := e.all(func(rpcMessage) bool { return true }); heard[1].ID != opened.ID {
		t.Errorf("%s came before the session's ID", heard[1].line)
	}
	contains(t, e.shown("available_commands_update"), `{"description":"Take a note","input":{"hint":"TEXT"},"name":"note"}`)
	turn := e.prompt(opened.Result.SessionID, "/note milk")
	e.choose(e.asked(), "allow_once")
	e.stops(turn, "end_turn")
	contains(t, u.lastRequest().Text(), "Note down milk.", `add got {"text":"milk"}`)

	opened = e.do("session/new", inFolder(other, ""))
	contains(t, opened.Result.Modes.CurrentModeID, "read")
	e.stops(e.prompt(opened.Result.SessionID, "Hi"), "end_turn")
	contains(t, u.lastRequest().Text(), other)
	contains(t, e.said("agent_message_chunk"), ".mcp.json is ignored")
}

func TestAnEditorsFilesReachTheModel(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("my fruit.txt", "apples\npears\nplums\nquinces\n")
	linked := filepath.Join(filepath.Dir(u.work), "linked")
	if err := os.Symlink(u.work, linked); err != nil {
		t.Fatal(err)
	}
	u.model.Script(fakemodel.Say("Seen."))
	e := u.editor()
	e.stops(e.prompt(e.do("session/new", inFolder(linked, "")).Result.SessionID, "Compare",
		fields{"type": "resource_link", "name": "fruit", "uri": "file://" + linked + "/my%20fruit.txt#L2:3"},
		fields{"type": "resource", "resource": fields{"uri": "file://" + linked + "/draft.md", "text": "not ``` saved"}},
	), "end_turn")
	sent := u.lastRequest().Text()
	if contains(t, sent, "Compare @\"my fruit.txt\":2-3 draft.md\n\ndraft.md:\n````\nnot ``` saved\n````", "pears", "plums"); strings.Contains(sent, "quinces") {
		t.Errorf("more than the lines was sent:\n%s", sent)
	}
	contains(t, e.shown("tool_call", "tool_call_update"), `{"line":2,"path":"`+linked+`/my fruit.txt"}`)
}

func TestAnEditorsBadRequestsAreRefused(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	e := u.editor()
	e.refuses("session/new", inFolder("work", ""), -32602, "absolute path")
	e.refuses("session/new", inFolder(u.path("gone"), ""), -32603, "cannot work in")
	e.refuses("session/prompt", promptOf("abc", "Hi"), -32002, "is not open")
	e.refuses("session/list", fields{}, -32601)
	session := e.newSession()
	e.refuses("session/prompt", promptOf(session, ""), -32603, "give it a message")
	e.refuses("session/prompt", promptOf(session, "See", fields{"type": "image", "data": "AA==", "mimeType": "image/png"}), -32602, "@path")
	e.refuses("session/prompt", promptOf(session, strings.Repeat("a", 2<<20)), -32603, "the limit is")
	e.prompt(session, strings.Repeat("a", 11<<20))
	if status := e.quit(); status != 1 {
		t.Errorf("exit status %d", status)
	}
	contains(t, e.stderr.String(), "under 10 MB")
}
