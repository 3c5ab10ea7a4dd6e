package themes

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/pelletier/go-toml/v2/unstable"
)

// basicNames are the first 8 of the terminal's 16 colours. The rest are the same, with "bright-" in front.
const basicNames = "black red green yellow blue magenta cyan white"

// colour is written as "#rrggbb", as the name of one of the 16, or as both.
type colour struct {
	hex   string
	basic string // its number
}

func (c *colour) UnmarshalText(text []byte) error {
	for word := range strings.FieldsSeq(strings.ToLower(string(text))) {
		name, bright := strings.CutPrefix(word, "bright-")
		switch number := slices.Index(strings.Fields(basicNames), name); {
		case isHex(word) && c.hex == "":
			c.hex = word
		case number < 0 || c.basic != "":
			return misspelt(text)
		case bright:
			c.basic = strconv.Itoa(number + 8)
		default:
			c.basic = strconv.Itoa(number)
		}
	}
	if *c == (colour{}) {
		return misspelt(text)
	}
	return nil
}

// misspelt is of the parser's own type, so that it gets a line even when the value is not in quotes.
func misspelt(text []byte) error {
	return unstable.NewParserError(text, `a colour is like "#82b1e8" or "bright-red", or one of %s`, strings.ReplaceAll(basicNames, " ", ", "))
}

func isHex(word string) bool {
	return len(word) == len("#rrggbb") && word[0] == '#' && strings.Trim(word[1:], "0123456789abcdef") == ""
}

func (c colour) over(base colour) colour {
	if c == (colour{}) {
		return base
	}
	return colour{c.hex, cmp.Or(c.basic, base.basic)}
}

func (c colour) style(basic bool) lipgloss.Style {
	forms := lipgloss.CompleteColor{TrueColor: c.basic, ANSI256: c.basic, ANSI: c.basic}
	if c.hex != "" && !basic {
		forms.TrueColor, forms.ANSI256 = c.hex, nearestIndexed(c.hex)
	}
	return lipgloss.NewStyle().Foreground(forms)
}

// nearestIndexed picks from the 240 colours that no terminal changes. The libraries' own pick turns greys purple.
func nearestIndexed(hex string) string {
	r, g, b, _ := ansi.XParseColor(hex).RGBA()
	nearest, least := 0, math.Inf(1)
	for index := 16; index < 256; index++ {
		x, y, z, _ := ansi.IndexedColor(index).RGBA()
		if d := math.Hypot(math.Hypot(float64(r)-float64(x), float64(g)-float64(y)), float64(b)-float64(z)); d < least {
			nearest, least = index, d
		}
	}
	return strconv.Itoa(nearest)
}
