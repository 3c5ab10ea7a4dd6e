package guard

import (
	"fmt"
	"strings"

	"agent/reins/store/journal"
)

// corrections is a guard. It tells the model what was wrong with a call that could not be read,
// and pauses the task if that goes on.
type corrections struct {
	rounds  int    // in a row in which no call was valid
	garbled string // what was wrong with the last reply, if no call could be read from it
	inBlock bool   // the fault was in the code that a guided call is followed by
}

// addReply counts a reply with calls as malformed, until one of them proves valid.
func (c *corrections) addReply(reply journal.Reply) {
	c.garbled, c.inBlock = reply.Garbled, reply.Block.Question != ""
	if c.rounds++; reply.Garbled == "" && len(reply.Calls) == 0 {
		c.rounds = 0
	}
}

func (c *corrections) add(result toolResult) {
	if result.Result.Outcome != journal.Invalid {
		c.rounds = 0
	}
}

func (c *corrections) judge(config Config, mode string) Verdict {
	const key = "corrections"
	if config.Corrections > 0 && c.rounds > config.Corrections {
		return Verdict{Guard: key, Note: fmt.Sprintf("the model's calls were malformed in %d replies in a row", c.rounds), Pause: true}
	}
	if c.garbled == "" {
		return Verdict{} // an invalid call's result is its correction
	}
	how := "Send it again in the form that the system message shows, as complete JSON."
	if mode == "native" {
		how = "Send it again as a real tool call, not as text, with its arguments as one complete JSON object."
	} else if c.inBlock {
		how = "Send it again. When you are then asked for a code block, start your reply with ``` and write no JSON call."
	}
	return Verdict{
		Guard: key, Note: "the model's call could not be read",
		Hint: fmt.Sprintf("Your call was not run. %s.\n%s", strings.TrimRight(c.garbled, ". \n"), how),
	}
}
