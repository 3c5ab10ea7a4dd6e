// Package keys names what each key does, so that the hints, the help and the config cannot disagree.
//
// A package declares its bindings as variables, with New. The user's config changes them through Rebind,
// before the console starts.
package keys

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// Binding is an action and the keys that take it.
type Binding struct {
	Name    string // in the config: the place, a dot and the action, such as "chat.search"
	Meaning string // for the help

	inForce  key.Binding
	defaults []string
}

var all []*Binding

// New declares a binding. Keys are spelt as Bubble Tea spells them: "ctrl+r", "enter", "x".
func New(name, meaning string, keys ...string) *Binding {
	b := &Binding{name, meaning, key.NewBinding(key.WithKeys(keys...)), keys}
	all = append(all, b)
	return b
}

// All lists the bindings.
func All() []*Binding { return slices.Clone(all) }

// Place is the first part of the name: the screen or widget that takes the keys.
func (b *Binding) Place() string {
	place, _, _ := strings.Cut(b.Name, ".")
	return place
}

// Keys returns the keys in force.
func (b *Binding) Keys() []string { return slices.Clone(b.inForce.Keys()) }

// Spelt lists the keys in force as people write them.
func (b *Binding) Spelt() string {
	names := b.Keys()
	for i := range names {
		names[i] = Spell(names[i])
	}
	return strings.Join(names, ", ")
}

// The mouse's wheel, as keys that no keyboard has.
const (
	WheelUp tea.KeyType = -1000 - iota
	WheelDown
)

// Matches is false for a paste, and for letters that arrive together and spell a key's name. The wheel matches each
// place's up and down, except in a box of text, where those would swap the text for an earlier one.
func (b *Binding) Matches(msg tea.KeyMsg) bool {
	switch msg.Type {
	case WheelUp:
		return b.Name == b.Place()+".up" && b.Place() != "input"
	case WheelDown:
		return b.Name == b.Place()+".down" && b.Place() != "input"
	default:
		return !msg.Paste && len(msg.Runes) <= 1 && key.Matches(msg, b.inForce)
	}
}

// IsText reports whether a key or a paste writes characters.
func IsText(msg tea.KeyMsg) bool {
	return !msg.Alt && (msg.Type == tea.KeyRunes || msg.Type == tea.KeySpace)
}

// Hint is the first key and a word or two, as label.Hints takes them.
func (b *Binding) Hint(words string) string {
	return Spell(b.inForce.Keys()[0]) + " " + words
}

// PairHint is one hint for two opposite actions, such as up and down.
func PairHint(one, other *Binding, words string) string {
	first := one.inForce.Keys()[0]
	if first == "up" && other.inForce.Keys()[0] == "down" {
		return "↑↓ " + words
	}
	return Spell(first) + "/" + other.Hint(words)
}

// Moves are the keys with which one place scrolls or selects. All but Up and Down may be nil.
type Moves struct{ Up, Down, PageUp, PageDown, Top, End *Binding }

// Distance returns how many rows down a key moves, given the rows in a page and in all.
func (m Moves) Distance(msg tea.KeyMsg, page, total int) (rows int, isMove bool) {
	distances := [...]int{-1, 1, -page, page, -total, total}
	for i, b := range [...]*Binding{m.Up, m.Down, m.PageUp, m.PageDown, m.Top, m.End} {
		if b != nil && b.Matches(msg) {
			return distances[i], true
		}
	}
	return 0, false
}

// Hint is the hint for Up and Down.
func (m Moves) Hint(words string) string { return PairHint(m.Up, m.Down, words) }
