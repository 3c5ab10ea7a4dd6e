package termtest

import (
	"time"

	"github.com/charmbracelet/x/ansi"
)

// Key is what a terminal sends for one key.
type Key string

// The keys that are not text.
const (
	AltEnter  Key = "\x1b\r"
	Tab       Key = "\t"
	ShiftTab  Key = "\x1b[Z"
	Backspace Key = "\x7f"
	Delete    Key = "\x1b[3~"
	Up        Key = "\x1b[A"
	Down      Key = "\x1b[B"
	Right     Key = "\x1b[C"
	Left      Key = "\x1b[D"
	Home      Key = "\x1b[H"
	End       Key = "\x1b[F"
	PageUp    Key = "\x1b[5~"
	PageDown  Key = "\x1b[6~"

	// Esc is followed by a device report, which term.Run ignores. That keeps it from joining the next key
	// as Alt+key, which no pause could promise on a busy machine.
	Esc Key = "\x1b" + "\x1b[?62c"

	// Enter has one too, so that the text which a test types straight after it is not taken for a paste.
	Enter Key = "\r" + "\x1b[?62c"
)

// Ctrl is a letter pressed with the Control key.
func Ctrl(letter rune) Key { return Key(letter & 0x1f) }

// Type sends text in one burst.
func (t *Terminal) Type(text string) {
	t.t.Helper()
	t.check(t.pty.SetWriteDeadline(time.Now().Add(patience)))
	_, err := t.pty.WriteString(text)
	t.check(err)
}

// Press sends keys in order.
func (t *Terminal) Press(keys ...Key) {
	t.t.Helper()
	for _, key := range keys {
		t.Type(string(key))
	}
}

// Paste sends text, marked as a paste if the program has asked for that.
func (t *Terminal) Paste(text string) {
	t.t.Helper()
	if t.Mode(ansi.ModeBracketedPaste) {
		text = ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd
	}
	t.Type(text)
}
