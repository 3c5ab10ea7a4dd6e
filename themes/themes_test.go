package themes_test

import (
	"io"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v2/styles"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"agent/reins/themes"
)

func eachStyle(t *testing.T, check func(t *testing.T, theme *themes.Theme, role string, style lipgloss.Style)) {
	for _, name := range themes.Names() {
		theme, err := themes.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		for role, style := range map[string]lipgloss.Style{
			"muted": theme.Muted, "faint": theme.Faint, "accent": theme.Accent, "success": theme.Success,
			"warning": theme.Warning, "danger": theme.Danger, "added": theme.Added, "removed": theme.Removed,
		} {
			t.Run(name+"/"+role, func(t *testing.T) { check(t, theme, role, style) })
		}
	}
}

// contrast is WCAG's ratio, against black or white.
func contrast(colour termenv.Color, onBlack bool) float64 {
	r, g, b := termenv.ConvertToRGB(colour).LinearRgb()
	ratio := (0.2126*r + 0.7152*g + 0.0722*b + 0.05) / 1.05
	if onBlack {
		return ratio * 21
	}
	return 1 / ratio
}

func TestColoursCanBeRead(t *testing.T) {
	eachStyle(t, func(t *testing.T, theme *themes.Theme, role string, style lipgloss.Style) {
		colour := style.GetForeground().(lipgloss.CompleteColor)
		least := 4.5
		if role == "faint" {
			least = 3
		}
		// The 16 are whatever the terminal makes them, so they are held to less.
		for value, want := range map[string]float64{colour.TrueColor: least, colour.ANSI256: least, colour.ANSI: 3} {
			if got := contrast(termenv.TrueColor.Color(value), theme.Dark); got < want {
				t.Errorf("%s has contrast %.1f, want %.1f", value, got, want)
			}
		}
	})
}

func TestColoursSuitTheTerminal(t *testing.T) {
	eachStyle(t, func(t *testing.T, _ *themes.Theme, _ string, style lipgloss.Style) {
		render := func(profile termenv.Profile) string {
			renderer := lipgloss.NewRenderer(io.Discard)
			renderer.SetColorProfile(profile)
			return style.Renderer(renderer).Render("x")
		}
		if got := render(termenv.Ascii); got != "x" {
			t.Errorf("without colour: %q", got)
		}
		if got := render(termenv.ANSI); got == "x" || strings.Contains(got, ";") {
			t.Errorf("with 16 colours: %q", got)
		}
		if got := render(termenv.ANSI256); !strings.HasPrefix(got, "\x1b[38;5;") {
			t.Errorf("with 256 colours: %q", got)
		}
	})
}

func TestCodeStylesExist(t *testing.T) {
	for _, name := range themes.Names() {
		if theme, _ := themes.Load(name); styles.Registry[theme.Code] == nil {
			t.Errorf("%s: chroma has no style %q", name, theme.Code)
		}
	}
}

func TestUnknownThemeListsTheOthers(t *testing.T) {
	for _, name := range []string{"", "solar", "../dark"} {
		if _, err := themes.Load(name); err == nil || !strings.Contains(err.Error(), "dark, light") {
			t.Errorf("Load(%q): %v", name, err)
		}
	}
}
