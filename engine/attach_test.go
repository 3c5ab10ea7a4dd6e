package engine_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

const png = "\x89PNG\r\n\x1a\n and its pixels"

func imagesIn(request fakemodel.Request) (images []string) {
	for _, message := range request.Messages {
		for _, image := range message.Images {
			images = append(images, message.Role+" "+string(image))
		}
	}
	return images
}

// on moves the rig to a server of its own kind.
func (r *rig) on(wire fakemodel.Wire, options ...fakemodel.Option) *rig {
	r.server = fakemodel.Start(r.T, wire, options...)
	r.config.Model.BaseURL = r.server.URL
	r.start()
	r.watch(r.engine.NewSession(r.workspace))
	return r
}

func TestNamedFilesAreReadOnceInEveryMode(t *testing.T) {
	for _, mode := range []string{"native", "prompt", "guided"} {
		t.Run(mode, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Model.ToolCalls = mode })
			names := []string{"a.txt", "my notes.md", "dropped here.md", "说明.txt", "b", "app/[id].tsx"}
			r.must(os.Mkdir(filepath.Join(r.workspace, "app"), 0o755))
			for i, name := range names {
				r.put(name, fmt.Sprintf("content %d\n", i))
			}
			r.run(`Compare (@a.txt), @"my notes.md" and @dropped\ here.md; 看@说明.txt和@b的内容 @a.txt @app/[id].tsx.`, journal.Completed)
			for i := range names {
				equal(r, strings.Count(r.server.Requests()[0].Text(), fmt.Sprintf("content %d", i)), 1)
			}
		})
	}
}

func TestARangeAttachesOnlyItsLines(t *testing.T) {
	for mention, want := range map[string]string{
		"@a.txt:2-3, please": "2→<b>\n3→<c>\n", "@a.txt:4:17": "4→<d>\n", `@"a b":1–1`: "1→<e>\n", `@"a b:2"`: "2→<f>\n",
		"@a.txt:3-99的内容": "3→<c>\n4→<d>\n", "@a.txt:1 @a.txt:4.": "1→<a>\n4→<d>\n", "@note:1-2": "<whole>\n", "@note:1-2:1": "1→<whole>\n",
		"@a.txt: all": "<a>\n<b>\n<c>\n<d>\n",
	} {
		t.Run(mention, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI)
			r.put("a.txt", "<a>\n<b>\n<c>\n<d>\n")
			r.put("a b", "<e>\n<f>\n")
			r.put("note", "<not this>\n")
			r.put("note:1-2", "<whole>\n")
			r.run("Explain "+mention, journal.Completed)
			equal(r, strings.Join(regexp.MustCompile(`(\d+→)?<([a-f]|whole|not this)>\n`).FindAllString(r.lastRequest().Text(), -1), ""), want)
		})
	}
}

func TestAGuidedModelGetsNoMoreThanTheRange(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Model.ToolCalls = "guided" })
	r.put("a.txt", "<a>\n<b>\n")
	r.run("Explain @a.txt:2", journal.Completed)
	r.contains(r.lastRequest().Text(), "2→<b>")
	equal(r, strings.Contains(r.lastRequest().Text(), "<a>"), false)
}

func TestABadRangeRefusesItsMessage(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("a.txt", "one\n")
	r.put("shot.png", png)
	for _, lines := range []string{"0", "20-10", "3-", "3-x", "1-2-3", "99999999999999999999"} {
		r.contains(fmt.Sprint(r.session.Send("See @a.txt:"+lines)), "@a.txt:"+lines+" names no lines", "@a.txt:10-20")
	}
	r.contains(fmt.Sprint(r.session.Send("See @shot.png:1")), "is an image")
	equal(r, len(r.server.Requests()), 0)
	r.run("See @a.txt:5-6", journal.Completed)
	r.contains(r.lastRequest().Text(), "past the end: the file has 1 line")
}

func TestAnAtSignThatNamesNoFileReadsNothing(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("b", "content")
	r.run(`Mail a@b or @bob about lib/@b, @b.txt, @ b, @"" and @. @@b @`, journal.Completed)
	equal(r, r.outcomes(), "")
}

func TestAPlainWordDoesNotNameAFileInAFolder(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Model.ToolCalls = "guided" })
	r.must(os.Mkdir(filepath.Join(r.workspace, "scripts"), 0o755))
	isRead := map[string]bool{"run": false, "test": false, "build": true, "Makefile": true, "a.txt": true}
	for name := range isRead {
		r.put("scripts/"+name, "content of "+name)
	}
	r.run("Does the test run longer than scripts/build, Makefile and a.txt say?", journal.Completed)
	for name, read := range isRead {
		equal(r, strings.Contains(r.server.Requests()[0].Text(), "content of "+name), read)
	}
}

func TestANamedSecretOrOutsideFileIsAskedAbout(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk), func(c *engine.Config) { c.Unattended = true })
	outside := filepath.Join(t.TempDir(), "shot.png")
	r.must(os.WriteFile(outside, []byte(png), 0o600))
	r.put(".env", "PASSWORD=hunter2")
	r.run("Look at @.env and @"+outside, journal.Completed)
	equal(r, r.outcomes(), "denied denied")
	equal(r, strings.Contains(r.lastRequest().Text(), "hunter2"), false)
	equal(r, len(imagesIn(r.lastRequest())), 0)
}

func TestAnImageReachesAModelThatSeesAndIsStoredOnce(t *testing.T) {
	for _, wire := range fakemodel.Wires {
		for _, mode := range []string{"native", "guided"} {
			t.Run(string(wire)+" "+mode, func(t *testing.T) {
				r := newRig(t, wire, func(c *engine.Config) { c.Model.ToolCalls = mode })
				r.on(wire, fakemodel.WithPage("/api/show", `{"capabilities": ["completion", "tools", "vision"]}`))
				image := png + strings.Repeat("x", 1<<20)
				r.put("shot.png", image)
				r.put("a.txt", "words")
				r.run("What is in @a.txt and @shot.png?", journal.Completed)
				equal(r, strings.Join(imagesIn(r.lastRequest()), "") == "user "+image, true)
				equal(r, last[journal.Reply](r).Usage.Estimate > 1000+r.tokensOf("instructions and tools"), true)

				r.beside().run("And in @shot.png?", journal.Completed)
				r.must(os.Remove(filepath.Join(r.workspace, "shot.png")))
				r.elsewhere().run("Look again", journal.Completed)
				equal(r, strings.Join(imagesIn(r.lastRequest()), "") == "user "+image, true)
				stored, err := os.ReadFile(filepath.Join(r.config.DataDir, "reins.db"))
				r.must(err)
				equal(r, bytes.Count(stored, []byte("iVBORw0KGg")), 1)
			})
		}
	}
}

func (r *rig) tokensOf(name string) int {
	for _, part := range r.session.WindowUse().Parts {
		if part.Name == name {
			return part.Tokens
		}
	}
	r.Fatalf("the window has no part %q", name)
	return 0
}

func TestAnImageThatCannotBeSentRefusesItsMessage(t *testing.T) {
	for name, c := range map[string]struct {
		wire                      fakemodel.Wire
		path, page, content, want string
	}{
		"Ollama":       {fakemodel.Ollama, "/props", "", png, "m cannot see images such as shot.png"},
		"llama-server": {fakemodel.OpenAI, "/props", `{"modalities": {"vision": false}}`, png, "cannot see images"},
		"OpenRouter":   {fakemodel.OpenAI, "/v1/models", `{"data": [{"id": "m", "architecture": {"input_modalities": ["text"]}}]}`, png, "cannot see images"},
		"too large":    {fakemodel.OpenAI, "/props", "", png + strings.Repeat("x", 5<<20), "over 5 MB"},
		"no image":     {fakemodel.OpenAI, "/props", "", "<html>", "not a PNG"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.wire).on(c.wire, fakemodel.WithPage(c.path, c.page))
			r.put("shot.png", c.content)
			r.contains(fmt.Sprint(r.session.Send("See @shot.png")), c.want)
			equal(r, len(r.server.Requests()), 0)
		})
	}
}

func TestAServersRefusalOfAnImageDoesNotSpoilTheSession(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("shot.png", png)
	r.server.Script(fakemodel.Step{Status: 400, Error: "m is not a multimodal model"})
	r.run("See @shot.png", journal.Completed)
	r.contains(last[journal.Notice](r).Text, "was not shown an image", "not a multimodal model")
	r.run("Never mind", journal.Completed)
	equal(r, len(imagesIn(r.lastRequest())), 0)
	r.contains(r.lastRequest().Text(), "You cannot see the image")
}

func TestQueuedMessagesAreTakenBackOrJoinWithTheirFiles(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("a.txt", "the first file")
	hold := make(chan struct{})
	r.server.Script(fakemodel.Step{Text: "Hm.", Hold: hold})
	r.send("Begin")
	r.until(func() bool { return r.latest.Draft.Text != "" })
	r.send("regret one")
	r.send("regret two")
	taken, err := r.session.TakeBack()
	r.must(err)
	equal(r, strings.Join(taken, ", "), "regret one, regret two")
	r.send("Use @a.txt")
	r.send("and hurry")
	close(hold)
	r.ends(journal.Completed)
	r.elsewhere().run("Thanks", journal.Completed)
	r.contains(r.lastRequest().Text(), "the first file", "and hurry")
	equal(r, strings.Contains(r.lastRequest().Text(), "regret"), false)
}

func TestEarlierMessagesAreThoseOfThisWorkspace(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	long := strings.Repeat("long ", 400)
	r.run("one", journal.Completed)
	r.run(long, journal.Completed)
	away := *r
	away.watch(r.engine.NewSession(t.TempDir()))
	away.run("elsewhere", journal.Completed)
	next := r.beside()
	next.run("its own", journal.Completed)
	earlier, err := next.session.EarlierMessages()
	r.must(err)
	equal(r, strings.Join(earlier, "|"), long+"|one")
}
