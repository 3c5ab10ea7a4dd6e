package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAWorkspaceAddsToTheRulesAndMayTightenWithoutTrust(t *testing.T) {
	from := scratch(t, "policy = { allow = ['make *'], deny = ['rm *'] }",
		"policy = { allow = ['go test *'], deny = ['git push *'] }\nsandbox.mode = 'require'\nmemory.enabled = false")
	got := load(t, from).Engine
	if !slices.Equal(got.Deny, []string{"rm *", "git push *"}) || len(got.Allow) != 1 || got.Sandbox.Mode != "require" || got.Memory.Enabled {
		t.Errorf("got %+v", got)
	}
	if _, err := Trust(from); err != nil {
		t.Fatal(err)
	}
	if got := load(t, from).Engine.Allow; !slices.Equal(got, []string{"make *", "go test *"}) {
		t.Errorf("got %q", got)
	}
}

func TestAKeyThatNoOneHasWeighedNeedsTrust(t *testing.T) {
	own, changed := defaults(), defaults()
	changed.Mouse = false
	if own.needsNoTrust()("added.later", changed) {
		t.Error("it was allowed")
	}
}

func TestABadRuleOrFolderIsAnErrorWithItsLine(t *testing.T) {
	for _, c := range []struct{ key, entry, want string }{
		{"policy.deny", "curl * | sh", "one command"}, {"policy.deny", "Bash(rm:*)", "can never match"}, {"policy.allow", `echo "x`, "quotes"},
		{"policy.allow", "cat $HOME/x", "plain words"}, {"policy.allow", " ", "blank"}, {"policy.allow", "CI=1 make", "variable"},
		{"policy.allow", "fetch https://example.com/a", "one host"}, {"policy.deny", "fetch", "one host"},
		{"policy.deny", strings.Repeat("x", 1001), "over 1000"}, {"sandbox.writable", "build", "whole path"},
	} {
		_, err := Load(scratch(t, c.key+" = [\n\n'"+c.entry+"',\n]", ""))
		if err == nil || !strings.Contains(err.Error(), "config.toml:3: "+c.key) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40s: got %v", c.entry, err)
		}
	}
}

func TestAWritableFolderMayStartAtHome(t *testing.T) {
	got := load(t, scratch(t, "sandbox.writable = ['~/data/']", "")).Engine.Sandbox.Writable
	if len(got) != 1 || got[0] != filepath.Join(os.Getenv("HOME"), "data") {
		t.Errorf("got %q", got)
	}
}

func TestTheSandboxIsToldOfReinsOwnFolders(t *testing.T) {
	c, err := Load(scratch(t, "", ""))
	if err != nil || !slices.Contains(c.Engine.Sandbox.Private, DataDir()) {
		t.Errorf("got %q, %v", c.Engine.Sandbox.Private, err)
	}
}
