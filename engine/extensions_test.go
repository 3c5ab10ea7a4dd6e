//go:build unix

package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/engine/testdata/fakeplugin"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/plugin"
	"agent/reins/tools/skill"
)

// withSkill gives the user a skill outside the workspace, with a reference and a script.
func withSkill(t *testing.T, instructions string) func(*engine.Config) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"SKILL.md":                "---\nname: stamp\ndescription: Stamp things.\nversion: 2\n---\n" + instructions,
		"ink.md":                  "Use green ink.",
		"tools/press.schema.json": "{\n\"description\": \"Press <it>.\",\n\"type\": \"object\"\n}",
		"tools/press.sh":          "echo stamped > a.txt",
	} {
		path := filepath.Join(folder, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	s, faults := skill.Read(folder)
	if faults != nil {
		t.Fatal(faults)
	}
	return func(c *engine.Config) { c.Skills = []skill.Skill{s} }
}

func inSmallWindow(mode string) func(*engine.Config) {
	return func(c *engine.Config) { c.Model.ToolCalls, c.Model.Context = mode, 4096 }
}

func TestAGuidedModelReadsASkillsFilesAndIsHeldToItsScript(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, withSkill(t, "See ink.md, then call press for $ARGUMENTS."), inSmallWindow("guided"))
	r.put("a.txt", "plain\n")
	r.server.Script(guidedStep("answer", `{"text": "It is stamped."}`), guidedStep("read_file", `{"path": "ink.md"}`),
		guidedStep("press", `{"file": "a.txt"}`), guidedStep("answer", `{"text": "I updated a.txt."}`))
	r.run("/stamp the letter", journal.Completed)

	r.contains(string(r.server.Requests()[0].Body), `"enum":["a.txt","ink.md"]`, `"const":"press"`, `"enum":["stamp"]`, "call press for the letter.")
	r.contains(r.lastRequest().Text(), "call press now.", "Use green ink.")
	equal(r, len(r.server.Requests()), 4)
	loaded, ran := last[journal.Loaded](r), last[journal.Intent](r)
	equal(r, all[journal.Intent](r)[1].Effect, "read")
	equal(r, ran.Source+" "+ran.Version+" "+ran.Hash, "skill stamp 2 "+loaded.Hash)
	equal(r, len(loaded.Hash), 64)
	equal(r, last[journal.Changed](r).Changes[0].Path, "a.txt")
}

func TestASkillOutlastsCompactionAndAResume(t *testing.T) {
	const rule = "Always stamp in the top left corner."
	r := newRig(t, fakemodel.Ollama, withSkill(t, strings.Repeat("Take care. ", 150)+rule+strings.Repeat(" Take care.", 50)), inSmallWindow("native"))
	r.server.Script(use("skill", map[string]string{"name": "stamp"}), fakemodel.Say("Which file?"))
	r.run("Hello", journal.Completed)

	r = r.elsewhere()
	n := 0
	r.server.Each(func(request fakemodel.Request) fakemodel.Step {
		if request.IsSummary {
			return fakemodel.Say("Some numbers were listed.")
		}
		if n++; n > 12 {
			return fakemodel.Say("That is all.")
		}
		return shell(fmt.Sprintf("seq %d000 %[1]d300", n))
	})
	r.run("The letter", journal.Completed)
	equal(r, slices.ContainsFunc(all[journal.Compacted](r), func(c journal.Compacted) bool { return c.Dropped != nil }), true)
	equal(r, strings.Count(r.lastRequest().Text(), rule), 1)
	equal(r, slices.Contains(r.lastRequest().Tools, "press"), true)
	equal(r, len(all[journal.Prefix](r)), 2)
}

func TestALongSkillIsCutToFit(t *testing.T) {
	var steps strings.Builder
	for line := 6; line < 2000; line++ {
		fmt.Fprintf(&steps, "This is line %d.\n", line)
	}
	r := newRig(t, fakemodel.Ollama, withSkill(t, steps.String()), inSmallWindow("native"))
	r.run("/stamp", journal.Completed)
	var offset int
	_, rest, _ := strings.Cut(r.lastRequest().Text(), "with offset ")
	_, err := fmt.Sscan(rest, &offset)
	r.must(err)
	r.contains(r.lastRequest().Text(), fmt.Sprintf("This is line %d.\n[For the rest", offset))
	r.contains(last[journal.Notice](r).Text, "only the first")
}

func TestAScriptLoweredToAReadRunsUnaskedAndCannotWrite(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, withSkill(t, "Call press."), approving(engine.ApproveRead), func(c *engine.Config) {
		c.Effects, c.Unattended = map[string]tools.Effect{"*": tools.Write, "pre*": tools.Read}, true
	})
	r.server.Script(fakemodel.Use("press", "{}"))
	r.run("/stamp", journal.Completed)
	ran := last[journal.Intent](r)
	if equal(r, ran.Tool, "press"); ran.Sandboxed {
		equal(r, r.file("a.txt"), "")
	}
}

func TestRulesAndTheEnabledListHoldForPlugins(t *testing.T) {
	notes := fakeplugin.Start(t, nil, "add", "drop", "look", "move", "wipe")
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk), func(c *engine.Config) {
		c.Plugins, c.Unattended = []plugin.Config{{Name: "notes", URL: notes.URL}}, true
		c.Tools, c.Effects = []string{"notes__a*", "notes__*o*"}, map[string]tools.Effect{"notes__look": tools.Read}
		c.Allow, c.Deny = []string{"tool notes__add", "tool notes__drop"}, []string{"tool *__drop"}
	})
	for _, name := range []string{"add", "drop", "look", "move", "wipe"} {
		r.server.Script(use("notes__"+name, map[string]string{"text": "a"}))
	}
	r.run("Hello", journal.Completed)
	equal(r, r.outcomes(), "ok denied ok denied invalid")
	equal(r, notes.Calls.Load(), 2)
	equal(r, strings.Join(r.lastRequest().Tools, " "), "notes__add notes__drop notes__look notes__move")

	r = r.elsewhere()
	r.run("Hello again", journal.Completed)
	equal(r, len(all[journal.Prefix](r)), 1)
}

func TestManyToolsAreOfferedByName(t *testing.T) {
	for _, count := range []int{14, 300} {
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			var names []string
			for i := range count {
				names = append(names, fmt.Sprintf("job_%03d", i))
			}
			url := fakeplugin.Start(t, nil, names...).URL
			r := newRig(t, fakemodel.Ollama, inSmallWindow("guided"), func(c *engine.Config) {
				c.Plugins, c.Unattended = []plugin.Config{{Name: "p", URL: url}}, true
			})
			r.server.Script(guidedStep("load_tool", `{"name": "013"}`), guidedStep("load_tool", `{"name": "p__job_013"}`),
				guidedStep("p__job_013", `{"text": "a"}`), guidedStep("answer", `{"text": "I created the file in the tracker."}`))
			r.run("Run the job, and then job_002", journal.Completed)

			first := r.server.Requests()[0]
			r.contains(string(first.Body), `"const":"p__job_002"`, "- p__job_000")
			equal(r, strings.Contains(string(first.Body), `"const":"p__job_013"`), false)
			if size := len(first.Text()) / 4; size > 4096/2 {
				t.Errorf("the first request is about %d tokens", size)
			}
			r.contains(string(r.lastRequest().Body), `"const":"p__job_013"`, `The nearest are:\n- p__job_013`, "job_013 got")
			equal(r, len(r.server.Requests()), 4)
		})
	}
}
