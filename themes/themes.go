// Package themes is the only place that names a colour. A theme is one TOML file, in this folder or in the user's.
//
// Themes set foregrounds only, so the terminal keeps its own background and plain text its own colour.
// lipgloss picks the form of each colour that the terminal can show, and none under NO_COLOR.
package themes

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
)

//go:embed *.toml
var builtin embed.FS

const extension = ".toml"

// Theme is a palette, by what each colour is for. A console shares one and changes it in place,
// so whatever keeps drawn text must draw it again when Name changes.
type Theme struct {
	Name  string
	About string // a few words, from its file
	Dark  bool   // made for a dark background

	Muted lipgloss.Style // secondary text
	Faint lipgloss.Style // rules, empty bars and the like: too pale for text that must be read

	Accent, Success, Warning, Danger lipgloss.Style
	Added, Removed                   lipgloss.Style // in diffs

	Keyword, String, Number, Comment, Function, Type lipgloss.Style // in code
}

// Catalog is the built-in themes and the user's own, which replace those of the same name.
type Catalog struct {
	Folder string // of the user's; it need not exist
	Light  bool   // the terminal's background, for a theme that is made for either
}

// Names lists the themes in alphabetical order.
func (c Catalog) Names() []string {
	entries, _ := builtin.ReadDir(".") // embedded, so it is there
	own, _ := os.ReadDir(c.Folder)
	var names []string
	for _, entry := range slices.Concat(entries, own) {
		if name, isTheme := strings.CutSuffix(entry.Name(), extension); isTheme && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Load returns the theme with one of those names.
func (c Catalog) Load(name string) (*Theme, error) {
	if names := c.Names(); !slices.Contains(names, name) {
		return nil, fmt.Errorf("no theme %q; choose one of: %s", name, strings.Join(names, ", "))
	}
	f, err := c.read(name)
	if err != nil {
		return nil, err
	}
	dark := !c.Light
	if f.Dark != nil {
		dark = *f.Dark
	} else {
		name += " (" + For(dark) + ")" // its colours depend on that
	}
	base, err := Catalog{}.read(For(dark))
	if err != nil {
		return nil, err
	}
	theme := f.over(base)
	theme.Name, theme.Dark = name, dark
	return theme, nil
}

// For names the usual theme for a background.
func For(dark bool) string {
	if dark {
		return "dark"
	}
	return "light"
}

func (c Catalog) read(name string) (file, error) {
	name += extension
	if c.Folder != "" {
		if f, err := readFile(os.DirFS(c.Folder), name, filepath.Join(c.Folder, name)); !errors.Is(err, fs.ErrNotExist) {
			return f, err
		}
	}
	return readFile(builtin, name, name)
}
