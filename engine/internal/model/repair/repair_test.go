package repair_test

import (
	"encoding/json"
	"strings"
	"testing"

	"agent/reins/engine/internal/model/repair"
	"agent/reins/store/journal"
	"agent/reins/tools/builtin"
)

func offered() []journal.Tool {
	all := []journal.Tool{{Name: "paint", Schema: json.RawMessage(
		`{"properties":{"colours":{"type":["null","array"]},"shade":{"type":"number"},"path":{"type":"string"}},"required":["colours"]}`)}}
	for _, tool := range builtin.Tools() {
		all = append(all, journal.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
	}
	return all
}

func TestSlipsWithOneMeaningAreMended(t *testing.T) {
	const ls = `{"command":"ls"}`
	for _, c := range []struct{ tool, given, want, note string }{
		{"shell", `{"command":"ls",}`, ls, "trailing comma"},
		{"shell", `{command: 'ls'}`, ls, "unquoted keys; single quotes"},
		{"shell", `{'command': 'echo "it\'s"'}`, `{"command":"echo \"it's\""}`, "single quotes"},
		{"shell", "{\"command\":\"a \\\n\tb\"}", `{"command":"a \\\u000a\u0009b"}`, "unescaped backslashes; raw line breaks or tabs"},
		{"shell", `{"command":"cd src\ngrep '\d+\.go'"}`, `{"command":"cd src\ngrep '\\d+\\.go'"}`, "unescaped backslashes"},
		{"shell", `{"command":"echo "hi" > a"}`, `{"command":"echo \"hi\" > a"}`, "unescaped quotes"},
		{"shell", "{ // \"list\"\n\"command\": /* it */ \"ls\" # don't wait\n}", ls, "comments"},
		{"shell", "```json\n" + ls + "\n```", ls, "code fence; junk after the JSON"},
		{"shell", ls + "}]<|call|></tool_call>", ls, "junk after the JSON"},
		{"shell", ls + "\n" + ls, ls, "sent twice"},
		{"shell", `{"command":"ls"`, ls, "missing final brace"},
		{"shell", `"{\"command\":\"ls\"}"`, ls, "encoded twice"},
		{"shell", `[{"name":"shell","arguments":` + ls + `}]`, ls, `wrapped in a list; wrapped in "arguments"`},
		{"shell", `{"parameters":"{\"command\":\"ls\"}"}`, ls, `wrapped in "parameters"; encoded twice`},
		{"shell", `{"cmd":["/bin/bash","-lc","ls"]}`, ls, `"cmd" read as command; command read as string`},
		{"shell", `{"description":"List","command":"ls","cwd":"src"}`, `{"command":"ls","cwd":"src"}`, `"description" dropped`},
		{"read_file", `{"limit":"5","filePath":1.10,"offset":2.0}`, `{"limit":5,"path":"1.10","offset":2}`,
			`"filePath" read as path; limit read as integer; path read as string; offset read as integer`},
		{"edit_file", `{"oldString":"a","new_text":"b","replace_all":"True"}`, `{"old_string":"a","new_string":"b","replace_all":true}`,
			`"oldString" read as old_string; "new_text" read as new_string; replace_all read as boolean`},
		{"write_file", `{"append":False,"path":None}`, `{"append":false,"path":null}`, "Python's False; Python's None"},
		{"plan", `{"steps":["[x] a","b"]}`, `{"steps":"[x] a\nb"}`, "steps read as string"},
		{"paint", `{"Colours":"['red']","shade":"0.5"}`, `{"colours":["red"],"shade":0.5}`, `"Colours" read as colours; colours read as array; shade read as number`},
	} {
		got := repair.Call(journal.Call{ID: "1", Name: c.tool, Arguments: c.given}, offered(), false)
		if want := (journal.Call{ID: "1", Name: c.tool, Arguments: c.want, Repairs: c.note}); got != want {
			t.Errorf("%s\n got %+v\nwant %+v", c.given, got, want)
		}
	}
}

func TestWhatIsRightOrInDoubtIsLeftAlone(t *testing.T) {
	for tool, cases := range map[string][]string{
		"shell": {
			``, `null`, ` { "command" : "l\u0073", "timeout": 5 } `, `"ls"`,
			`{"command":"rm -r bui`, `{"command":"ls",`, `{"command":`, `{"command":"ls\`, `{"command":"ls" // }`,
			`{"command":"ls"}{"command":"pwd"}`, `[{"command":"ls"},{"command":"pwd"}]`, `{"command":"ls"} && pwd`,
			`{"command":"ls","command":"pwd",}`, `{"command":"ls","cmd":"pwd"}`, `{"cmd":"ls","script":"pwd"}`,
			`{"command":["ls","pwd"]}`, `{"command":["python","-c","1"]}`, `{"command":"ls","timeout":2.5}`, `{"command":"ls","timeout":"5m"}`,
			`{"name":"read_file","arguments":{"command":"ls"}}`, `{"arguments":{"command":"ls"},"cwd":"src"}`,
			strings.Repeat("[", 100_000),
		},
		"write_file": {
			`{"content":"f("a", "b")"}`, `{"content":"{"a":"b"}"}`, `{"path":"a" "content":"b"}`, `{"content":"a " + "b"}`, `{"content":"""a"""}`,
			`{"content":"say("hi\n")"}`, "{\"content\":\"c = \"#fff\"\n}", `{"content":"say("hi")"`, `{'content':'it's'}`,
			`{"content":"it\'s"}`, `{'content':'\x1b'}`, `{"content":"\bword\d"}`, `{"content":"$\alpha \times \nu$"}`, "{\"content\":\"a\nb\\n\"}",
			`{"path":"C:\Users\tom"}`, `{"path":"C:\My Files\new"}`, `{"path":"src\new\app.go"}`, `{"path":"\\host\share"}`,
			`{"content":["a"]}`, `{"content":{"a":1}}`, `{"content":true}`, `{"content":"a","mode":"a"}`, `{"content":abc}`,
		},
		"paint":      {`{"colours":[],"description":"wanted","file":"wanted"}`},
		"frobnicate": {`{"x":1,}`},
	} {
		for _, arguments := range cases {
			call := journal.Call{Name: tool, Arguments: arguments}
			if got := repair.Call(call, offered(), false); got != call {
				t.Errorf("%.80s became %+v", arguments, got)
			}
		}
	}
}

func TestCutInputIsNeverCompleted(t *testing.T) {
	const whole = `{'path': "a.txt", "content": "say(\"}\")", "limit": 120}`
	for end := range len(whole) {
		call := journal.Call{Name: "write_file", Arguments: whole[:end]}
		if got := repair.Call(call, offered(), true); got != call {
			t.Errorf("%s became %s", call.Arguments, got.Arguments)
		}
		if got, ok := repair.JSON(whole[:end]); ok {
			t.Errorf("%s became %s", whole[:end], got)
		}
	}
}

func TestNames(t *testing.T) {
	for given, want := range map[string]string{
		"shell": "shell", "Bash": "shell", "container.exec": "shell", "readFile": "read_file", " READ-FILE\n": "read_file", "cat()": "read_file",
		"functions.write_file<|channel|>commentary": "write_file", "functions.search:0": "search", "default_api:glob": "list_files",
		"assistant<|channel|>commentary to=functions.str_replace": "edit_file",
		"": "", "append_file": "", "browser.search": "", "delete_file": "", "<|channel|>": "",
	} {
		if got, ok := repair.Name(given, offered()); got != want || ok != (want != "") {
			t.Errorf("%q gave %q, %v; want %q", given, got, ok, want)
		}
	}
	few := []journal.Tool{{Name: "shell"}, {Name: "bash"}, {Name: "get_url"}, {Name: "getUrl"}}
	for given, want := range map[string]string{"BASH": "bash", "functions.getUrl": "getUrl", "GetURL": "", "cat": ""} {
		if got, _ := repair.Name(given, few); got != want {
			t.Errorf("%q gave %q, want %q", given, got, want)
		}
	}
}

func TestRepairsAreAddedToEarlierOnes(t *testing.T) {
	got := repair.Call(journal.Call{Name: "ls", Arguments: `{"path":".",}`, Repairs: "read from text"}, offered(), true)
	if want := `read from text; "ls" read as list_files; trailing comma`; got.Repairs != want || got.Name != "list_files" {
		t.Errorf("got %+v", got)
	}
}

func TestJSON(t *testing.T) {
	for given, want := range map[string]string{
		` {"b": 1} `: ` {"b": 1} `, `{b: [1, None,], a: {}}]`: `{"b":[1,null],"a":{}}`, `'a'`: `"a"`, `1, 2`: "", `prose`: "",
	} {
		if got, ok := repair.JSON(given); got != want || ok != (want != "") {
			t.Errorf("%q gave %q, %v; want %q", given, got, ok, want)
		}
	}
}
