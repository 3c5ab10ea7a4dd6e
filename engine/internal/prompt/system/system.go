// Package system writes the system message: the base prompt, where the model is, and the user's and the project's instructions.
package system

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"text/template"
	"time"

	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
	"agent/reins/tools/gitrepo"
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
	Added      []string // further folders that count as the workspace
	UserFolder string   // where the user's own instructions are; may be empty
}

// Situation is what the model should know of a place, and can change while a session lasts.
func (p Place) Situation() string {
	lines := []string{"Today: " + time.Now().Format("Monday "+time.DateOnly)}
	if branch := gitrepo.Branch(p.Workspace); branch != "" {
		lines = append(lines, "Git branch: "+branch)
	}
	if p.Added != nil {
		lines = append(lines, "Also yours to work in: "+strings.Join(p.Added, ", "))
	}
	return strings.Join(lines, "\n")
}

// Text is some of what the model is told, with the instructions that it holds.
type Text struct {
	Text         string
	Situation    string
	Instructions []journal.Instruction
	Notice       string // for the user, if some instructions are left out, or do not fit
}

// Message returns the system message, for a window of that many tokens. An empty base means the built-in one.
func Message(base string, place Place, window int, mask *secret.Mask) Text {
	files, faults := instructions.Load(place.UserFolder, place.Workspace)
	files, message := prepare(files, faults, roomIn(window), mask)
	message.Situation = mask.Hide(place.Situation())
	content := struct {
		Base, Workspace, OS, Situation string
		Instructions                   []instructions.File
	}{
		Base:         strings.TrimSpace(cmp.Or(base, basePrompt)),
		Workspace:    place.Workspace,
		OS:           strings.Replace(runtime.GOOS, "darwin", "macOS", 1),
		Situation:    message.Situation,
		Instructions: files,
	}
	var text strings.Builder
	if err := template.Must(template.New("place").Parse(placePrompt)).Execute(&text, content); err != nil {
		panic(err) // the template is embedded
	}
	message.Text = strings.TrimSpace(mask.Hide(text.String()))
	return message
}

// OfFolders words the instructions of folders below the workspace. They get half the room that those in the system message do.
func OfFolders(files []instructions.File, window int, mask *secret.Mask) Text {
	files, message := prepare(files, nil, roomIn(window)/2, mask)
	for _, file := range files {
		message.Text += fmt.Sprintf("\n\nInstructions for the files in its folder, from %s:\n\n%s", file.Name, file.Text)
	}
	message.Text = strings.TrimSpace(message.Text)
	return message
}

// roomIn is how many of a window's tokens the instructions may take.
func roomIn(window int) int { return min(mostInstructions, cmp.Or(window/5, mostInstructions)) }

// prepare hides the files' secrets, fits them to a number of tokens, and lists them.
func prepare(files []instructions.File, faults []error, room int, mask *secret.Mask) (_ []instructions.File, message Text) {
	var notices []string
	for _, fault := range faults {
		notices = append(notices, fmt.Sprintf("Some instructions were left out: %v.", fault))
	}
	for i := range files {
		files[i].Text = strings.TrimSpace(mask.Hide(files[i].Text))
	}
	files = slices.DeleteFunc(files, func(file instructions.File) bool { return file.Text == "" })
	message.Instructions = fit(files, room)
	for _, file := range message.Instructions {
		if file.Cut > 0 {
			notices = append(notices, fmt.Sprintf("%s is about %d tokens; only the first %d fit the prompt. Shorten it, or put what matters first.",
				file.Name, file.Tokens+file.Cut, file.Tokens))
		}
	}
	message.Notice = strings.Join(notices, " ")
	return files, message
}

// fit cuts the files to a number of tokens in all. The short ones stay whole, and the long ones share the rest equally.
func fit(files []instructions.File, room int) []journal.Instruction {
	listed := make([]journal.Instruction, len(files))
	sizes, shortestFirst := make([]int, len(files)), make([]int, len(files))
	for i, file := range files {
		sizes[i], shortestFirst[i] = tokens.Count(file.Text), i
	}
	slices.SortStableFunc(shortestFirst, func(a, b int) int { return sizes[a] - sizes[b] })
	for done, i := range shortestFirst {
		file, share := &files[i], room/(len(files)-done)
		listed[i] = journal.Instruction{Name: file.Name, Tokens: min(sizes[i], share), Cut: max(sizes[i]-share, 0)}
		if room -= listed[i].Tokens; listed[i].Cut > 0 {
			file.Text = tokens.Head(file.Text, share) + "\n[The rest is in " + file.Name + ".]"
		}
	}
	return listed
}
