package repair_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"agent/reins/engine/internal/model/repair"
	"agent/reins/store/journal"
)

type mangler struct{ *rand.Rand }

func (m mangler) pick(from ...string) string { return from[m.IntN(len(from))] }

// text is made of all that could be mistaken for a slip.
func (m mangler) text() string {
	var text strings.Builder
	for range m.IntN(12) {
		text.WriteString(m.pick(`"`, `'`, `\`, `\n`, `\d`, "\n", "\t", " ", ",", ",}", "{", "]", ":", "//", "/*", "#", "```", "True", "<|end|>", "é", "🙂", "a", "2.0"))
	}
	return text.String()
}

// spell writes a string in JSON's or Python's quotes, with or without raw line breaks.
func (m mangler) spell(text string) string {
	mark := m.pick(`"`, `'`)
	return mark + strings.NewReplacer(`\`, `\\`, mark, `\`+mark, "\n", m.pick(`\n`, "\n"), "\t", m.pick(`\t`, "\t"), "é", m.pick("é", `\u00e9`)).Replace(text) + mark
}

func (m mangler) arguments(path, content string) string {
	text := "{" + m.pick(`"path"`, `path`, `'file_path'`) + ":" + m.spell(path) + "," + m.pick("", " // next\n", `"explanation":`+m.spell(m.text())+",") +
		m.pick(`"content"`, `Content`, `"text"`) + ": " + m.spell(content) + m.pick("}", ",}", "\n}")
	text = strings.Replace(m.pick("_", "_", `{"arguments":_}`, "[_]"), "_", text, 1)
	if m.IntN(4) == 0 {
		return m.spell(text)
	}
	return m.pick(text, text+text, text+"]<|call|>", "```json\n"+text+"\n```", strings.TrimSuffix(text, "}")+"}")
}

func TestStringsSurviveEveryMangling(t *testing.T) {
	m, tools := mangler{rand.New(rand.NewPCG(7, 7))}, offered()
	for range 5000 {
		want := map[string]string{"path": m.text(), "content": m.text()}
		given := m.arguments(want["path"], want["content"])
		call := repair.Call(journal.Call{Name: "write_file", Arguments: given}, tools, false)
		var got map[string]string
		if err := json.Unmarshal([]byte(call.Arguments), &got); err != nil || !maps.Equal(got, want) {
			t.Fatalf("%s\nbecame %s\n  want %q", given, call.Arguments, want)
		}
	}
}

func TestUnescapedQuotesAreReadRightlyOrNotAtAll(t *testing.T) {
	m, tools, mended := mangler{rand.New(rand.NewPCG(8, 8))}, offered(), 0
	for range 5000 {
		var pieces []string
		for range 1 + m.IntN(5) {
			pieces = append(pieces, m.pick(` "a"`, `("a b")`, `="#f"`, ` "//x"`, ` ""`, ` "a, b"`, ",", ":", "}", "]", " + ", "\n", "x"))
		}
		want := strings.Join(pieces, "")
		call := repair.Call(journal.Call{Name: "write_file", Arguments: `{"content":"` + want + `","path":"a"` + m.pick("}", "\n}")}, tools, false)
		var got map[string]string
		if call.Repairs == "" {
			continue
		}
		mended++
		if err := json.Unmarshal([]byte(call.Arguments), &got); err != nil || got["content"] != want || got["path"] != "a" {
			t.Fatalf("%q became %s", want, call.Arguments)
		}
	}
	if mended < 500 {
		t.Errorf("only %d were mended", mended)
	}
}

func FuzzCall(f *testing.F) {
	m, tools := mangler{rand.New(rand.NewPCG(9, 9))}, offered()
	for range 20 {
		f.Add("functions.write", m.arguments(m.text(), m.text()), false)
	}
	f.Add("bash", `{"cmd":["sh","-c","a "b" \d"],"timeout":"2.0"`, true)
	f.Fuzz(func(t *testing.T, name, arguments string, cutOff bool) {
		given := journal.Call{Name: name, Arguments: arguments}
		got := repair.Call(given, tools, cutOff)
		if (got == given) != (got.Repairs == "") {
			t.Errorf("%+v does not say what was done", got)
		}
		if got.Arguments != arguments && (!json.Valid([]byte(got.Arguments)) || got.Arguments[0] != '{') {
			t.Errorf("%q is not a JSON object", got.Arguments)
		}
		if again := repair.Call(got, tools, cutOff); again != got {
			t.Errorf("%+v was mended again, to %+v", got, again)
		}
		if text, ok := repair.JSON(arguments); ok && !json.Valid([]byte(text)) {
			t.Errorf("%q is not JSON", text)
		}
	})
}
