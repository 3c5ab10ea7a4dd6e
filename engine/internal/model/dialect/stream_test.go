package dialect_test

import (
	"strings"
	"testing"

	"agent/reins/engine/internal/model/dialect"
)

func showByTheByte(text string) (shown, reasoning, calling string) {
	stream := dialect.NewStream(tools)
	for end := range len(text) {
		shown, reasoning, calling = stream.Show(text[:end+1])
	}
	return shown, reasoning, calling
}

func TestOrdinaryTextIsNotHeldBack(t *testing.T) {
	for _, text := range []string{
		"Hello, wor", "a < b and x[i] or {y} ok", "a stray ` and more", "search for it", "<div>so",
		"```go\nfunc main() {\n\tx", "```json\n{\"port\": 80", `{"name": "Ada", "age": 3`, `[{"id": 1, "title": "x`,
		"For example:\n" + fenced + "\nThe na",
	} {
		if shown, _, calling := showByTheByte(text); shown != text || calling != "" {
			t.Errorf("%q: shows %q, calling %q", text, shown, calling)
		}
	}
}

func TestAStreamNamesTheToolBeingCalled(t *testing.T) {
	for _, texts := range forms {
		for _, text := range texts {
			if end := strings.Index(text, "a.go"); end > strings.Index(text, "read_file") {
				text = text[:end]
			}
			if shown, _, calling := showByTheByte("On it.\n" + text); shown != "On it.\n" || calling != "read_file" {
				t.Errorf("%q: shows %q, calling %q", text, shown, calling)
			}
		}
	}
}

func TestAStreamSortsOutReasoning(t *testing.T) {
	for _, c := range []struct{ text, shown, reasoning string }{
		{"<think>Hm, wel", "", "Hm, wel"},
		{"<think>Hm.</thi", "", "Hm."},
		{"<think>Hm.</think>\n\nYes", "Yes", "Hm."},
		{"Hm.</think>Yes", "Yes", "Hm."},
	} {
		if shown, reasoning, _ := showByTheByte(c.text); shown != c.shown || reasoning != c.reasoning {
			t.Errorf("%q: shows %q, reasoning %q", c.text, shown, reasoning)
		}
	}
}
