package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := writeAtomically(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func TestEachLayerAddsChecks(t *testing.T) {
	from := scratch(t, "checks.files = ['a']\nchecks.commands = ['make']", "checks.files = ['b', 'a']\nchecks.commands = []")
	from.Flags = []Flag{{Name: "--expect", Key: "checks.files", Value: []string{"c,d"}}}
	if got := load(t, from).Engine.Checks; !slices.Equal(got.Files, []string{"a", "b", "c,d"}) || !slices.Equal(got.Commands, []string{"make"}) {
		t.Errorf("got %+v", got)
	}
}

func TestASchemaArrivesHoweverItWasSaved(t *testing.T) {
	const schema = "{\r\n  \"title\": \"你好\"\r\n}"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(schema)
	for _, text := range []string{schema, "\ufeff" + schema, wide} {
		from := scratch(t, "", "checks.schema = 's.json'")
		save(t, filepath.Join(from.Workspace, "s.json"), text)
		if got := load(t, from).Engine.Checks.Schema; string(got) != `{"title":"你好"}` {
			t.Errorf("%q arrived as %s", text, got)
		}
	}
}

func TestAConfigsSchemaIsASoundFileInTheWorkspace(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "s.json")
	save(t, outside, "{}")
	for name, want := range map[string]string{
		"absent": "cannot be read", "link": "cannot be read", outside: "inside the workspace", ".reins": "not an ordinary file",
		"bad": "is not a valid JSON Schema", "huge": "is over 1 MB",
	} {
		from := scratch(t, "", "checks.schema = '"+name+"'")
		save(t, filepath.Join(from.Workspace, "bad"), `{"type": "text"}`)
		save(t, filepath.Join(from.Workspace, "huge"), "{}"+strings.Repeat(" ", maxSchemaSize))
		if err := os.Symlink(outside, filepath.Join(from.Workspace, "link")); err != nil {
			t.Skip(err)
		}
		if _, err := Load(from); !strings.Contains(fmt.Sprint(err), "checks.schema "+name) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", name, err)
		}
		from.Schema = outside
		if got := load(t, from).Engine.Checks.Schema; string(got) != "{}" {
			t.Errorf("%s: the flag gave %s", name, got)
		}
	}
}

func TestAPauseFollowsItsHint(t *testing.T) {
	c := load(t, scratch(t, "[guards]\nrepeat = false\nrepeat_pause = 9\nstall = 0\nbreaker = true", ""))
	if g := c.Engine.Guards; g.RepeatPause != 0 || g.StallPause != 0 || g.Breaker != 5 || c.Warnings != nil {
		t.Errorf("got %+v, %q", g, c.Warnings)
	}
	if c = load(t, scratch(t, "guards.stall = 20", "")); !strings.Contains(fmt.Sprint(c.Warnings), "stall_pause is 10, so a task pauses before its hint at guards.stall = 20") {
		t.Errorf("got %q", c.Warnings)
	}
}

func TestACostLimitWarnsOfModelsWithNoPrice(t *testing.T) {
	const models = "model = { name = 'a', small = 'b', large = 'b', prices.a = { input = 1, output = 1 } }\n"
	if got := load(t, scratch(t, models, "")).Unpriced(); got != nil {
		t.Errorf("with no limit: %q", got)
	}
	if got := load(t, scratch(t, models+"budget.max_cost = 1", "")).Unpriced(); len(got) != 1 || !strings.Contains(got[0], `"b"`) {
		t.Errorf("got %q", got)
	}
}
