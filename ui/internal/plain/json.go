package plain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
)

// JSON prints each event as one line.
func JSON(out io.Writer) Printer {
	return func(e Event) error { return WriteJSON(out, e) }
}

// WriteJSON writes one line of JSON that keeps every character and is still safe on a terminal.
// encoding/json alone leaves DEL, the C1 controls and the characters that reorder text as they are.
func WriteJSON(out io.Writer, value any) error {
	var encoded, line bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	_, err := line.WriteTo(out)
	return err
}
