//go:build unix

package ui_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

// How each theme's accent is sent to a terminal with true colour.
const (
	darkAccent  = "38;2;130;177;232"
	lightAccent = "38;2;31;95;174"
	emberAccent = "38;2;240;162;107"
	ownAccent   = "38;2;255;0;255"
)

func colourful(t *testing.T) *user {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.env = append(u.env, "COLORTERM=truecolor")
	return u
}

// waitForColour waits until the name in the header was last drawn in this colour.
func waitForColour(screen *termtest.Terminal, heading, colour string) {
	drawn := regexp.MustCompile(`\x1b\[([\d;]+)m` + heading)
	screen.Until(heading+" in "+colour, func(shown string) bool {
		all := drawn.FindAllStringSubmatch(screen.Output(), -1)
		return strings.Contains(shown, heading) && len(all) > 0 && strings.HasSuffix(all[len(all)-1][1], colour)
	})
}

func tryTheme(screen *termtest.Terminal, name string) {
	send(screen, "/theme")
	screen.WaitFor("enter keep")
	selected := func(shown string) (theme string) { // a frame may arrive in parts, so it is "" while none or two are marked
		if marked := regexp.MustCompile(`▸ (\S+)`).FindAllStringSubmatch(shown, -1); len(marked) == 1 {
			theme = marked[0][1]
		}
		return theme
	}
	for now, last := "", ""; ; last = now {
		screen.Until("the next theme", func(shown string) bool {
			now = selected(shown)
			return now != "" && now != last
		})
		if now == name {
			return
		}
		screen.Press(termtest.Down)
	}
}

func TestTheThemeMatchesTheTerminal(t *testing.T) {
	u := colourful(t)
	waitForColour(u.console(), "reins", darkAccent)
	waitForColour(termtest.Start(t, u.command(), 80, 24, termtest.Light), "reins", lightAccent)
}

func TestTryingAThemeAndKeepingIt(t *testing.T) {
	u := colourful(t)
	const settings = "[ui]\ntheme = 'dark' # mine\n"
	u.configure(settings)
	screen := u.console()
	tryTheme(screen, "ember")
	waitForColour(screen, "Themes", emberAccent)
	screen.Golden("themes")
	screen.Press(termtest.Esc)
	waitForColour(screen, "reins", darkAccent)

	tryTheme(screen, "ember")
	screen.Press(termtest.Enter)
	waitForColour(screen, "reins", emberAccent)
	eventually(t, "it is remembered", func() bool { return strings.Contains(u.read(filepath.Join(u.home, "choices.json")), "ember") })
	waitForColour(u.console(), "reins", emberAccent)
	if got := u.read(filepath.Join(u.home, "config.toml")); got != settings {
		t.Errorf("the config became %q", got)
	}
	u.configure("ui.theme = 'light'") // the later word
	waitForColour(u.console(), "reins", lightAccent)
}

func TestAThemeOfOnesOwn(t *testing.T) {
	u := colourful(t)
	mine := filepath.Join(u.home, "themes", "mine.toml")
	u.write(mine, "dark = true\naccent = '#ff00f'")
	screen := u.console()
	tryTheme(screen, "mine")
	screen.WaitFor("a colour is like")
	screen.Press(termtest.Enter, termtest.Esc)
	screen.WaitGone("enter keep")
	screen.WaitFor("Send a message")
	waitForColour(screen, "reins", darkAccent)

	u.write(mine, "dark = true\naccent = '#ff00ff'")
	tryTheme(screen, "mine")
	screen.Press(termtest.Enter)
	waitForColour(screen, "reins", ownAccent)
	eventually(t, "it is remembered", func() bool { return strings.Contains(u.read(filepath.Join(u.home, "choices.json")), "mine") })

	u.write(mine, "\nacent = 'red'")
	u.console().WaitFor("the theme that you picked is not in use")
	u.configure("ui.theme = 'mine'")
	screen = termtest.Start(t, u.command(), 200, 24)
	screen.WaitFor(mine + `:2: unknown key "acent"`)
	if status := screen.Wait(); status != 2 {
		t.Errorf("exit status %d", status)
	}
}

func TestFewColoursOrNone(t *testing.T) {
	const basic = `^(0|1|2|3|4|7|[39][0-7])?$`
	for name, c := range map[string]struct{ env, theme, allowed, code string }{
		"16 colours":     {"TERM=linux", "auto", basic, "\x1b[95mfunc"},
		"terminal theme": {"COLORTERM=truecolor", "terminal", basic, "\x1b[95mfunc"},
		"NO_COLOR":       {"NO_COLOR=1", "ember", `^(0|1|2|3|4|7)?$`, "func total"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, fakemodel.OpenAI)
			u.configure("ui.theme = '" + c.theme + "'")
			u.model.Script(writeFile("a.go", "package a // empty\n"), fakemodel.Say("See `total`:\n```go\nfunc total() int { return 1 }\n```\nThe end."))
			cmd := u.command()
			cmd.Path, cmd.Args = "/usr/bin/env", slices.Concat([]string{"env", c.env}, cmd.Args, []string{"--approve", "edits", "write a.go"})
			screen := termtest.Start(t, cmd, 80, 24)
			screen.WaitFor("The end.")
			if !strings.Contains(screen.Output(), c.code) {
				t.Errorf("no %q in %q", c.code, screen.Output())
			}
			tryTheme(screen, c.theme)
			allowed := regexp.MustCompile(c.allowed)
			for _, style := range regexp.MustCompile(`\x1b\[([\d;:]*)m`).FindAllStringSubmatch(screen.Output(), -1) {
				if slices.ContainsFunc(strings.Split(style[1], ";"), func(part string) bool { return !allowed.MatchString(part) }) {
					t.Fatalf("it sent %q", style[0])
				}
			}
		})
	}
}
