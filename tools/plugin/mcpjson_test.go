package plugin

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"agent/reins/tools/internal/jsonutil"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

const sample = `{ // as people write it
  "mcpServers": {
    "files": {"command": "npx", "args": ["${HOME}/a", "${NONE:-b}", "$HOME", 3,], "env": {"PORT": 3000}},
    "old": {"type": "sse", "url": "http://localhost/sse"}, "odd": {"type": "ws", "url": "ws://localhost"},
    "web": {"type": "http", "url": "http://localhost/mcp", "headers": {"X": "${env:HOME}"}, "effect": "read"},
    "unset": {"command": "${NONE}"}, /* two
    lines */ "wrong": {"command": "a",
      "args": "b"},
    "off": {"command": "a", "disabled": true},
    "files": {"command": "again"},
  }
}`

func home(name string) (string, bool) {
	value, ok := map[string]string{"HOME": "/home"}[name]
	return value, ok
}

func TestMCPJSONLoadsWhatItCanAndNamesTheRest(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for _, saved := range []string{sample, wide, "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		configs, faults := ParseMCPJSON([]byte(saved), home)
		if !reflect.DeepEqual(configs, []Config{
			{Name: "files", Command: "npx", Args: []string{"/home/a", "b", "$HOME", "3"}, Env: map[string]string{"PORT": "3000"}},
			{Name: "old", URL: "http://localhost/sse", SSE: true},
			{Name: "web", URL: "http://localhost/mcp", Headers: map[string]string{"X": "/home"}},
		}) || len(faults) != 4 {
			t.Fatalf("%+v\n%v", configs, faults)
		}
		contains(t, faults[0].Error(), `line 4: "odd"`, `"ws"`)
		contains(t, faults[1].Error(), `line 6: "unset"`, `"NONE"`)
		contains(t, faults[2].Error(), `line 8: "wrong"`, "list of strings")
		contains(t, faults[3].Error(), `line 10: "files" is listed twice`)
	}
}

func TestADefaultMayHoldVariables(t *testing.T) {
	for text, want := range map[string]string{
		"${NONE:-${HOME}/a}/b":                   "[/home/a/b]",
		"${HOME:-${NONE}}/b":                     "[/home/b]",
		"${NONE:-${NONE:-${env:HOME}}}${NONE:-}": "[/home]",
		"${NONE:-${HOME}:${HOME}}":               "[/home:/home]",
		"${HOME} ${NONE:-${HOME}":                "[/home ${NONE:-${HOME}]",
		"${NONE:-${OTHER}}":                      `needs the variable "OTHER"`,
		strings.Repeat("${NONE:-", 50_000) + strings.Repeat("}", 50_000): "nested over 10 deep",
	} {
		configs, faults := ParseMCPJSON([]byte(`{"mcpServers": {"p": {"command": "a", "args": ["`+text+`"]}}}`), home)
		contains(t, fmt.Sprint(configs, faults), want)
	}
}

func TestABrokenMCPJSONIsNamed(t *testing.T) {
	for file, want := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":           "line 3: this is not valid JSON",
		`{"files": {"command": "a"}}`:      "no servers are listed",
		`{"mcpServers": []}`:               "no servers are listed",
		"\x00\x01":                         "not text",
		strings.Repeat(" ", maxFileSize+1): "over 1 MB",
	} {
		configs, faults := ParseMCPJSON([]byte(file), home)
		if configs != nil || len(faults) != 1 {
			t.Fatalf("%.40q: %v, %v", file, configs, faults)
		}
		contains(t, faults[0].Error(), want)
	}
}

func TestMCPJSONKeepsTextAsItIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name, args := rapid.String().Draw(t, "name"), rapid.SliceOfN(rapid.StringMatching(`[/*,\]}"\\ \né]*`), 1, 4).Draw(t, "args")
		file := `{"mcpServers": { /* " */` + jsonutil.Encode(name) + `: {"command": "a", "args": ` + jsonutil.Encode(args) + ", // \"\n}}}"
		if configs, faults := ParseMCPJSON([]byte(file), home); !reflect.DeepEqual(configs, []Config{{Name: name, Command: "a", Args: args}}) {
			t.Fatalf("%+v, %v", configs, faults)
		}
	})
}

func FuzzParseMCPJSON(f *testing.F) {
	f.Add([]byte(sample))
	placed := regexp.MustCompile(`^line [1-9]\d*: `)
	f.Fuzz(func(t *testing.T, file []byte) {
		configs, faults := ParseMCPJSON(file, home)
		for _, config := range configs {
			if config.check() != nil {
				t.Errorf("%+v", config)
			}
		}
		for _, fault := range faults {
			if !placed.MatchString(fault.Error()) {
				t.Error(fault)
			}
		}
	})
}
