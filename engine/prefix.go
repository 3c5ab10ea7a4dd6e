package engine

import (
	"cmp"
	_ "embed"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"text/template"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// mostInstructions is the most of AGENTS.md that is sent, in bytes. A small window lowers it to a quarter of itself.
const mostInstructions = 32 << 10

var (
	//go:embed prompts/system.md
	basePrompt string
	//go:embed prompts/place.md
	placePrompt string
)

// settlePrefix journals the system message and the tools. A session keeps the ones that it has unless
// the model, the mode or the tools have changed, since new ones cost the server's prompt cache.
func (t *task) settlePrefix() error {
	offered := t.toolsOnOffer()
	old, fresh := t.log.session().Prefix, t.model.Prefix("", offered)
	sameTools := slices.EqualFunc(old.Tools, fresh.Tools, func(a, b journal.Tool) bool { return a.Name == b.Name })
	if sameTools && old.Model == fresh.Model && old.Mode == fresh.Mode && old.Window == fresh.Window {
		return nil
	}
	system, err := t.systemMessage(fresh.Window)
	if err != nil {
		return &ending{journal.Failed, journal.OwnFault, err.Error()}
	}
	t.log.record(t.model.Prefix(system, offered))
	return nil
}

// toolsOnOffer spares a guided model the plan unless the user names it: it is one more way to go wrong.
func (t *task) toolsOnOffer() (offered []journal.Tool) {
	noPlan := t.config.Tools == nil && t.model.Prefix("", nil).Mode == guidedMode
	for _, tool := range t.session.engine.tools.Tools() {
		if tool.Name != "plan" || !noPlan {
			offered = append(offered, journal.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
		}
	}
	return offered
}

func (t *task) systemMessage(window int) (string, error) {
	place := struct{ Base, Workspace, OS, InstructionsFile, Instructions string }{
		Base:      strings.TrimSpace(cmp.Or(t.config.SystemPrompt, basePrompt)),
		Workspace: t.log.task().Workspace,
		OS:        strings.Replace(runtime.GOOS, "darwin", "macOS", 1),
	}
	place.InstructionsFile, place.Instructions = t.instructions(place.Workspace, window)
	prompt, err := template.New("place").Parse(placePrompt)
	if err != nil {
		return "", err
	}
	var message strings.Builder
	err = prompt.Execute(&message, place)
	return strings.TrimSpace(message.String()), err
}

// instructions reads the project's own. If it cannot give all of them, it tells the user.
func (t *task) instructions(workspace string, window int) (file, text string) {
	file, text, err := tools.Instructions(workspace)
	if err != nil {
		t.log.record(journal.Notice{Text: fmt.Sprintf("The project's instructions were left out: %v", err)})
		return "", ""
	}
	limit := mostInstructions
	if window > 0 {
		limit = min(limit, window/4*bytesPerToken)
	}
	if len(text) > limit {
		t.log.record(journal.Notice{Text: fmt.Sprintf("%s is %d bytes; only the first %d fit the prompt. Shorten it, or put what matters first.", file, len(text), limit)})
		text = strings.ToValidUTF8(text[:limit], "") + "\n[The rest is in " + file + ".]"
	}
	return file, strings.TrimSpace(hideKey(text, t.config.Model))
}
