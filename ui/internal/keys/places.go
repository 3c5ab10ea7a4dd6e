package keys

import (
	"slices"
	"strings"
)

// quitKey stays with the actions that have it, whatever the config says.
const quitKey = "ctrl+c"

// everywhere is the place of the whole console's keys.
const everywhere = "console"

var (
	// together are the places that take keys at the same time.
	together = []string{"chat", "input"}
	// untyped are the places where no text is being typed, so a letter can be a key.
	untyped = []string{"approval", "dashboard", "diff", "select", "themes"}
)

// Place is the first part of the name.
func (b *Binding) Place() string {
	place, _, _ := strings.Cut(b.Name, ".")
	return place
}

// meets reports whether one press could be meant for either action.
func (b *Binding) meets(other *Binding) bool {
	here, there := b.Place(), other.Place()
	return here == there || here == everywhere || there == everywhere ||
		slices.Contains(together, here) && slices.Contains(together, there)
}

func (b *Binding) stopsTyping(key string) bool {
	if !isCharacter(key) && key != "backspace" || slices.Contains(untyped, b.Place()) {
		return false
	}
	// An action that comes with a letter, such as a yes, is asked for while nothing is typed.
	return b.Place() == everywhere || slices.Contains(together, b.Place()) || !slices.ContainsFunc(b.usual, isCharacter)
}
