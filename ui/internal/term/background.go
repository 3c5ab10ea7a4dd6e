package term

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// replyWait is how long a silent terminal holds up the start.
var replyWait = 100 * time.Millisecond

var darkBackground = sync.OnceValue(func() bool {
	if IsTerminal() {
		if colour := ansi.XParseColor(askBackground()); colour != nil {
			r, g, b, _ := colour.RGBA()
			return (299*r+587*g+114*b)/1000 < 0x8000 // its luma
		}
	}
	// COLORFGBG ends with the background's number. Of the 16 colours, 7 and 9 to 15 are light.
	hint := os.Getenv("COLORFGBG")
	number, err := strconv.Atoi(hint[strings.LastIndexByte(hint, ';')+1:])
	return err != nil || number < 7 || number == 8 || number > 15
})

// DarkBackground reports whether the terminal's background is dark: by its own answer, else by COLORFGBG, else true.
// It asks once, so call it before Run, which gets the keys that were typed meanwhile and drops an answer that comes late.
func DarkBackground() bool { return darkBackground() }
