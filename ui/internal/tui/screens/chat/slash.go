package chat

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/spelling"
)

// parseCommand reads a message as a slash command. If it only seems to be meant as one, warning says what is wrong.
func parseCommand(text string, prompts []engine.Command) (command *Command, argument, warning string) {
	name := strings.TrimSpace(text)
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, argument = name[:end], strings.TrimSpace(name[end:])
	}
	if !couldBeCommand(name) {
		return nil, "", ""
	}
	switch command = commandNamed(name); {
	case command != nil && command.Name != name && hasPrompt(prompts, name): // the user's own hides another name for a command
		return nil, "", ""
	case command == nil:
		return nil, "", unknownCommand(name, prompts)
	case command.Argument == "" && argument != "":
		return nil, "", name + " takes nothing after it."
	default:
		return command, argument, ""
	}
}

func couldBeCommand(word string) bool {
	const longest = 64
	name, slashed := strings.CutPrefix(word, "/")
	return slashed && len(name) <= longest && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	})
}

func commandNamed(name string) *Command {
	for _, command := range Commands() {
		if command.Name == cmp.Or(otherNames[name], name) {
			return &command
		}
	}
	return nil
}

func hasPrompt(prompts []engine.Command, name string) bool {
	return slices.ContainsFunc(prompts, func(prompt engine.Command) bool { return "/"+prompt.Name == name })
}

// unknownCommand returns no warning for a prompt or a skill, which the engine loads, or for a path such as /tmp.
func unknownCommand(name string, prompts []engine.Command) string {
	var names []string
	for _, prompt := range prompts {
		names = append(names, "/"+prompt.Name)
	}
	if _, err := os.Lstat(name); slices.Contains(names, name) || err == nil && name != "/" {
		return ""
	}
	for _, command := range Commands() {
		names = append(names, command.Name)
	}
	if near := spelling.Nearest(name, names); near != "" {
		return fmt.Sprintf("There is no %s. Did you mean %s?", name, near)
	}
	return fmt.Sprintf("There is no %s; /help lists the commands.", name)
}

// commandSuggestions puts the one with that very name first. A command hides a prompt or a skill of its name.
func commandSuggestions(start string, prompts []engine.Command) (items []suggestion) {
	for _, c := range Commands() {
		if strings.HasPrefix(c.Name, start) {
			runs := c.Argument == "" || c.Argument[0] == '[' || c.Name == start
			items = append(items, suggestion{text: c.Name + " ", label: c.Usage(), note: c.Help, runs: runs})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(otherNames)) {
		if len(start) > 1 && strings.HasPrefix(name, start) && !hasPrompt(prompts, name) {
			items = append(items, suggestion{text: name + " ", label: name, note: commandNamed(name).Help, runs: true})
		}
	}
	for _, prompt := range prompts {
		if name := "/" + prompt.Name; strings.HasPrefix(name, start) && (commandNamed(name) == nil || otherNames[name] != "") {
			items = append(items, suggestion{text: name + " ", label: cells.Line(name + " " + prompt.Argument), note: cells.Line(prompt.Description), runs: name == start})
		}
	}
	if i := slices.IndexFunc(items, func(item suggestion) bool { return item.text == start+" " }); i > 0 {
		items = slices.Concat(items[i:i+1], items[:i], items[i+1:])
	}
	return items
}
