package dialect_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"agent/reins/engine/internal/model/dialect"
)

// A writer spells a call of write_file. Its pattern takes the path and the content.
type writer struct {
	before, pattern, after string
	quote                  func(string) string
}

func asJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(quoted))
}

func asIs(text string) string { return text }

const (
	arguments = `{"path":%s,"content":%s}`
	enveloped = `{"name":"write_file","arguments":` + arguments + `}`
)

var writers = map[string]writer{
	"hermes":    {"", "<tool_call>\n" + enveloped + "\n</tool_call>\n", "", asJSON},
	"granite":   {"", "<|tool_call|>[" + enveloped + "]", "", asJSON},
	"lm studio": {"", "[TOOL_REQUEST]" + enveloped + "[END_TOOL_REQUEST]", "", asJSON},
	"bare":      {"", enveloped + "\n", "", asJSON},
	"fenced":    {"```tool_call\n", enveloped + "\n", "```", asJSON},
	"mistral":   {"", "[TOOL_CALLS]write_file[ARGS]" + arguments, "", asJSON},
	"deepseek":  {"<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>write_file<｜tool▁sep｜>" + arguments + "<｜tool▁call▁end｜>", "<｜tool▁calls▁end｜>", asJSON},
	"harmony":   {"", "<|start|>assistant<|channel|>commentary to=functions.write_file<|message|>" + arguments + "<|call|>", "", asJSON},
	"kimi": {"<|tool_calls_section_begin|>",
		"<|tool_call_begin|>functions.write_file:0<|tool_call_argument_begin|>" + arguments + "<|tool_call_end|>", "<|tool_calls_section_end|>", asJSON},
	"llama":    {"", "<|python_tag|>write_file.call(path=%s, content=%s)", "", strconv.Quote},
	"pythonic": {"<|tool_call_start|>[", "write_file(path=%s, content=%s), ", "]<|tool_call_end|>", strconv.Quote},
	"gemma":    {"", `<|tool_call>call:write_file{path:<|"|>%s<|"|>,content:<|"|>%s<|"|>}<tool_call|>`, "", asIs},
	"qwen": {"",
		"<tool_call>\n<function=write_file>\n<parameter=path>\n%s\n</parameter>\n<parameter=content>\n%s\n</parameter>\n</function>\n</tool_call>\n", "", asIs},
	"glm": {"",
		"<tool_call>write_file\n<arg_key>content</arg_key>\n<arg_value>\n%[2]s\n</arg_value>\n<arg_key>path</arg_key><arg_value>%[1]s</arg_value></tool_call>", "", asIs},
	"dsml": {"<｜DSML｜function_calls>\n", `<｜DSML｜invoke name="write_file"><｜DSML｜parameter name="path" string="true">%s</｜DSML｜parameter>` +
		`<｜DSML｜parameter name="content" string="true">%s</｜DSML｜parameter></｜DSML｜invoke>`, "</｜DSML｜function_calls>", asIs},
}

// awkward is what a file about tool calls might hold.
func awkward() []string {
	pieces := []string{
		"\n", "\r\n", "\t", `"`, "'", `\`, "}", "]", "é✓", "`", "\n```\n", "<think>", "</think>", "<|im_end|>", "<tool_call>", "</tool_call>",
		"</parameter>", "</parameter>\n</function>\n</tool_call>", "<parameter=x>", "</arg_value>", "</｜DSML｜parameter>", `<|"|>`, "<tool_call|>",
	}
	for _, name := range slices.Sorted(maps.Keys(forms)) {
		pieces = append(pieces, forms[name][0])
	}
	return pieces
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	pieces := awkward()
	for name, w := range writers {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for range 100 {
				text, want := "I'll write it.\n"+w.before, []string{}
				for i := range 1 + random.IntN(3) {
					path, content := strconv.Itoa(i), ""
					for range random.IntN(5) {
						content += pieces[random.IntN(len(pieces))] + " and "
					}
					content += []string{"", "\n"}[random.IntN(2)]
					text += fmt.Sprintf(w.pattern, w.quote(path), w.quote(content))
					want = append(want, fmt.Sprintf(arguments, asJSON(path), asJSON(content)))
				}
				text += w.after
				got := read(text)
				if got.Text != "I'll write it." || got.Reasoning != "" || len(got.Calls) != len(want) {
					t.Fatalf("%q: got %+v", text, got)
				}
				for i, call := range got.Calls {
					if call.Name != "write_file" || !sameJSON(call.Arguments, want[i]) {
						t.Fatalf("%q\n got %+v\nwant %s", text, call, want[i])
					}
				}
				if fault := flashed(text, got.Text, 1+random.IntN(40)); fault != "" {
					t.Fatal(fault)
				}
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	for _, piece := range awkward() {
		f.Add(piece, uint8(0))
	}
	for _, texts := range forms {
		for _, text := range texts {
			f.Add("<think>Hm.</think>On it.\n"+text, uint8(2))
		}
	}
	f.Fuzz(func(t *testing.T, text string, piece uint8) {
		got := read(text)
		if got.Garbled != "" && got.Calls != nil {
			t.Errorf("both garbled and called: %+v", got)
		}
		for _, call := range got.Calls {
			if call.Name == "" || call.Arguments == "" {
				t.Errorf("half a call: %+v", call)
			}
		}
		if got.Calls == nil && got.Garbled == "" && !strings.ContainsAny(text, "<[") && got.Text != text {
			t.Errorf("prose became %q", got.Text)
		}
		if cut := dialect.Read(text, tools, nil, true); cut.Calls != nil {
			t.Errorf("ran though cut off: %+v", cut)
		}
		if quoted := read(text, text); quoted.Calls != nil {
			t.Errorf("ran though quoted: %+v", quoted)
		}
		// A late closing tag can rightly overturn what was shown.
		overturned := got.Reasoning != "" && !strings.HasPrefix(text, "<think>Hm.</think>") ||
			strings.Count(text, "</parameter>")+strings.Count(text, "</arg_value>")+strings.Count(text, "</｜DSML｜parameter>") > 1
		if fault := flashed(text, got.Text, int(piece)+1); fault != "" && !overturned {
			t.Error(fault)
		}
	})
}

// BenchmarkHostile shows linear time: each text's speed should be the same at both sizes.
func BenchmarkHostile(b *testing.B) {
	for _, unit := range []string{
		"word ", " ", "<", "[", "{", "`", "` <", "``<`\n", "<|a", "\n", "<think>", "<think>\n```\n</think>", "<tool_call>", `{"arguments":`, `{"name":"x","args":{}}x`,
		"```\n" + envelope[:20] + "\n```\nx\n", "e.g. " + xml + " x", "<function=x><parameter=a>", tagged, tagged + "x", "read_file(path=[",
	} {
		for _, size := range []int{1 << 20, 8 << 20} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%.16q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					read(text, text)
					stream := dialect.NewStream(tools)
					for end := 0; end < len(text); end += 64 {
						stream.Show(text[:end])
					}
				}
			})
		}
	}
}
