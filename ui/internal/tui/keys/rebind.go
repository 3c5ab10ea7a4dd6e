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
	b.keys = nil
	for _, written := range c.Keys {
		key, err := parse(written)
		if err != nil {
			return err
		}
		b.keys = append(b.keys, key)
	}
	if slices.Contains(b.usual, quitKey) && !slices.Contains(b.keys, quitKey) {
		b.keys = append(b.keys, quitKey)
	}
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

// check passes the usual keys, some of which actions share on purpose, at different times.
func (b *Binding) check() error {
	for _, key := range b.keys {
		if slices.Contains(b.usual, key) {
			continue
		}
		if key == quitKey {
			return fmt.Errorf("%s is kept for quitting; give %s another key", quitKey, b.Name)
		}
		if b.stopsTyping(key) {
			return fmt.Errorf("%s cannot have %q, which is needed for typing there; choose a key with ctrl or alt, such as \"alt+%s\"", b.Name, Spell(key), Spell(key))
		}
		for _, other := range all {
			if other != b && slices.Contains(other.keys, key) && b.meets(other) {
				return fmt.Errorf("%s and %s would both have %q; choose another key, or give %[2]s a new one too", b.Name, other.Name, Spell(key))
			}
		}
	}
	return nil
}
