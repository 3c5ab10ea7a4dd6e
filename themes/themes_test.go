package themes_test

import (
	"io"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"agent/reins/themes"
)

func load(t *testing.T, shelf themes.Catalog, name string) *themes.Theme {
	t.Helper()
	theme, err := shelf.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return theme
}

func forms(style lipgloss.Style) lipgloss.CompleteColor {
	return style.GetForeground().(lipgloss.CompleteColor)
}

// eachStyle visits every style of every theme, on both kinds of terminal.
func eachStyle(t *testing.T, check func(theme *themes.Theme, role string, style lipgloss.Style)) {
	for _, name := range (themes.Catalog{}).Names() {
		for _, light := range []bool{false, true} {
			theme := load(t, themes.Catalog{Light: light}, name)
			for field, value := range reflect.ValueOf(*theme).Fields() {
				if style, ok := value.Interface().(lipgloss.Style); ok {
					check(theme, field.Name, style)
				}
			}
		}
	}
}

func linear(colour string) [3]float64 {
	r, g, b := termenv.ConvertToRGB(termenv.TrueColor.Color(colour)).LinearRgb()
	return [3]float64{r, g, b}
}

// contrast is WCAG's ratio.
func contrast(one, other string) float64 {
	level := func(c [3]float64) float64 { return 0.2126*c[0] + 0.7152*c[1] + 0.0722*c[2] + 0.05 }
	a, b := level(linear(one)), level(linear(other))
	return max(a, b) / min(a, b)
}

func TestColoursCanBeRead(t *testing.T) {
	eachStyle(t, func(theme *themes.Theme, role string, style lipgloss.Style) {
		least, leastFaint := 4.5, 3.0
		if strings.HasPrefix(theme.Name, "contrast") {
			least, leastFaint = 7, 4.5
		}
		if role == "Faint" {
			least = leastFaint
		}
		// Few terminals are pure black or white. The 16 are whatever the terminal makes them, so they are held to less.
		pure, usual := "#ffffff", "#f8f5ec"
		if theme.Dark {
			pure, usual = "#000000", "#1e1e1e"
		}
		colour := forms(style)
		for _, form := range []string{colour.TrueColor, colour.ANSI256, colour.ANSI} {
			background, want := usual, least
			if form == colour.ANSI {
				background, want = pure, 2.4
			}
			if got := contrast(form, background); got < want {
				t.Errorf("%s, %s: %s has contrast %.1f, want %.1f", theme.Name, role, form, got, want)
			}
		}
	})
}

// The matrices are Machado, Oliveira and Fernandes's (2009), for eyes that lack one kind of cone.
func TestTheColourblindThemesKeepStatesApart(t *testing.T) {
	for eyes, m := range map[string][3][3]float64{
		"protanopia":   {{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}},
		"deuteranopia": {{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}},
		"tritanopia":   {{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}},
	} {
		apart := func(one, other lipgloss.Style) (distance float64) {
			for _, row := range m {
				seen := func(c [3]float64) float64 { return math.Sqrt(max(0, row[0]*c[0]+row[1]*c[1]+row[2]*c[2])) }
				distance = math.Hypot(distance, seen(linear(forms(one).TrueColor))-seen(linear(forms(other).TrueColor)))
			}
			return distance
		}
		for _, name := range []string{"colourblind-dark", "colourblind-light"} {
			theme := load(t, themes.Catalog{}, name)
			good := min(apart(theme.Added, theme.Removed), apart(theme.Success, theme.Danger), apart(theme.Success, theme.Warning))
			if bad := apart(theme.Warning, theme.Danger); good < 0.4 || bad < 0.15 {
				t.Errorf("%s, with %s: good is %.2f from bad, and a warning %.2f from a danger", name, eyes, good, bad)
			}
		}
	}
}

func TestColoursSuitTheTerminal(t *testing.T) {
	eachStyle(t, func(theme *themes.Theme, role string, style lipgloss.Style) {
		render := func(profile termenv.Profile) string {
			renderer := lipgloss.NewRenderer(io.Discard)
			renderer.SetColorProfile(profile)
			return style.Renderer(renderer).Render("x")
		}
		none, basic, indexed := render(termenv.Ascii), render(termenv.ANSI), render(termenv.ANSI256)
		suits := strings.HasPrefix(indexed, "\x1b[38;5;")
		if strings.HasPrefix(theme.Name, "terminal") {
			suits = indexed == basic && render(termenv.TrueColor) == basic
		}
		if none != "x" || basic == "x" || strings.Contains(basic, ";") || !suits {
			t.Errorf("%s, %s: %q without colour, %q with 16, %q with 256", theme.Name, role, none, basic, indexed)
		}
	})
}

func TestUnknownThemeListsTheOthers(t *testing.T) {
	for _, name := range []string{"", "solar", "../dark"} {
		if _, err := (themes.Catalog{}).Load(name); err == nil || !strings.Contains(err.Error(), "dark, ember") {
			t.Errorf("Load(%q): %v", name, err)
		}
	}
}
