package engine

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"text/template"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/tools/secret"
)

// mostInstructions is the most of AGENTS.md that is sent, in tokens. A small window lowers it to a fifth of itself.
const mostInstructions = 8192

// sparedWhenGuided is the tools that a guided model gets only if the user names them: each is one more way to go wrong.
var sparedWhenGuided = []string{"plan", "memory", "fetch"}

var (
	//go:embed prompts/system.md
	basePrompt string
	//go:embed prompts/place.md
	placePrompt string
)

// settlePrefix journals the system message and the tools. A session keeps the ones that it has unless
// the model, the mode, the window or the tools have changed, since new ones cost the server's prompt cache.
func (t *task) settlePrefix() {
	if t.awaitPlugins(t.ctx); t.ctx.Err() != nil && len(t.config.Plugins) > 0 {
		return // its tools are not all known
	}
	old, bare := t.log.session().Prefix, t.model.Prefix("", t.session.toolsFor(t.model))
	sameTools := slices.EqualFunc(old.Tools, bare.Tools, sameTool)
	if sameTools && old.Model == bare.Model && old.Mode == bare.Mode && old.Window == bare.Window {
		return
	}
	prefix, notice := t.session.newPrefix(t.model)
	if notice != "" {
		t.log.record(journal.Notice{Text: notice})
	}
	t.log.record(prefix)
}

// sameTool compares schemas as the store keeps them, which is without spaces.
func sameTool(a, b journal.Tool) bool {
	one, _ := json.Marshal(a) // a schema is valid JSON
	other, _ := json.Marshal(b)
	return bytes.Equal(one, other)
}

// newPrefix comes with a notice for the user if it does not hold all of the project's instructions.
func (s *Session) newPrefix(m *model.Model) (prefix journal.Prefix, notice string) {
	place := struct{ Base, Workspace, OS, InstructionsFile, Instructions string }{
		Base:      strings.TrimSpace(cmp.Or(s.engine.config.SystemPrompt, basePrompt)),
		Workspace: s.log.task().Workspace,
		OS:        strings.Replace(runtime.GOOS, "darwin", "macOS", 1),
	}
	place.InstructionsFile, place.Instructions, notice = instructions(place.Workspace, s.log.mask, m.Prefix("", nil).Window)
	var message strings.Builder
	if err := template.Must(template.New("place").Parse(placePrompt)).Execute(&message, place); err != nil {
		panic(err) // the template is embedded
	}
	return m.Prefix(strings.TrimSpace(s.log.mask.Hide(message.String())), s.toolsFor(m)), notice
}

// mayFetch reports whether the user has given an address. Until then, a guided model would only make one up.
func mayFetch(session journal.Session) bool {
	return session.Prefix.Mode == guidedMode && session.Prefix.Offers("fetch") ||
		slices.ContainsFunc(session.Messages, func(message string) bool {
			return strings.Contains(message, "://") || strings.Contains(message, "www.")
		})
}

func instructions(workspace string, mask *secret.Mask, window int) (file, text, notice string) {
	file, text, err := builtin.Instructions(workspace)
	if err != nil {
		return "", "", fmt.Sprintf("The project's instructions were left out: %v", err)
	}
	text = mask.Hide(text)
	limit := min(mostInstructions, cmp.Or(window/5, mostInstructions))
	if size := tokens.Count(text); size > limit {
		notice = fmt.Sprintf("%s is about %d tokens; only the first %d fit the prompt. Shorten it, or put what matters first.", file, size, limit)
		text = tokens.Head(text, limit) + "\n[The rest is in " + file + ".]"
	}
	return file, strings.TrimSpace(text), notice
}
