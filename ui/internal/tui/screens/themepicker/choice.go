package themepicker

import (
	"agent/reins/themes"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/tui/term"
)

// chosen is the theme in use, and where others come from. A process has one terminal, and so one of these.
var chosen struct {
	name            string // it may be config.AutoTheme
	setting, folder string
}

// Choose loads the theme that was last picked, or else the one that c names, and keeps it matched to the terminal.
// A picked theme that no longer loads becomes one of c's warnings.
func Choose(c *config.Config) (*themes.Theme, error) {
	chosen.setting, chosen.folder = c.Theme, c.Themes
	theme := new(themes.Theme)
	// If the file has been broken since the start, the colours stay as they are.
	term.WatchBackground(func() { _ = use(chosen.name, theme) })
	if picked := config.Remembered().Themes[c.Theme]; picked != "" {
		err := use(picked, theme)
		if err == nil {
			return theme, nil
		}
		c.Warnings = append(c.Warnings, "the theme that you picked is not in use, and /theme picks another: "+err.Error())
	}
	return theme, use(c.Theme, theme)
}

func catalog() themes.Catalog {
	return themes.Catalog{Folder: chosen.folder, Light: !term.DarkBackground()}
}

func load(name string) (*themes.Theme, error) {
	if name == config.AutoTheme {
		name = themes.For(term.DarkBackground())
	}
	return catalog().Load(name)
}

func use(name string, inUse *themes.Theme) error {
	theme, err := load(name)
	if err == nil {
		chosen.name, *inUse = name, *theme
	}
	return err
}
