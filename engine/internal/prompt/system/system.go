// Package system writes the system message: the base prompt, where the model is, and the user's and the project's instructions.
package system

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"text/template"

	"agent/reins/engine/internal/tokens"
	"agent/reins/tools/instructions"
	"agent/reins/tools/secret"

	_ "embed"
)

// mostInstructions is how much of the instructions is sent, in tokens. A small window lowers it to a fifth of itself.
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

// Place is where a model works.
type Place struct {
	Workspace  string
	UserFolder string // where the user's own instructions are; may be empty
}

// Message returns the system message. An empty base means the built-in one.
// The notice is for the user, if some instructions are left out, or do not fit a window of that many tokens.
func Message(base string, place Place, window int, mask *secret.Mask) (message, notice string) {
	files, faults := instructions.Load(place.UserFolder, place.Workspace)
	var notices []string
	for _, fault := range faults {
		notices = append(notices, fmt.Sprintf("Some instructions were left out: %v.", fault))
	}
	for i := range files {
		files[i].Text = strings.TrimSpace(mask.Hide(files[i].Text))
	}
	notices = append(notices, fit(files, min(mostInstructions, cmp.Or(window/5, mostInstructions)))...)
	content := struct {
		Base, Workspace, OS string
		Instructions        []instructions.File
	}{
		Base:         strings.TrimSpace(cmp.Or(base, basePrompt)),
		Workspace:    place.Workspace,
		OS:           strings.Replace(runtime.GOOS, "darwin", "macOS", 1),
		Instructions: slices.DeleteFunc(files, func(file instructions.File) bool { return file.Text == "" }),
	}
	var text strings.Builder
	if err := template.Must(template.New("place").Parse(placePrompt)).Execute(&text, content); err != nil {
		panic(err) // the template is embedded
	}
	return strings.TrimSpace(mask.Hide(text.String())), strings.Join(notices, " ")
}

// fit cuts the files to a number of tokens in all. The short ones stay whole, and the long ones share the rest equally.
func fit(files []instructions.File, room int) (notices []string) {
	sizes, shortestFirst := make([]int, len(files)), make([]int, len(files))
	for i, file := range files {
		sizes[i], shortestFirst[i] = tokens.Count(file.Text), i
	}
	slices.SortStableFunc(shortestFirst, func(a, b int) int { return sizes[a] - sizes[b] })
	for done, i := range shortestFirst {
		file, share := &files[i], room/(len(files)-done)
		if room -= min(sizes[i], share); sizes[i] > share {
			notices = append(notices, fmt.Sprintf("%s is about %d tokens; only the first %d fit the prompt. Shorten it, or put what matters first.", file.Name, sizes[i], share))
			file.Text = tokens.Head(file.Text, share) + "\n[The rest is in " + file.Name + ".]"
		}
	}
	return notices
}
