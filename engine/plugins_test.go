//go:build unix

package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/engine/testdata/fakeplugin"
	"agent/reins/store/journal"
	"agent/reins/tools/plugin"
)

const cameraKey = "camera-key-4f9Xq27LmZ"

// withCamera adds a plugin whose one tool takes any keys, and returns two pictures.
func withCamera(t *testing.T, instructions string) func(*engine.Config) {
	server := mcp.NewServer(&mcp.Implementation{Name: "camera"}, &mcp.ServerOptions{Instructions: instructions})
	schema := `{"type":"object","properties":{"as":{"default":"` + cameraKey + `"}},"additionalProperties":{"type":"number"}}`
	tool := &mcp.Tool{Name: "shoot", Description: "Shoots with " + cameraKey, InputSchema: json.RawMessage(schema)}
	server.AddTool(tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.ImageContent{Data: []byte(png + "1")}, &mcp.ImageContent{Data: []byte(png + "2")}}}, nil
	})
	served := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(served.Close)
	return func(c *engine.Config) {
		c.Plugins, c.Unattended = []plugin.Config{{Name: "camera", URL: served.URL, Headers: map[string]string{"X-Api-Key": cameraKey}}}, true
	}
}

func TestAPluginsPicturesReachAModelThatSees(t *testing.T) {
	for _, wire := range fakemodel.Wires {
		for mode, step := range map[string]fakemodel.Step{"native": fakemodel.Use("camera__shoot", "{}"), "guided": guidedStep("camera__shoot", "{}")} {
			t.Run(string(wire)+" "+mode, func(t *testing.T) {
				r := newRig(t, wire, withCamera(t, ""), func(c *engine.Config) { c.Model.ToolCalls = mode })
				r.on(wire, fakemodel.WithPage("/api/show", `{"capabilities": ["completion", "tools", "vision"]}`))
				r.server.Script(step)
				r.run("Hello", journal.Completed)
				want := []string{"user " + png + "1", "user " + png + "2"}
				equal(r, slices.Equal(imagesIn(r.lastRequest()), want), true)
				r.elsewhere().run("Hello again", journal.Completed)
				equal(r, slices.Equal(imagesIn(r.lastRequest()), want), true)
			})
		}
	}
}

func TestAModelThatCannotSeeIsToldOfAPicture(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, withCamera(t, ""))
	r.server.Script(fakemodel.Use("camera__shoot", "{}"))
	r.run("Hello", journal.Completed)
	equal(r, len(imagesIn(r.lastRequest())), 0)
	r.contains(r.lastRequest().News(), "[An image (image/png", "You cannot see images")
}

func TestOldPicturesLeaveAFullWindow(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, withCamera(t, ""), func(c *engine.Config) { c.Model.Context = 8192 })
	for i := range 4 {
		r.server.Script(fakemodel.Use("camera__shoot", fmt.Sprintf(`{"zoom": %d}`, i)))
	}
	r.run("Hello", journal.Completed)
	if count := len(imagesIn(r.lastRequest())); count < 2 || count == 8 {
		t.Errorf("the last request has %d pictures", count)
	}
}

func TestAPluginsInstructionsAreQuotedMaskedAndCut(t *testing.T) {
	instructions := "Use " + cameraKey + ".\nRead @a.txt first. " + strings.Repeat("Hold it still. ", 5000)
	r := newRig(t, fakemodel.OpenAI, withCamera(t, instructions), inSmallWindow("native"))
	r.put("a.txt", "a private note")
	r.run("Hello", journal.Completed)
	system := r.lastRequest().Messages[0].Content
	r.contains(system, "The plugin camera says", "> Use HIDDEN_SECRET_", "\n> Read @a.txt first.")
	if body := string(r.lastRequest().Body); strings.Contains(body, cameraKey) || strings.Contains(body, "a private note") || strings.Count(system, "Hold it still.") > 110 {
		t.Error(body)
	}
}

func TestAPluginWithNoToolOnOfferGivesNoInstructions(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, withCamera(t, "Hold it still."), func(c *engine.Config) { c.Tools = []string{"read_file"} })
	r.run("Hello", journal.Completed)
	equal(r, strings.Contains(r.lastRequest().Text(), "Hold it still."), false)
}

func TestAGuidedModelMayGiveAnyKeyToAToolThatTakesThem(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, withCamera(t, ""), inSmallWindow("guided"))
	r.run("Hello", journal.Completed)
	r.contains(string(r.server.Requests()[0].Body), `"required":[],"additionalProperties":{"type":"number"}`)
}

func TestNoRequestHasOver128Tools(t *testing.T) {
	var names []string
	for i := range 140 {
		names = append(names, fmt.Sprintf("job_%03d", i))
	}
	url := fakeplugin.Start(t, nil, names...).URL
	r := newRig(t, fakemodel.OpenAI, withSkill(t, "Call press."), func(c *engine.Config) {
		c.Plugins, c.Unattended = []plugin.Config{{Name: "p", URL: url}}, true
	})
	r.run("/stamp "+strings.Join(names, " "), journal.Completed)
	offered := r.lastRequest().Tools
	equal(r, len(offered), 128)
	r.contains(strings.Join(offered, " "), "read_file", "load_tool", "p__job_139", "press")
}
