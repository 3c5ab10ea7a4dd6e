package builtin_test

import (
	"slices"
	"strings"
	"testing"
)

func TestAResultNamesTheArgumentThatItAsksFor(t *testing.T) {
	w := newWorkspace(t)
	w.put("long.txt", numbered(9))
	w.put("words.txt", "offset encoding background\n")
	w.put("a.txt", "caf\xe9\n")
	for _, c := range []struct {
		tool      string
		arguments args
		want      []string
	}{
		{"read_file", args{"path": "long.txt", "limit": 2}, []string{"offset"}},
		{"read_file", args{"path": "words.txt"}, nil},
		{"read_file", args{"path": "a.txt"}, []string{"encoding"}},
		{"edit_file", edit("caf", "é"), []string{"encoding"}},
	} {
		if got := w.call(c.tool, c.arguments); !slices.Equal(got.Needs, c.want) {
			t.Errorf("%s %v: got %+v", c.tool, c.arguments, got)
		}
	}
}

func TestAMissedEditSaysWhetherItQuotesTheTextToUse(t *testing.T) {
	w := newWorkspace(t)
	w.put("a.txt", "total = price * count\n")
	got := w.call("edit_file", edit("total = prize * count", "nothing"))
	if _, quoted, _ := strings.Cut(got.Output, "\n"); !got.Quotes || quoted != "total = price * count" {
		t.Errorf("got %+v", got)
	}
	if got := w.call("edit_file", edit("total = prize * count", "sum = prize * count")); got.Quotes {
		t.Errorf("a shorter edit fits, yet: %+v", got)
	}
}
