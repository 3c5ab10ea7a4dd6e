package config

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestAFaultNamesItsLineAndWhatIsExpected(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"[model]\n\nnaem = 'x'", `:3: unknown key "naem" in [model]; did you mean name?`},
		{"[ui]\napprove = 'all'", `:2: unknown key "approve" in [ui]; did you mean approve, under [policy]?`},
		{"base_url = 'x'", `:1: unknown key "base_url"; did you mean base_url, under [model]?`},
		{"\n[budgets]", `:2: unknown key "budgets"; did you mean [budget]?`},
		{"[weather]", `the tables are budget, checks, guards, hooks, memory, model, policy, sandbox, tools, trace, ui`},
		{"ui.colour = 1", `[ui] has mouse, notify, reasoning, theme`},
		{`"ui.mouse" = true`, `:1: unknown key "ui.mouse"`},
		{"ui.mouse = true\nui.mose = true", `:2: unknown key "mose"`},
		{"\nui = { mouse = true, them = 'dark' }", `:2: unknown key "them"`},
		{"\n[model.prices]\nx = 1", `:3: model.prices has "x", whose price must be like`},
		{"[model.prices.x]\ninput = 1", `:1: model.prices has "x", whose price must be like`},
		{"model.prices.x = { input = 1, output = 1, cache = 1 }", `whose price must be like`},
		{"model.prices.x = { input = -1, output = 1 }", `whose input must be a number from 0`},
		{"model.prices.qwen2.5 = { input = 1, output = 1 }", `a name with a dot needs quotes`},
		{"budget.max_cost = inf", `must be a number from 0`},
		{"guards.repeat = 1", `from 2 to 1000, or false`},
		{"guards.babble = 3", `must be true or false`},
		{"guards.damage = 'yes'", `must be one of "auto", "on", "off"`},
		{"checks.commands = 'make'", `must be a list`},
		{"checks.files = ['a', ' ']", `checks.files cannot be given blank text`},
		{"model = 'qwen'", `:1: model must be a table: write [model]`},
		{"[[tools]]", `:1: tools must be a table`},
		{"[ui]\nmouse = 'yes'\ntheme = 3", `:2: ui.mouse must be true or false`},
		{"ui.theme = 'pink'", `ui.theme must be one of "auto", "colourblind-dark",`},
		{"policy.approve = ['all']", `policy.approve must be one of "read", "ask", "edits", "all"`},
		{"model.name.first = 'x'", `model.name must be text`},
		{"budget.max_rounds = 0", `must be a whole number from 1 to`},
		{"budget.max_tokens = 1.5", `must be a whole number`},
		{"model.retries = 101", `from 0 to 100`},
		{"model.retries = '3'", `from 0 to 100, without quotes`},
		{"[model]\nname = “qwen”", `:2:8: not valid TOML: unexpected character U+201C '“'`},
		{"budget.max_time = 60", `must be a duration such as "90s"`},
		{"tools.timeout = '-1s'", `above zero`},
		{"model.idle_timeout = '2 minutes'", `must be a duration`},
		{"model.keep_alive = -1", `"-1s" for ever`},
		{"model.temperature = nan", `from 0 to 2`},
		{"model.think = 'hard'", `"high", "xhigh", "max", or true or false`},
		{"model.base_url = 'ftp://box'", `must be an address`},
		{"model.base_url = 11434", `must be text`},
		{"model.api_key_env = 'sk-hush'", `not be the key itself`},
		{"model.headers = 'X: hush'", `must be a table`},
		{"[model.headers]\nA = '1'\n'B c' = 'hush'", `:3: model.headers has "B c", which cannot name a header`},
		{"[model.headers]\nA = \"hush\\r\\nB: 2\"", `:2: model.headers has "A", whose value must be one line`},
		{"[model.headers]\nA = '1'\na = '2'", `:3: model.headers has "a", which it also has`},
		{"[tools]\nenabled = [\n'search',\n'bash']", `:4: tools.enabled has "bash", which is no tool; the tools are read_file`},
		{"[tools]\nenabled = [7]", `:2: tools.enabled has "7"`},
		{"[model]\nname = qwen", `:2:8: not valid TOML`},
		{"[model]\nname = 'a'\nname = 'b'", `:3:1: not valid TOML`},
		{"[model]\nname = 'caf\xe9'", `:2:12: not valid TOML: invalid UTF-8`},
		{strings.Repeat("#", maxFileSize+1), ` is over 128 KB`},
	} {
		_, err := Load(scratch(t, c.text, ""))
		if message := fmt.Sprint(err); !strings.HasPrefix(message, UserFile()) || !strings.Contains(message, c.want) || strings.Contains(message, "hush") {
			t.Errorf("%.60q\n got %s\nwant %s", c.text, message, c.want)
		}
	}
}

func TestAWorkspacesFileMustBeAFile(t *testing.T) {
	from := scratch(t, "", "")
	if err := os.MkdirAll(filepath.Join(from.Workspace, ".reins", fileName), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(from); err == nil || !strings.Contains(err.Error(), "not an ordinary file") {
		t.Errorf("got %v", err)
	}
}

func FuzzEveryFaultHasALine(f *testing.F) {
	f.Add(example(f))
	f.Add(everyKey)
	f.Add("model = { headers = { '' = [{ a.b = 'c' }] } }\n[[ui.x]]")
	hasLine := regexp.MustCompile(`^f:[1-9]\d*:`)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parse("f", []byte(text))
		if err == nil {
			_, err = parsed.apply(new(defaults()), allowAll)
		}
		if err != nil && !hasLine.MatchString(err.Error()) {
			t.Error(err)
		}
	})
}
