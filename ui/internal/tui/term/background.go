package term

import (
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// replyWait is how long a slow or silent terminal holds up the first frame.
var replyWait = 20 * time.Millisecond

// background is used only by the goroutine that calls Run.
var background struct {
	changed               func()
	asked, answered, dark bool
}

// DarkBackground reports whether the terminal's background is dark: by its own answer, else by COLORFGBG, else true.
func DarkBackground() bool {
	if background.answered {
		return background.dark
	}
	// COLORFGBG ends with the background's number. Of the 16 colours, 7 and 9 to 15 are light.
	hint := os.Getenv("COLORFGBG")
	number, err := strconv.Atoi(hint[strings.LastIndexByte(hint, ';')+1:])
	return err != nil || number < 7 || number == 8 || number > 15
}

// WatchBackground makes the next Run ask the terminal. If the answer changes DarkBackground, changed is called:
// before the first frame as a rule, and between two updates if the terminal is far away.
func WatchBackground(changed func()) { background.changed = changed }

// backgroundReply is the terminal's name for its background colour.
type backgroundReply string

func (reply backgroundReply) learn() {
	colour := ansi.XParseColor(string(reply))
	if colour == nil || !background.asked {
		return
	}
	was := DarkBackground()
	r, g, b, _ := colour.RGBA()
	background.answered, background.dark = true, (299*r+587*g+114*b)/1000 < 0x8000 // its luma
	if background.dark != was {
		background.changed()
	}
}
