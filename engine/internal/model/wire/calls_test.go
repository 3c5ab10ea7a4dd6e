package wire

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/store/journal"
)

// piece makes a delta. A negative index is left out.
func piece(index int, id, name, arguments string) CallDelta {
	d := CallDelta{ID: rawjson.Text(id)}
	if index >= 0 {
		d.Index = &index
	}
	d.Function.Name, d.Function.Arguments = name, rawjson.Text(arguments)
	return d
}

func assemble(deltas []CallDelta) []journal.Call {
	var list callList
	for _, d := range deltas {
		list.add(d)
	}
	return list.calls(false)
}

func TestCallFramings(t *testing.T) {
	const a, b = `{"n":1}`, `{"n":2}`
	for name, test := range map[string]struct {
		deltas []CallDelta
		want   string
	}{
		"no labels at all":      {[]CallDelta{piece(-1, "", "f", a), piece(-1, "", "f", b), piece(-1, "", "g", a)}, "f" + a + "f" + b + "g" + a},
		"a late name":           {[]CallDelta{piece(0, "x", "", `{"n"`), piece(0, "", "f", `:1}`)}, "f" + a},
		"a late ID":             {[]CallDelta{piece(0, "", "f", `{"n"`), piece(0, "x", "", `:1}`)}, "f" + a},
		"a name in pieces":      {[]CallDelta{piece(0, "x", "read_", ""), piece(0, "", "file", ""), piece(0, "", "", a)}, "read_file" + a},
		"a name that grows":     {[]CallDelta{piece(0, "x", "read", ""), piece(0, "", "read_file", ""), piece(0, "", "", a)}, "read_file" + a},
		"a new ID each delta":   {[]CallDelta{piece(0, "x", "f", ""), piece(0, "y", "", `{"n"`), piece(0, "z", "f", `:1}`)}, "f" + a},
		"interleaved by index":  {[]CallDelta{piece(0, "", "f", `{"n"`), piece(1, "", "g", `{"n"`), piece(0, "", "", `:1}`), piece(1, "", "", `:2}`)}, "f" + a + "g" + b},
		"interleaved by ID":     {[]CallDelta{piece(0, "x", "f", `{"n"`), piece(0, "y", "f", `{"n"`), piece(0, "x", "", `:1}`), piece(0, "y", "", `:2}`)}, "f" + a + "f" + b},
		"a closing repeat":      {[]CallDelta{piece(0, "x", "f", `{"n"`), piece(0, "", "", `:1}`), piece(0, "x", "f", a)}, "f" + a},
		"a closing name":        {[]CallDelta{piece(0, "x", "f", a), piece(0, "x", "f", "")}, "f" + a},
		"the same call twice":   {[]CallDelta{piece(0, "x", "f", a), piece(0, "y", "f", a)}, "f" + a + "f" + a},
		"a placeholder":         {[]CallDelta{piece(0, "x", "f", "{}"), piece(0, "", "", `{"n"`), piece(0, "", "", `:1}`)}, "f" + a},
		"no arguments":          {[]CallDelta{piece(0, "x", "f", ""), piece(0, "y", "g", a)}, "f{}g" + a},
		"an empty delta":        {[]CallDelta{piece(0, "", "", "")}, ""},
		"a broken call is kept": {[]CallDelta{piece(0, "x", "f", `{"n":`), piece(0, "y", "f", b)}, `f{"n":f` + b},
		"braces in a string":    {[]CallDelta{piece(0, "", "f", `{"s":"\"}`), piece(0, "", "f", `{"}`)}, `f{"s":"\"}{"}`},
	} {
		var got strings.Builder
		for _, call := range assemble(test.deltas) {
			got.WriteString(call.Name + call.Arguments)
		}
		if got.String() != test.want {
			t.Errorf("%s: got %s, want %s", name, &got, test.want)
		}
	}
}

func callsSurviveFraming(t *rapid.T) {
	indexes := rapid.SampledFrom([][]int{{0, 1, 2}, {1, 2, 3}, {0, 0, 0}, {-1, -1, -1}}).Draw(t, "indexes")
	ids := rapid.SampledFrom([][]string{{"a", "b", "c"}, {"a", "a", "a"}, {"", "", ""}}).Draw(t, "ids")
	repeatID, repeatName := rapid.Bool().Draw(t, "repeat ID"), rapid.Bool().Draw(t, "repeat name")
	var want []journal.Call
	var deltas []CallDelta
	for i := range rapid.IntRange(1, 3).Draw(t, "calls") {
		text, _ := json.Marshal(rapid.StringOf(rapid.RuneFrom([]rune(`{}"\ a你`))).Draw(t, "text"))
		call := journal.Call{Name: rapid.SampledFrom([]string{"read", "write"}).Draw(t, "name"), Arguments: fmt.Sprintf(`{"n":%d,"o":{"s":%s}}`, i, text)}
		if !slices.Contains(ids[:i], ids[i]) {
			call.ServerID = ids[i]
		}
		want = append(want, call)
		deltas = append(deltas, piece(indexes[i], ids[i], call.Name, ""))
		for fragment := range slices.Chunk([]rune(call.Arguments), rapid.IntRange(1, 40).Draw(t, "size")) {
			d := piece(indexes[i], "", "", string(fragment))
			if repeatID {
				d.ID = rawjson.Text(ids[i])
			}
			if repeatName {
				d.Function.Name = call.Name
			}
			deltas = append(deltas, d)
		}
	}
	if got := assemble(deltas); !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestCallsSurviveFraming(t *testing.T) { rapid.Check(t, callsSurviveFraming) }

func FuzzCallDeltas(f *testing.F) {
	f.Add(`[{"index":0,"id":"a","function":{"name":"f","arguments":"{\"n\""}},{"function":{"arguments":":1}"}}]`)
	f.Add(`[{"id":7,"function":{"name":"f","arguments":{"n":1}}},{"id":null,"function":{"name":"g","arguments":null}}]`)
	f.Fuzz(func(t *testing.T, text string) {
		var deltas []CallDelta
		if json.Unmarshal([]byte(text), &deltas) != nil {
			return
		}
		sent, got := 0, 0
		for _, d := range deltas {
			sent += len(d.Function.Arguments) + len("{}")
		}
		calls := assemble(deltas)
		for _, call := range calls {
			got += len(call.Arguments)
		}
		if len(calls) > len(deltas) || got > sent {
			t.Errorf("%d deltas of %d bytes gave %v", len(deltas), sent, calls)
		}
	})
}
