package keys

import tea "github.com/charmbracelet/bubbletea"

// The mouse's wheel, as keys that no keyboard has. They take each place's up and down, whatever keys those have.
const (
	WheelUp tea.KeyType = -1000 - iota
	WheelDown
)

// turnedBy leaves out a box of text, where up and down would swap the text for an earlier one.
func (b *Binding) turnedBy(wheel tea.KeyType) bool {
	action := ".up"
	if wheel == WheelDown {
		action = ".down"
	}
	return b.Place() != "input" && b.Name == b.Place()+action
}
