package plain_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"agent/reins/ui/internal/plain"
)

func TestJSONKeepsEveryCharacterAndPrintsNoControl(t *testing.T) {
	var every strings.Builder
	for r := range unicode.MaxRune + 1 {
		every.WriteRune(r)
	}
	var line bytes.Buffer
	if err := plain.JSON(&line)(plain.Event{Text: every.String()}); err != nil {
		t.Fatal(err)
	}
	var back plain.Event
	if err := json.Unmarshal(line.Bytes(), &back); err != nil || back.Text != every.String() {
		t.Errorf("the text did not come back whole: %v", err)
	}
	unsafe := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) }
	if at := bytes.IndexFunc(line.Bytes(), unsafe); at != line.Len()-1 {
		t.Errorf("the first control character is at %d, not at the line's end", at)
	}
}
