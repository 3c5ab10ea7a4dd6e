package keys

import (
	"fmt"
	"slices"
	"strings"

	"agent/reins/ui/internal/spelling"
)

// Change gives an action other keys.
type Change struct {
	Action string
	Keys   []string
	Where  string // the file and line, for errors
}

// Rebind puts the changes in force. They are judged together, so two actions can swap keys.
func Rebind(changes []Change) error {
	for _, change := range changes {
		if err := change.apply(); err != nil {
			return fmt.Errorf("%s: %w", change.Where, err)
		}
	}
	for _, change := range slices.Backward(changes) {
		if err := named(change.Action).check(); err != nil {
			return fmt.Errorf("%s: %w", change.Where, err)
		}
	}
	return nil
}

func named(action string) *Binding {
	if i := slices.IndexFunc(all, func(b *Binding) bool { return b.Name == action }); i >= 0 {
		return all[i]
	}
	return nil
}

func (c Change) apply() error {
	b := named(c.Action)
	if b == nil {
		return unknown(c.Action)
	}
	var keys []string
	for _, written := range c.Keys {
		key, err := parse(written)
		if err != nil {
			return err
		}
		keys = append(keys, key)
	}
	if slices.Contains(b.defaults, quitKey) && !slices.Contains(keys, quitKey) {
		keys = append(keys, quitKey)
	}
	b.inForce.SetKeys(keys...)
	return nil
}

func unknown(action string) error {
	var names []string
	for _, b := range all {
		names = append(names, b.Name)
	}
	near := spelling.Nearest(action, names)
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, "."+action) }); i >= 0 {
		near = names[i]
	}
	if near != "" {
		return fmt.Errorf("no action %.60q; did you mean %q? `reins keys` lists them", action, near)
	}
	return fmt.Errorf("no action %.60q; `reins keys` lists them", action)
}

// check finds a new key that clashes. Default keys always pass: some actions share one on purpose.
func (b *Binding) check() error {
	for _, key := range b.Keys() {
		if slices.Contains(b.defaults, key) {
			continue
		}
		if key == quitKey {
			return fmt.Errorf("%s is kept for quitting; give %s another key", quitKey, b.Name)
		}
		if b.stopsTyping(key) {
			return fmt.Errorf("%s cannot have %q, which is needed for typing there; choose a key with ctrl or alt, such as \"alt+%s\"", b.Name, Spell(key), Spell(key))
		}
		for _, other := range all {
			if other != b && slices.Contains(other.Keys(), key) && b.sharesKeysWith(other) {
				return fmt.Errorf("%s and %s would both have %q; choose another key, or give %[2]s a new one too", b.Name, other.Name, Spell(key))
			}
		}
	}
	return nil
}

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

// sharesKeysWith reports whether one press could be meant for either action.
func (b *Binding) sharesKeysWith(other *Binding) bool {
	here, there := b.Place(), other.Place()
	return here == there || here == everywhere || there == everywhere ||
		slices.Contains(together, [2]string{here, there}) || slices.Contains(together, [2]string{there, here})
}

// stopsTyping reports whether giving the action this key would keep the user from typing it.
func (b *Binding) stopsTyping(key string) bool {
	switch {
	case !isCharacter(key) && key != "backspace":
		return false
	case b.Place() == everywhere, slices.Contains(typedBeside, b.Name):
		return true
	default: // an action that comes with a letter, such as a yes, is asked for while nothing is typed
		return !slices.Contains(untyped, b.Place()) && !slices.ContainsFunc(b.defaults, isCharacter)
	}
}
