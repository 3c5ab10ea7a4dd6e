package themes_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"
	"golang.org/x/text/encoding/unicode"

	"agent/reins/themes"
)

func shelfWith(t *testing.T, name, text string) themes.Catalog {
	t.Helper()
	shelf := themes.Catalog{Folder: t.TempDir()}
	if err := os.WriteFile(filepath.Join(shelf.Folder, name+".toml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return shelf
}

func TestAUsersThemeNeedsOnlyWhatDiffers(t *testing.T) {
	const text = "dark = false\naccent = \"#AF005F\"\ndanger = \"bright-red\"\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	light := load(t, themes.Catalog{}, "light")
	for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSpace(text), wide} {
		theme := load(t, shelfWith(t, "mine", saved), "mine")
		accent := lipgloss.CompleteColor{TrueColor: "#af005f", ANSI256: "125", ANSI: forms(light.Accent).ANSI}
		if forms(theme.Accent) != accent || forms(theme.Danger).TrueColor != "9" || forms(theme.Keyword) != forms(light.Keyword) {
			t.Errorf("%q gave %v, %v and %v", saved, forms(theme.Accent), forms(theme.Danger), forms(theme.Keyword))
		}
	}
}

func TestAThemeForEitherBackgroundFollowsTheTerminal(t *testing.T) {
	shelf := shelfWith(t, "ember", "") // and replaces the built-in one
	onDark := load(t, shelf, "ember")
	shelf.Light = true
	onLight := load(t, shelf, "ember")
	if onDark.Name == onLight.Name || forms(onDark.Muted) != forms(load(t, shelf, "dark").Muted) ||
		forms(onLight.Muted) != forms(load(t, shelf, "light").Muted) {
		t.Errorf("%s has %v, and %s has %v", onDark.Name, forms(onDark.Muted), onLight.Name, forms(onLight.Muted))
	}
}

func TestAFaultNamesTheFileAndLine(t *testing.T) {
	for line, want := range map[string]string{
		`acent = "#112233"`:           `:2: unknown key "acent"; a theme has about,`,
		`accent = "#12345"`:           `:2: a colour is like "#82b1e8"`,
		`accent = "#12g456"`:          `:2: a colour is like`,
		`accent = "teal"`:             `:2: a colour is like`,
		`accent = "red blue"`:         `:2: a colour is like`,
		`accent = ""`:                 `:2: a colour is like`,
		`accent = 6`:                  `:2: `,
		`accent = { hex = "#112233"}`: `:2: `,
		`accent = #112233`:            `:2: `,
		`dark = "yes"`:                `:2: dark and basic are true or false`,
		`muted = "blue"`:              `:2: `,
		`[colours]`:                   `:2: unknown key "colours"`,
		strings.Repeat("#", 70_000):   ` is no theme, which is an ordinary file of up to 64 KB`,
	} {
		shelf := shelfWith(t, "mine", "muted = \"red\"\n"+line+"\n")
		if _, err := shelf.Load("mine"); err == nil || !strings.HasPrefix(err.Error(), filepath.Join(shelf.Folder, "mine.toml")+want) {
			t.Errorf("%.40s: %v", line, err)
		}
	}
}
