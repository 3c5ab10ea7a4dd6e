package plain

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// JSON prints each event as one line.
func JSON(out io.Writer) Printer {
	return func(e Event) error { return WriteJSON(out, e) }
}

// WriteJSON writes one line of JSON that keeps every character and is still safe on a terminal.
func WriteJSON(out io.Writer, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(out, escapeControls(encoded.String()))
	return err
}

// escapeControls takes JSON, which may hold DEL, the C1 controls and the characters that reorder text as they are.
func escapeControls(text string) string {
	var line strings.Builder
	for _, r := range text {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	return line.String()
}
