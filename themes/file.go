package themes

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileSize = 64 << 10

// file is a theme as it is written. Every key may be left out.
type file struct {
	About string
	Dark  *bool
	Basic bool // keep to the terminal's 16 colours

	Muted, Faint, Accent, Success, Warning, Danger, Added, Removed colour
	Keyword, String, Number, Comment, Function, Type               colour
}

const fileKeys = "about, dark, basic, muted, faint, accent, success, warning, danger, added, removed, " +
	"keyword, string, number, comment, function and type"

// over takes what f leaves out from base.
func (f file) over(base file) *Theme {
	style := func(own, inherited colour) lipgloss.Style { return own.over(inherited).style(f.Basic) }
	return &Theme{
		About: f.About,
		Muted: style(f.Muted, base.Muted), Faint: style(f.Faint, base.Faint),
		Accent: style(f.Accent, base.Accent), Success: style(f.Success, base.Success),
		Warning: style(f.Warning, base.Warning), Danger: style(f.Danger, base.Danger),
		Added: style(f.Added, base.Added), Removed: style(f.Removed, base.Removed),
		Keyword: style(f.Keyword, base.Keyword), String: style(f.String, base.String),
		Number: style(f.Number, base.Number), Comment: style(f.Comment, base.Comment),
		Function: style(f.Function, base.Function), Type: style(f.Type, base.Type),
	}
}

// readFile calls the file path in its errors.
func readFile(folder fs.FS, name, path string) (f file, err error) {
	if info, err := fs.Stat(folder, name); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		return f, fmt.Errorf("%s is no theme, which is an ordinary file of up to %d KB", path, maxFileSize>>10)
	}
	saved, err := fs.ReadFile(folder, name)
	if err != nil {
		return f, fmt.Errorf("%s cannot be read: %w", path, errors.Unwrap(err))
	}
	text := transform.NewReader(bytes.NewReader(saved), unicode.BOMOverride(transform.Nop))
	if err := toml.NewDecoder(text).DisallowUnknownFields().Decode(&f); err != nil {
		return f, explain(path, err)
	}
	return f, nil
}

func explain(path string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("%s:%d: unknown key %.60q; a theme has %s", path, line, strings.Join(first.Key(), "."), fileKeys)
	}
	fault := strings.TrimPrefix(err.Error(), "toml: ")
	if strings.HasPrefix(fault, "cannot ") { // the decoder's words name Go types
		fault = `dark and basic are true or false, and the rest are text in quotes, such as "#82b1e8"`
	}
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := placed.Position()
		path = fmt.Sprintf("%s:%d", path, line)
	}
	return fmt.Errorf("%s: %s", path, fault)
}
