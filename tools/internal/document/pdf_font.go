package document

import (
	"iter"
	"strings"
	"unicode"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/unicode/norm"
)

// font caches a font's widths and letters, since the library parses the font again for each lookup.
type font struct {
	encoding   pdf.TextEncoding
	codeLength int             // in bytes
	widths     map[int]float64 // in thousandths of the font's size
	usualWidth float64
	letters    map[string]string
}

func newFont(v pdf.Value) *font {
	f := &font{encoding: (&pdf.Font{V: v}).Encoder(), codeLength: 1, widths: map[int]float64{}, usualWidth: 500, letters: map[string]string{}}
	if v.Key("Subtype").Name() != "Type0" {
		scale := 1.0
		if own := v.Key("FontMatrix"); own.Len() > 0 {
			scale = 1000 * own.Index(0).Float64()
		}
		f.setWidths(int(v.Key("FirstChar").Int64()), v.Key("Widths"), scale)
		return f
	}
	f.codeLength, f.usualWidth = 2, 1000
	glyphs := v.Key("DescendantFonts").Index(0)
	if usual := glyphs.Key("DW"); !usual.IsNull() {
		f.usualWidth = usual.Float64()
	}
	// Each run is "first [width ...]" or "first last width".
	for runs, i := glyphs.Key("W"), 0; i+1 < runs.Len(); i += 2 {
		first, next := int(runs.Index(i).Int64()), runs.Index(i+1)
		if next.Kind() == pdf.Array {
			f.setWidths(first, next, 1)
			continue
		}
		i++
		for code := max(first, 0); code <= min(int(next.Int64()), 0xFFFF); code++ {
			f.widths[code] = runs.Index(i + 1).Float64()
		}
	}
	return f
}

func (f *font) setWidths(first int, widths pdf.Value, scale float64) {
	for i := range widths.Len() {
		f.widths[first+i] = scale * widths.Index(i).Float64()
	}
}

// glyphs gives the letters of each glyph in a string, and its width as a share of the font's size.
func (f *font) glyphs(raw string) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for ; len(raw) >= f.codeLength; raw = raw[f.codeLength:] {
			code := 0
			for i := range f.codeLength {
				code = code<<8 | int(raw[i])
			}
			width, listed := f.widths[code]
			if !listed {
				width = f.usualWidth
			}
			if !yield(f.decode(raw[:f.codeLength]), width/1000) {
				return
			}
		}
	}
}

func (f *font) decode(code string) string {
	letters, known := f.letters[code]
	if !known {
		letters = strings.TrimFunc(strings.ToValidUTF8(f.encoding.Decode(code), "\uFFFD"), unicode.IsControl)
		if strings.ContainsAny(letters, "ﬀﬁﬂﬃﬄ") { // a search for "file" must find it
			letters = norm.NFKC.String(letters)
		}
		f.letters[code] = letters
	}
	return letters
}
