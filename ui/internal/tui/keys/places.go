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
	// together are the pairs of places that take keys at the same time.
	together = [][2]string{{"chat", "input"}, {"chat", "approval"}, {"approval", "answer"}}
	// untyped are the places where no text is being typed, so a letter can be a key, and typedBeside the exceptions.
	untyped     = []string{"approval", "dashboard", "diff", "help", "rewind", "select", "stats", "themes"}
	typedBeside = []string{"dashboard.open", "dashboard.details", "dashboard.back"}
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
		slices.Contains(together, [2]string{here, there}) || slices.Contains(together, [2]string{there, here})
}

func (b *Binding) stopsTyping(key string) bool {
	switch {
	case !isCharacter(key) && key != "backspace":
		return false
	case b.Place() == everywhere, slices.Contains(typedBeside, b.Name):
		return true
	default: // an action that comes with a letter, such as a yes, is asked for while nothing is typed
		return !slices.Contains(untyped, b.Place()) && !slices.ContainsFunc(b.usual, isCharacter)
	}
}
