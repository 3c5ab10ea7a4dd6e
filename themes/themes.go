// Package themes is the only place that names a colour. A theme is one TOML file in this folder.
//
// Themes set foregrounds only, so the terminal keeps its own background and plain text its own colour.
// lipgloss picks the form of each colour that the terminal can show, and none under NO_COLOR.
package themes

import (
	"embed"
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/pelletier/go-toml/v2"
)

//go:embed *.toml
var files embed.FS

// Theme is a palette, by what each colour is for. A console shares one and changes it in place,
// so whatever keeps drawn text must draw it again when Name changes.
type Theme struct {
	Name string
	Dark bool   // made for a dark background
	Code string // the chroma style of code blocks

	Muted lipgloss.Style // secondary text
	Faint lipgloss.Style // rules, empty bars and the like: too pale for text that must be read

	Accent, Success, Warning, Danger lipgloss.Style
	Added, Removed                   lipgloss.Style // in diffs
}

type palette struct {
	Dark bool
	Code string

	Muted, Faint, Accent, Success, Warning, Danger, Added, Removed colour
}

// colour is chosen by hand at each depth, since the nearest of 16 colours is often unreadable.
type colour struct{ Hex, ANSI256, ANSI string }

func (c colour) style() lipgloss.Style {
	return lipgloss.NewStyle().Foreground(lipgloss.CompleteColor{TrueColor: c.Hex, ANSI256: c.ANSI256, ANSI: c.ANSI})
}

// Names lists the themes in alphabetical order.
func Names() []string {
	entries, _ := files.ReadDir(".") // embedded, so it is there
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".toml")
	}
	return names
}

// Load returns the theme with one of those names.
func Load(name string) (*Theme, error) {
	file, err := files.Open(name + ".toml")
	if err != nil {
		return nil, fmt.Errorf("no theme %q; choose one of: %s", name, strings.Join(Names(), ", "))
	}
	defer file.Close()
	var p palette
	if err := toml.NewDecoder(file).DisallowUnknownFields().Decode(&p); err != nil {
		return nil, fmt.Errorf("theme %q: %w", name, err)
	}
	return &Theme{
		Name: name, Dark: p.Dark, Code: p.Code,
		Muted: p.Muted.style(), Faint: p.Faint.style(), Accent: p.Accent.style(),
		Success: p.Success.style(), Warning: p.Warning.style(), Danger: p.Danger.style(),
		Added: p.Added.style(), Removed: p.Removed.style(),
	}, nil
}
