package termtest

import (
	"cmp"
	"fmt"
	"html"
	"image/color"
	"os"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

// A cell and the border round the window, in pixels.
const cellWidth, cellHeight, border = 9, 19, 12

// The picture's terminal is dark.
var paper, ink color.Color = color.RGBA{0x16, 0x18, 0x1d, 0xff}, color.RGBA{0xd8, 0xdc, 0xe2, 0xff}

// Picture saves the screen as an SVG at path once it is still, but only with -update.
func (t *Terminal) Picture(path string) {
	t.t.Helper()
	if *update {
		t.still(nil)
		t.check(os.WriteFile(path, []byte(t.svg()), 0o644))
	}
}

func (t *Terminal) svg() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d"`+
		` font-family="Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="15">`+"\n",
		t.emulator.Width()*cellWidth+2*border, t.emulator.Height()*cellHeight+2*border)
	fmt.Fprintf(&out, `<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", hex(paper))
	for y := range t.emulator.Height() {
		for _, s := range t.spans(y) {
			out.WriteString(s.svg())
		}
	}
	return out.String() + "</svg>\n"
}

// span is neighbouring cells of one style. Each is placed by itself, so that columns line up in any font.
type span struct {
	x, y, width int
	text        string
	style       uv.Style
}

func (t *Terminal) spans(y int) (spans []span) {
	for x := range t.emulator.Width() {
		cell := t.emulator.CellAt(x, y)
		if cell.Width == 0 || cell.Content == " " {
			continue
		}
		if len(spans) > 0 {
			last := &spans[len(spans)-1]
			// SVG would fold a wider gap into one space.
			if gap := x - last.x - last.width; gap <= 1 && last.style.Equal(&cell.Style) {
				last.text += strings.Repeat(" ", gap) + cell.Content
				last.width += gap + cell.Width
				continue
			}
		}
		spans = append(spans, span{x, y, cell.Width, cell.Content, cell.Style})
	}
	return spans
}

// svg draws the colour, weight and slant of the text, which is all that the picture needs.
func (s span) svg() string {
	var look string
	if s.style.Attrs&uv.AttrBold != 0 {
		look += ` font-weight="bold"`
	}
	if s.style.Attrs&uv.AttrItalic != 0 {
		look += ` font-style="italic"`
	}
	return fmt.Sprintf(`<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n",
		border+s.x*cellWidth, border+s.y*cellHeight+cellHeight*3/4, s.width*cellWidth, hex(cmp.Or(s.style.Fg, ink)), look, html.EscapeString(s.text))
}

func hex(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
