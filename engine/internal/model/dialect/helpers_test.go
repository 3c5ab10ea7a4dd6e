package dialect_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"agent/reins/engine/internal/model/dialect"
	"agent/reins/store/journal"
)

var tools = []journal.Tool{
	{Name: "read_file", Schema: []byte(`{"properties":{"path":{"type":"string"},"limit":{"type":"integer"}}}`)},
	{Name: "list_files", Schema: []byte(`{"properties":{"path":{"type":"string"}}}`)},
	{Name: "search", Schema: []byte(`{"properties":{"pattern":{"type":"string"}}}`)},
	{Name: "write_file", Schema: []byte(`{"properties":{"path":{"type":"string"},"content":{"type":["string","null"]},
		"append":{"anyOf":[{"type":"boolean"}]},"tags":{"type":"array"},"mode":{"type":"integer"}}}`)},
}

const (
	envelope = `{"name":"read_file","arguments":{"path":"a.go"}}`
	second   = `{"name":"list_files","arguments":{}}`
	tagged   = "<tool_call>\n" + envelope + "\n</tool_call>"
	xml      = "<function=read_file>\n<parameter=path>\na.go\n</parameter>\n</function>"
	fence    = "```"
	fenced   = fence + "json\n" + envelope + "\n" + fence

	// Calls as summary gives them.
	readA = `read_file{"path":"a.go"}`
	both  = readA + " list_files{}"
)

func read(text string, sources ...string) dialect.Reading {
	return dialect.Read(text, tools, sources, false)
}

func summary(calls []journal.Call) string {
	var parts []string
	for _, call := range calls {
		parts = append(parts, call.Name+call.Arguments)
	}
	return strings.Join(parts, " ")
}

func sameJSON(a, b string) bool {
	var x, y any
	return json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}

// flashed streams a text in pieces, and describes anything that was shown but is not in the final prose.
func flashed(text, prose string, piece int) string {
	stream := dialect.NewStream(tools)
	for end := 0; end < len(text); {
		end = min(end+piece, len(text))
		if shown, _, _ := stream.Show(text[:end]); !strings.HasPrefix(strings.TrimSpace(prose), strings.TrimSpace(shown)) {
			return fmt.Sprintf("%q showed %q", text[:end], shown)
		}
	}
	return ""
}

// expect checks a reading of the text, and that streaming it by the byte shows nothing else.
func expect(t *testing.T, text, prose, calls string) {
	t.Helper()
	if got := read(text); got.Text != prose || summary(got.Calls) != calls || got.Garbled != "" {
		t.Errorf("%q\n got %+v\nwant text %q and calls %s", text, got, prose, calls)
	}
	if fault := flashed(text, prose, 1); fault != "" {
		t.Error(fault)
	}
}
