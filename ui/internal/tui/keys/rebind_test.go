package keys

import (
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

// rebind starts from a small console. Each line is an action and its keys.
func rebind(lines ...string) error {
	all = nil
	New("console.quit", "", "ctrl+c")
	New("console.help", "", "?")
	New("chat.search", "", "ctrl+f")
	New("chat.pause", "", "esc")
	New("chat.dismiss", "", "esc")
	New("input.editor", "", "ctrl+g")
	New("memory.add", "", "ctrl+a")
	New("memory.yes", "", "y")
	New("diff.top", "", "home")
	var changes []Change
	for i, line := range lines {
		words := strings.Fields(line)
		changes = append(changes, Change{words[0], words[1:], "config:" + string(rune('1'+i))})
	}
	return Rebind(changes)
}

func TestAFaultSaysWhereAndWhatToDo(t *testing.T) {
	for changes, want := range map[string]string{
		"chat.serach f2":                   `config:1: no action "chat.serach"; did you mean "chat.search"?`,
		"search f2":                        `did you mean "chat.search"?`,
		"weather f2":                       "no action \"weather\"; `reins keys` lists them",
		"diff.top g; chat.search ctl+f":    `config:2: no key "ctl+f"; did you mean "ctrl+f"?`,
		"chat.search control-b":            `did you mean "ctrl+b"?`,
		"chat.search cmd+shift+p":          `keys are like`,
		"chat.search runes":                `no key "runes"`,
		"chat.search ctrl+i":               `terminals send "ctrl+i" as tab`,
		"chat.search esc":                  `chat.search and chat.pause would both have "esc"`,
		"chat.search ctrl+g":               `chat.search and input.editor would both have`,
		"console.help ctrl+a":              `console.help and memory.add would both have`,
		"chat.pause f2; chat.search F2":    `config:2: chat.search and chat.pause would both have "f2"`,
		"chat.search f2 s":                 `chat.search cannot have "s", which is needed for typing`,
		"chat.search space":                `cannot have "space"`,
		"console.help h":                   `cannot have "h"`,
		"memory.add 加":                     `cannot have "加"`,
		"memory.add backspace":             `cannot have "backspace"`,
		"diff.top ctrl+c":                  `ctrl+c is kept for quitting`,
		"console.quit f4; diff.top ctrl+c": `ctrl+c is kept for quitting`,
	} {
		if err := rebind(strings.Split(changes, ";")...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", changes, err, want)
		}
	}
}

func TestWhatCanBeRebound(t *testing.T) {
	for changes, want := range map[string][]string{
		"chat.search Ctrl+B Alt+S PageUp":         {"ctrl+b", "alt+S", "pgup"},
		"chat.search ctrl+g; input.editor ctrl+f": {"ctrl+g"},
		"chat.search ctrl+a":                      {"ctrl+a"},
		"chat.pause esc f2":                       {"esc", "f2"},
		"diff.top space G":                        {" ", "G"},
		"memory.yes j":                            {"j"},
		"console.quit f4":                         {"f4", "ctrl+c"},
	} {
		err := rebind(strings.Split(changes, ";")...)
		if got := named(strings.Fields(changes)[0]).Keys(); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", changes, got, err)
		}
	}
}

func TestTheNewKeyMatchesAndIsHinted(t *testing.T) {
	if err := rebind("diff.top space"); err != nil {
		t.Fatal(err)
	}
	top := named("diff.top")
	if !top.Matches(tea.KeyMsg{Type: tea.KeySpace, Runes: []rune(" ")}) || top.Matches(tea.KeyMsg{Type: tea.KeyHome}) || top.Hint("top") != "space top" {
		t.Errorf("it has %q, and is hinted as %q", top.Keys(), top.Hint("top"))
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range append(names(), "alt+", "ALT+space", "\xff") {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, written string) {
		if key, err := parse(written); err == nil {
			if again, err := parse(Spell(key)); again != key {
				t.Errorf("%q is %q, which reads back as %q, %v", written, key, again, err)
			}
		} else if slices.Contains(names(), written) {
			t.Error(err)
		}
	})
}
