package keys

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/spelling"
)

// Spell is a key's name as people read and write it.
func Spell(key string) string {
	return strings.ReplaceAll(key, " ", "space")
}

// parse returns Bubble Tea's name for a key as a person wrote it.
func parse(written string) (string, error) {
	key, alt := written, ""
	if len(key) > len("alt+") && strings.EqualFold(key[:len("alt+")], "alt+") {
		key, alt = key[len("alt+"):], "alt+"
	}
	if isCharacter(key) {
		return alt + key, nil
	}
	key = strings.ToLower(key)
	if meant, ok := map[string]string{
		"space": " ", "escape": "esc", "return": "enter", "pageup": "pgup", "pagedown": "pgdown", "ctrl+space": "ctrl+@",
	}[key]; ok {
		return alt + meant, nil
	}
	if same, ok := map[string]string{
		"ctrl+i": "tab", "ctrl+m": "enter", "ctrl+[": "esc", "ctrl+enter": "enter", "shift+enter": "enter", "ctrl+tab": "tab",
	}[key]; ok {
		return "", fmt.Errorf("terminals send %q as %s; choose another key", written, same)
	}
	return nearest(written, alt, key)
}

func nearest(written, alt, key string) (string, error) {
	switch near := spelling.Nearest(strings.Replace(key, "control", "ctrl", 1), names()); {
	case near == key && near != "":
		return alt + key, nil
	case near != "":
		return "", fmt.Errorf("no key %.60q; did you mean %q?", written, alt+near)
	default:
		return "", fmt.Errorf(`no key %.60q; keys are like "x", "ctrl+f", "alt+x", "shift+tab", "enter", "space", "pgup" and "f2"`, written)
	}
}

// names lists the keys that are not characters. Bubble Tea numbers them from a little below 0 to that of Backspace.
func names() (known []string) {
	for kind := -tea.KeyBackspace; kind <= tea.KeyBackspace; kind++ {
		if name := kind.String(); name != "" && kind != tea.KeyRunes && kind != tea.KeySpace {
			known = append(known, name)
		}
	}
	return known
}

func isCharacter(key string) bool {
	r, size := utf8.DecodeRuneInString(key)
	return size > 0 && size == len(key) && unicode.IsPrint(r)
}
