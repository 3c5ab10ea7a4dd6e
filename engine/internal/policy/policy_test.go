package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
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

func TestOnlyARuleThatNoCommandFitsIsRefused(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for rule, advice := range map[string]string{
		"Edit setup.py": "protect = ", "*.pem": "protect = ", "package.json": "protect = ", "search *": "tools.enabled", "memory": "tools.enabled",
		"git push:*": `"git push *"`, "rm:*": `"rm *"`,
	} {
		if _, err := Parse(rule); err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("%s: %v", rule, err)
		}
	}
	for rule, command := range map[string]string{
		".env": "source .env", "*.env": ". prod.env", "setup.py": "./setup.py install", "tests/*": "sh tests/run.sh", "./search *": "./search a",
		"npm run test:*": "npm run test:unit", "rake db:*": "rake db:drop",
	} {
		rules, err := Parse(rule)
		if _, sure := rules.Forbids(tools.Action{Command: true, Subject: command}); err != nil || !sure {
			t.Errorf("%s does not forbid %s (%v)", rule, command, err)
		}
	}
}

func TestACommaDoesNotPartProtectedPaths(t *testing.T) {
	for pattern, isGood := range map[string]bool{"tests/**,setup.py": false, "{a,b},c": false, "*.{c,h}": true, "a[,]b": true} {
		if err := CheckProtected(pattern); (err == nil) != isGood {
			t.Errorf("%s: %v", pattern, err)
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
