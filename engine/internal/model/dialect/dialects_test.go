package dialect_test

import (
	"strings"
	"testing"
)

// forms are ways to write readA, by the name that Repairs gives.
var forms = map[string][]string{
	"hermes": {
		tagged,
		"<tool_call>" + envelope,
		"<tool_call>[" + envelope + "]</tool_call>",
		"<tool_call>" + envelope + "<tool_call>",
		"<tool_call>\n" + fenced + "\n</tool_call>",
		fence + "xml\n" + tagged + "\n" + fence,
		`<tool_call>{"name":"read_file","path":"a.go"}</tool_call><|im_end|>`,
	},
	"granite":   {"<|tool_call|>[" + envelope + "]"},
	"lm studio": {"[TOOL_REQUEST]" + envelope + "[END_TOOL_REQUEST]"},
	"qwen": {
		"<tool_call>\n" + xml + "\n</tool_call>",
		xml + "\n</tool_call>",
		strings.ReplaceAll(xml, "\n", "\r\n"),
		"<function=read_file><parameter=path>a.go</parameter>",
		"<function=read_file>\n<parameter=path>\na.go\n</function>\n</tool_call>",
		`<function=read_file>{"path":"a.go"}</function>`,
	},
	"glm": {
		"<tool_call>read_file\n<arg_key>path</arg_key>\n<arg_value>a.go</arg_value>\n</tool_call>",
		"read_file\n<arg_key>path</arg_key><arg_value>a.go</arg_value></tool_call>",
	},
	"llama": {`<|python_tag|>read_file.call(path="a.go")<|eom_id|>`, "<|python_tag|>" + envelope},
	"mistral": {
		`[TOOL_CALLS]read_file[ARGS]{"path":"a.go"}</s>`,
		`[TOOL_CALLS]read_file[CALL_ID]a1b2c3d4e[ARGS]{"path":"a.go"}`,
		"[TOOL_CALLS] [" + envelope + "]",
		`read_file[ARGS]{"path":"a.go"}`,
		`read_file{"path":"a.go"}`,
	},
	"deepseek": {
		`<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read_file<｜tool▁sep｜>{"path":"a.go"}<｜tool▁call▁end｜><｜tool▁calls▁end｜><｜end▁of▁sentence｜>`,
		"<｜tool▁call▁begin｜>function<｜tool▁sep｜>read_file\n```json\n{\"path\":\"a.go\"}\n```<｜tool▁call▁end｜>",
	},
	"dsml": {`<｜DSML｜invoke name="read_file"><｜DSML｜parameter name="path" string="true">a.go</｜DSML｜parameter></｜DSML｜invoke>`},
	"harmony": {
		`<|channel|>commentary to=functions.read_file<|message|>{"path":"a.go"}`,
		`<|start|>assistant<|channel|>commentary to=functions.read_file <|constrain|>json<|message|>{"path":"a.go"}<|call|>`,
		`<|start|>assistant to=functions.read_file<|channel|>commentary json<|message|>{"path":"a.go"}<|call|>`,
	},
	"gemma": {`<|tool_call>call:read_file{path:<|"|>a.go<|"|>}<tool_call|>`, `call:read_file{path:"a.go"}`},
	"kimi": {
		`<|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>{"path":"a.go"}<|tool_call_end|>`,
		`functions.read_file:0<|tool_call_argument_begin|>{"path":"a.go"}`,
	},
	"pythonic": {
		`[read_file(path="a.go")]`,
		`<|tool_call_start|>[read_file(path='a.go',)]<|tool_call_end|>`,
		`read_file(path = """a.go""")`,
		"```tool_code\nread_file(path=r'a.go')\n```",
	},
	"invoke": {
		"<function_calls>\n<invoke name=\"read_file\">\n<parameter name=\"path\">a.go</parameter>\n</invoke>\n</function_calls>",
	},
	"flat JSON": {`{"name":"read_file","path":"a.go"}`},
	"bare JSON": {
		"<tools>\n" + envelope + "\n</tools>",
		"<function_call>" + envelope + "</function_call>",
		envelope,
		envelope + "\n</tool_call>",
		"[" + envelope + "]",
		`{"name":"read_file","parameters":{"path":"a.go"}}`,
		`{"args":{"path":"a.go"},"name":"read_file"}`,
		`{"tool":"read_file","args":{"path":"a.go"}}`,
		`{"tool":"read_file","path":"a.go"}`,
		`{"id":"1","type":"function","function":{"name":"read_file","arguments":"{\"path\":\"a.go\"}"}}`,
		`{"tool_calls":[{"function":` + envelope + `}]}`,
		fenced,
		fence + "\n" + envelope,
		"~~~\n" + envelope + "\n~~~\n",
		fence + "json " + envelope + fence,
		"`" + envelope + "`",
	},
}

func TestEveryFormIsRead(t *testing.T) {
	for name, texts := range forms {
		for _, text := range texts {
			expect(t, text, "", readA)
			// After prose, a record or ordinary code may as well be an example.
			led := "I'll read it now.\n\n" + text
			if name == "flat JSON" || strings.ContainsAny(text[:1], "`~") && !strings.HasPrefix(text, fence+"tool") {
				if got := read(led); got.Calls != nil || !strings.Contains(got.Garbled, "send only the call") {
					t.Errorf("%q: got %+v", led, got)
				}
			} else {
				expect(t, led, "I'll read it now.", readA)
			}
			expect(t, "<think>Hm.</think>"+text, "", readA)
			if calls := read(text).Calls; len(calls) == 1 && calls[0].Repairs != "read from text ("+name+")" {
				t.Errorf("%q: repairs %q, want %s", text, calls[0].Repairs, name)
			}
		}
	}
}

func TestSeveralCalls(t *testing.T) {
	for _, text := range []string{
		tagged + "\n<tool_call>" + second + "</tool_call>",
		"<tool_call>" + envelope + "\n" + second + "</tool_call>",
		"<tool_call>" + xml + "<function=list_files></function></tool_call>",
		tagged + "<tool_call>list_files</tool_call>",
		envelope + "; " + second,
		"[" + envelope + ", " + second + "]",
		envelope + "\n" + `{"tool":"list_files"}`,
		fenced + "\n\n```json\n" + second + "\n```",
		`[read_file(path="a.go"), list_files()]`,
	} {
		expect(t, text, "", both)
	}
}

func TestBareValuesTakeTheirTypeFromTheSchema(t *testing.T) {
	expect(t, "<function=write_file><parameter=path>12</parameter><parameter=content>\n\n true\n\n</parameter>"+
		"<parameter=append>\nTrue\n</parameter><parameter=tags>['a']</parameter><parameter=mode>x</parameter><parameter=more>3</parameter></function>",
		"", `write_file{"path":"12","content":"\n true\n","append":true,"tags":["a"],"mode":"x","more":"3"}`)
}

func TestAForgottenClosingTagEndsAtTheNextArgument(t *testing.T) {
	expect(t, "<function=read_file>\n<parameter=path>\na.go\n<parameter=limit>\n5\n</parameter>\n</function>",
		"", `read_file{"path":"a.go","limit":5}`)
}

func TestPythonValues(t *testing.T) {
	expect(t, `[write_file(content='\d\xe9\'"', tags=(None, -1e+3, {'a': [False]}), path=r"\n")]`,
		"", `write_file{"content":"\\dé'\"","tags":[null,-1e+3,{"a":[false]}],"path":"\\n"}`)
}

func TestAlmostJSONIsMendedAndSaysSo(t *testing.T) {
	calls := read("<tool_call>{'name': 'write_file', \"arguments\": {\"content\": \"a\n}\",}}</tool_call>").Calls
	if len(calls) != 1 || !sameJSON(calls[0].Arguments, `{"content":"a\n}"}`) || !strings.Contains(calls[0].Repairs, "mended") {
		t.Errorf("got %+v", calls)
	}
}
