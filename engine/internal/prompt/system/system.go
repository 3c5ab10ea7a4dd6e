// Package system writes the system message: the base prompt, where the model is, and the project's instructions.
package system

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"text/template"

	"agent/reins/engine/internal/tokens"
	"agent/reins/tools/builtin"
	"agent/reins/tools/secret"

	_ "embed"
)

// mostInstructions is the most of AGENTS.md that is sent, in tokens. A small window lowers it to a fifth of itself.
const mostInstructions = 8192

var (
	//go:embed system.md
	basePrompt string
	//go:embed brief.md
	briefPrompt string
	//go:embed place.md
	placePrompt string
)

// Base is the built-in start of the message.
func Base() string { return strings.TrimSpace(basePrompt) }

// Brief replaces Base for a guided model, which learns more from examples and reads each token slowly.
func Brief() string { return strings.TrimSpace(briefPrompt) }

// Message returns the system message for a workspace. An empty base means the built-in one.
// The notice is for the user, if the project's instructions do not all fit a window of that many tokens.
func Message(base, workspace string, window int, mask *secret.Mask) (message, notice string) {
	place := struct{ Base, Workspace, OS, InstructionsFile, Instructions string }{
		Base:      strings.TrimSpace(cmp.Or(base, basePrompt)),
		Workspace: workspace,
		OS:        strings.Replace(runtime.GOOS, "darwin", "macOS", 1),
	}
	place.InstructionsFile, place.Instructions, notice = instructions(workspace, mask, window)
	var text strings.Builder
	if err := template.Must(template.New("place").Parse(placePrompt)).Execute(&text, place); err != nil {
		panic(err) // the template is embedded
	}
	return strings.TrimSpace(mask.Hide(text.String())), notice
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
