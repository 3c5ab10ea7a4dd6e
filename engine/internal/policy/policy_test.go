package policy

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agent/reins/tools"
)

func TestAHostRuleCoversItsHostAndNoOther(t *testing.T) {
	for rule, hosts := range map[string]map[string]bool{
		"fetch Example.com":    {"example.com:443": true, "EXAMPLE.com.:80": true, "a.example.com:443": false, "example.com.test:443": false},
		"fetch *.example.com":  {"a.b.example.com:443": true, "example.com:443": false, "badexample.com:443": false},
		"fetch localhost:8080": {"localhost:8080": true, "localhost:08080": true, "localhost:80": false},
		"fetch [::1]":          {"[::1]:80": true, "[::2]:80": false},
		"fetch *":              {"example.com:443": true},
		"curl *":               {"example.com:443": false},
	} {
		rules, err := Parse(rule)
		if err != nil {
			t.Fatalf("%q %v", rule, err)
		}
		for host, want := range hosts {
			action := tools.Action{Host: host}
			allowing, _ := rules.Allows(t.Context(), tools.Env{}, action)
			if _, forbidden := rules.Forbids(action); forbidden != want || (allowing == rule) != want {
				t.Errorf("%q and %s: forbidden %t, allowed by %q", rule, host, forbidden, allowing)
			}
		}
	}
}

func TestAlwaysIsNeverOfferedForAHostWithAStarInIt(t *testing.T) {
	for host, want := range map[string][]string{"a.test:443": {"fetch a.test:443"}, "*.test:443": nil, "*:443": nil} {
		if _, always := (Rules{}).Allows(t.Context(), tools.Env{}, tools.Action{Host: host}); !slices.Equal(always, want) {
			t.Errorf("%s: got %q", host, always)
		}
	}
}

func TestAHalfWrittenRuleCountsForNothing(t *testing.T) {
	saved := SavedFor(t.TempDir(), "/shop")
	for _, rule := range []string{"make", "go test *", "make"} {
		if err := saved.Add(rule); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(saved.folder, nameOf("make test")), []byte("mak"), 0o600); err != nil {
		t.Fatal(err)
	}
	if rules, err := saved.List(); err != nil || !slices.Equal(rules, []string{"go test *", "make"}) {
		t.Errorf("got %q, %v", rules, err)
	}
}
