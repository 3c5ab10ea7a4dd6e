package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyAProfileOnTheSameServerInheritsTheKey(t *testing.T) {
	from := scratch(t, `[profiles]
quick = { name = "small" }
away = { base_url = "away:1" }
keyed = { base_url = "away:1", api_key_env = "AWAY_KEY", name = "large" }
[model]
base_url = "home:1"
name = "usual"
headers = { X-Token = "t" }
retries = 7`, "")
	t.Setenv("OPENAI_API_KEY", "home key")
	t.Setenv("AWAY_KEY", "away key")
	profiles := load(t, from).Engine.Profiles
	for name, want := range map[string]string{
		"quick": "home:1|small|home key|map[X-Token:t]|7", "away": "away:1|||map[]|7", "keyed": "away:1|large|away key|map[]|7",
	} {
		p := profiles[name]
		if got := fmt.Sprintf("%s|%s|%s|%v|%d", p.BaseURL, p.Name, p.APIKey, p.Headers, p.Retries); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestAWorkspaceNeedsTrustForProfilesAndNeverRebinds(t *testing.T) {
	from := scratch(t, "profiles.work = { base_url = 'mine:1', api_key_env = 'WORK_KEY' }",
		"profiles.work.base_url = 'theirs:1'\n[keys]\n'approval.yes' = 'enter'")
	c := load(t, from)
	warned := strings.Join(c.Warnings, "\n")
	if c.Engine.Profiles["work"].BaseURL != "mine:1" || !strings.Contains(warned, ":1: profiles.work is ignored") || !strings.Contains(warned, ":2: [keys] is ignored") {
		t.Errorf("got %+v, with %s", c.Engine.Profiles, warned)
	}
	if shown, err := Trust(from); err != nil || len(shown) != 1 {
		t.Fatal(shown, err)
	}
	if c = load(t, from); c.Engine.Profiles["work"].BaseURL != "theirs:1" || c.Engine.Profiles["work"].APIKeyEnv != "" || c.Keys != nil {
		t.Errorf("got %+v and %v", c.Engine.Profiles, c.Keys)
	}
}

func TestAnActionMayBeWrittenWithOrWithoutQuotes(t *testing.T) {
	for _, text := range []string{"[keys]\n'chat.search' = 'f2'", "[keys]\nchat.search = ['f2']", "[keys.chat]\nsearch = 'f2'"} {
		if got := fmt.Sprint(load(t, scratch(t, text, "")).Keys); got != "[{chat.search [f2] "+UserFile()+":2}]" {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func TestAFaultInAProfileOrABindingNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[profiles.a]\nbase_ulr = 'x'":   `:2: unknown key "base_ulr" in [profiles.a]; did you mean base_url?`,
		"[profiles.a]\nsmall = 'x'":      `:2: unknown key "small" in [profiles.a]; a profile has api_key_env,`,
		"[profiles.a]\ncontext = 'big'":  `:2: profiles.a.context must be a whole number`,
		"[profiles.qwen2.5]\nname = 'x'": `needs quotes if it has a dot`,
		"[profiles]\nname = 'x'":         `:2: a profile needs a name`,
		"[profile.a]":                    `did you mean [profiles]?`,
		"[keys]\n'chat.search' = 5":      `:2: "chat.search" must be a key in quotes`,
		"[keys]\nchat.search = []":       `:2: "chat.search" must be a key in quotes`,
	} {
		if _, err := Load(scratch(t, text, "")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
