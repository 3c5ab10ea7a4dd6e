package approval

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

const (
	// Quiet is how long the keyboard must have rested before a key can answer.
	Quiet = 500 * time.Millisecond
	// Hold is how long an answer waits for another letter, which would make it the start of "you" or "no, wait".
	Hold = 400 * time.Millisecond
)

// Answer reads a key as yes or no. A paste, a burst of letters or a letter with Alt is neither.
func Answer(key tea.KeyMsg) (approve, isAnswer bool) {
	if key.Type != tea.KeyRunes || key.Paste || key.Alt {
		return false, false
	}
	switch string(key.Runes) {
	case "y", "Y":
		return true, true
	case "n", "N":
		return false, true
	default:
		return false, false
	}
}

// Types reports whether a key writes or corrects text.
func Types(key tea.KeyMsg) bool {
	return key.Type == tea.KeyRunes || key.Type == tea.KeySpace || key.Type == tea.KeyBackspace
}
