package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// scratch gives the test a home and a workspace with these config files; "" is no file.
func scratch(t *testing.T, user, workspace string) Sources {
	t.Helper()
	for _, name := range []string{"REINS_HOME", "HOME", "USERPROFILE"} {
		t.Setenv(name, t.TempDir())
	}
	for _, name := range []string{"OLLAMA_HOST", "OPENAI_BASE_URL", "OPENAI_API_KEY"} {
		t.Setenv(name, "")
	}
	from := Sources{Workspace: t.TempDir()}
	for path, text := range map[string]string{UserFile(): user, WorkspaceFile(from.Workspace): workspace} {
		if text != "" {
			if err := writeAtomically(path, []byte(text)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return from
}

func load(t *testing.T, from Sources) Config {
	t.Helper()
	c, err := Load(from)
	if err != nil {
		t.Fatal(err)
	}
	c.Engine.DataDir, c.Engine.UserFolder, c.Engine.Sandbox.Private, c.Themes = "", "", nil, ""
	return c
}

const everyKey = `[model]
base_url = "box:8080"
provider = "openai"
name = "通义"
api_key_env = "BOX_KEY"
headers = { x-team = "tools" }
context = 8192
tool_calls = "guided"
system_prompt = """
Be brief.
Be kind."""
temperature = 0
think = false
max_output_tokens = 512
keep_alive = "-1s"
first_token_timeout = "1m"
idle_timeout = "30s"
retries = 0
max_concurrent = 2
small = "s"
large = "l"
embed = "e"
prices = { "a:1.5b" = { input = 1, output = 2.5 }, b = { input = 1, cached = 0, output = 0 } }
[budget]
max_rounds = 1
max_tokens = 2_000
max_tool_calls = 3
max_time = "4m"
max_cost = 0.5
attempts = 6
[guards]
repeat = 2
repeat_pause = 4
stall = 6
stall_pause = 7
breaker = 8
corrections = 9
babble = false
early_stop = 1
damage = true
completion = 10
syntax = 0
judge = true
project_check = false
review = false
steps = false
[checks]
commands = ["a, b", "c"]
outputs = ["d"]
files = ["e"]
[tools]
timeout = "5s"
enabled = ["search", "search"]
[policy]
approve = "edits"
allow = ["go test *"]
deny = ["rm *", "fetch *.test"]
[sandbox]
mode = "require"
[memory]
enabled = false
extract = false
limit = 7
[ui]
theme = "light"
mouse = false
notify = "bell"
reasoning = false
`

func TestEveryKeyArrivesHoweverTheFileWasSaved(t *testing.T) {
	want := Config{Theme: "light", Notify: "bell", Engine: engine.Config{
		Model: engine.ModelConfig{
			BaseURL: "box:8080", Provider: "openai", Name: "通义", APIKeyEnv: "BOX_KEY", APIKey: "secret",
			Headers: map[string]string{"X-Team": "tools"}, Context: 8192, ToolCalls: "guided", Temperature: new(0.0), Think: "off",
			MaxOutputTokens: 512, KeepAlive: "-1s", FirstTokenTimeout: time.Minute, IdleTimeout: 30 * time.Second, MaxConcurrent: 2,
		},
		Attempts:     6,
		SystemPrompt: "Be brief.\nBe kind.", Budget: journal.Budget{Rounds: 1, Tokens: 2000, Calls: 3, Time: 4 * time.Minute, Cost: 0.5},
		ToolTimeout: 5 * time.Second, Tools: []string{"search"}, Approve: engine.ApproveEdits,
		Allow: []string{"go test *"}, Deny: []string{"rm *", "fetch *.test"},
		Sandbox: tools.Sandbox{Mode: "require"}, Memory: engine.MemoryConfig{Limit: 7, Embed: "e"},
		Small: "s", Large: "l", Prices: map[string]engine.Price{"a:1.5b": {Input: 1, Cached: 1, Output: 2.5}, "b": {Input: 1}},
		Guards: engine.Guards{
			Repeat: 2, RepeatPause: 4, Stall: 6, StallPause: 7, Breaker: 8, Corrections: 9, EarlyStop: 1, Damage: "on", Completion: 10, Judge: true,
		},
		Checks: journal.Required{Commands: []string{"a, b", "c"}, Outputs: []string{"d"}, Files: []string{"e"}},
	}}
	crlf := strings.ReplaceAll(everyKey, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(everyKey)
	t.Setenv("BOX_KEY", "secret\r\n")
	for form, text := range map[string]string{
		"clean": everyKey, "BOM": "\ufeff" + everyKey, "CRLF": crlf, "UTF-16LE": little, "UTF-16BE": big,
		"no final newline": strings.TrimSpace(everyKey),
	} {
		if got := load(t, scratch(t, text, "")); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", form, got, want)
		}
	}
}

func TestLaterLayersWin(t *testing.T) {
	from := scratch(t, "budget = { max_rounds = 1, max_tokens = 1, max_tool_calls = 1 }", "budget = { max_rounds = 2, max_tokens = 2 }")
	from.Flags = []Flag{{Name: "--max-rounds", Key: "budget.max_rounds", Value: int64(3)}}
	if got, want := load(t, from).Engine.Budget, (journal.Budget{Rounds: 3, Tokens: 2, Calls: 1, Time: time.Hour}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestANamedFileReplacesTheUsersAndMustExist(t *testing.T) {
	from := scratch(t, "ui.mouse = false", "")
	from.File = filepath.Join(t.TempDir(), "other.toml")
	if _, err := Load(from); err == nil || !strings.Contains(err.Error(), "no config file "+from.File) {
		t.Errorf("got %v", err)
	}
	if err := os.WriteFile(from.File, []byte(`model.name = "other"`), 0o600); err != nil {
		t.Fatal(err)
	}
	if c := load(t, from); !c.Mouse || c.Engine.Model.Name != "other" {
		t.Errorf("got %+v", c)
	}
}

func TestTheEnvironmentOnlyFillsAnUnsetAddress(t *testing.T) {
	for _, c := range []struct{ file, ollama, openai, want string }{
		{"", "", "", ""},
		{"", "", "https://llm.test/v1", "https://llm.test/v1"},
		{"", "box", "https://llm.test/v1", "http://box:11434"},
		{"", ":8000", "", "http://127.0.0.1:8000"},
		{"", "0.0.0.0", "", "http://127.0.0.1:11434"},
		{"", "[::]:8000", "", "http://[::1]:8000"},
		{"", "https://box/ollama", "", "https://box:443/ollama"},
		{`model.base_url = "mine:1"`, "box", "https://llm.test/v1", "mine:1"},
	} {
		from := scratch(t, c.file, "")
		t.Setenv("OLLAMA_HOST", c.ollama)
		t.Setenv("OPENAI_BASE_URL", c.openai)
		if got := load(t, from).Engine.Model.BaseURL; got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAWorkspaceCannotGrantItselfMore(t *testing.T) {
	const user = "tools.enabled = ['read_file', 'search']\nmodel.base_url = 'mine:1'\nbudget.max_cost = 1\nmemory = { enabled = false, extract = false }"
	want := load(t, scratch(t, user, "")).Engine
	for _, line := range []string{
		`model.base_url = "theirs:1"`, `model.base_url = ""`, `model.api_key_env = "HOME"`, `model.headers.X = "1"`,
		`model.headers.X = "${HOME}"`, `model.ca_file = "~/theirs.pem"`, `model.extra_body.provider.order = ["theirs"]`,
		`policy.approve = "edits"`, `tools.enabled = ["read_file", "shell"]`, `checks.commands = ["make"]`, `checks.outputs = ["ls"]`,
		`guards.repeat = 0`, `guards.breaker = 1000`, `model.small = "dear"`, `model.large = "dear"`,
		`model.prices.dear = { input = 0, output = 0 }`, `budget.max_cost = 2`, `budget.max_cost = 0`,
		`policy.allow = ["touch *"]`, `sandbox.mode = "off"`, `sandbox.writable = ["~"]`, `model.embed = "dear"`,
		`memory.limit = 1`, `memory.enabled = true`, `memory.extract = true`,
		`plugins.mine = { command = "x" }`, `model.name = "big:120b-cloud"`, `tools.effects.lookup = "read"`,
	} {
		from := scratch(t, user, "\n"+line)
		got := load(t, from)
		if !reflect.DeepEqual(got.Engine, want) {
			t.Errorf("%s took effect", line)
		}
		if len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "config.toml:2: "+line[:10]) {
			t.Errorf("%s: warnings %q", line, got.Warnings)
		}
		if shown, err := Trust(from); err != nil || len(shown) != 1 || !strings.HasPrefix(shown[0], line[:10]) {
			t.Errorf("%s: trusting showed %q, %v", line, shown, err)
		}
		if got = load(t, from); reflect.DeepEqual(got.Engine, want) || got.Warnings != nil {
			t.Errorf("%s had no effect once trusted: %q", line, got.Warnings)
		}
	}
}

func TestAnExtraBodyBelongsToItsServer(t *testing.T) {
	c := load(t, scratch(t, "model = { extra_body = { options.top_k = 20 }, ca_file = '~/ca.pem', think = 'none' }\nprofiles.far.base_url = 'far:1'", ""))
	if own := c.Engine.Model; string(own.ExtraBody) != `{"options":{"top_k":20}}` || !filepath.IsAbs(own.CAFile) || own.Think != "none" {
		t.Errorf("[model] is %+v", own)
	}
	if far := c.Engine.Profiles["far"]; far.ExtraBody != nil || far.CAFile != "" {
		t.Errorf("the profile is %+v", far)
	}
	from := scratch(t, "model = { base_url = 'mine:1', extra_body = { api_key = 'secret' } }", "")
	from.Flags = []Flag{{Name: "--base-url", Key: "model.base_url", Value: "theirs:1"}}
	if c = load(t, from); c.Engine.Model.ExtraBody != nil || len(c.Warnings) != 1 {
		t.Errorf("another server gets %s, with the warnings %q", c.Engine.Model.ExtraBody, c.Warnings)
	}
	for body, want := range map[string]string{"{ stream = false }": "sets itself", "{ options.num_ctx = 1 }": "model.context", "{ a = nan }": "JSON", "1": "must be a table"} {
		if _, err := Load(scratch(t, "model.extra_body = "+body, "")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", body, err)
		}
	}
}

func TestAWorkspaceMayAskForLess(t *testing.T) {
	got := load(t, scratch(t, `policy.approve = "all"`, "policy.approve = 'edits'\ntools.enabled = []\nbudget.max_cost = 1\nchecks.files = ['a']"))
	if e := got.Engine; e.Approve != engine.ApproveEdits || e.Tools == nil || len(e.Tools) > 0 || e.Budget.Cost != 1 || len(e.Checks.Files) != 1 || got.Warnings != nil {
		t.Errorf("got %+v", got)
	}
}
