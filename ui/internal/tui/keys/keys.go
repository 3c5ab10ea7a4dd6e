// Package keys names what each key does, so that the hints, the help and the config cannot disagree.
//
// A package declares its bindings as variables. They are rebound, if at all, before the console starts.
package keys

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"
)

// Binding is an action and the keys that take it.
type Binding struct {
	Name    string // in the config: the place, a dot and the action, such as "chat.search"
	Meaning string // for the help
	keys    []string
	usual   []string // before any change
}

var all []*Binding

// New declares a binding. Keys are spelt as Bubble Tea spells them: "ctrl+r", "enter", "x".
func New(name, meaning string, keys ...string) *Binding {
	b := &Binding{name, meaning, keys, keys}
	all = append(all, b)
	return b
}

// All lists the bindings.
func All() []*Binding { return slices.Clone(all) }

// Keys returns the keys in force.
func (b *Binding) Keys() []string { return slices.Clone(b.keys) }

// Matches is false for a paste, and for letters that arrive together and spell a key's name.
func (b *Binding) Matches(key tea.KeyMsg) bool {
	if key.Type == WheelUp || key.Type == WheelDown {
		return b.turnedBy(key.Type)
	}
	return !key.Paste && len(key.Runes) <= 1 && slices.Contains(b.keys, key.String())
}

// Hint is the first key and a word or two, as label.Hints takes them.
func (b *Binding) Hint(words string) string {
	return Spell(b.keys[0]) + " " + words
}

// Both is one hint for two opposite actions, such as up and down.
func Both(one, other *Binding, words string) string {
	if one.keys[0] == "up" && other.keys[0] == "down" {
		return "↑↓ " + words
	}
	return Spell(one.keys[0]) + "/" + other.Hint(words)
}
