package mode

import (
	"fmt"
	"slices"

	"agent/reins/store/journal"
	"agent/reins/tools/outline"
)

// Approach is a way to ask for a function. Asked plainly to mend one, a small model mostly copies it out, fault and all.
type Approach int

// The approaches.
const (
	Plainly  Approach = iota
	Diagnose          // the model first says what is wrong
	Afresh            // it sees neither the old body nor the conversation; as Diagnose, if nothing else describes the function
)

// maxAfresh is the largest file that is shown again without a function's body, in bytes.
const maxAfresh = 4096

// approached rewords the question for a function.
func (b Block) approached(q Question) Block {
	if b.tool != "edit_function" || q.Approach == Plainly {
		return b
	}
	if text := lastRead(q.Conversation, b.path); q.Approach == Afresh && len(text) <= maxAfresh {
		if rest := outline.WithoutBody(b.path, text, b.name); rest != "" {
			b.question = fmt.Sprintf("%s, without the body of %s:\n\n%s\n\nWrite the whole %[2]s in a code block, with no docstring.", b.path, b.name, fenced(rest, b.fenceLanguage()))
			b.alone = true
			return b
		}
	}
	b.question = fmt.Sprintf("Say in one sentence what is wrong in %s. Then write the new %[1]s in a code block, with no docstring.", b.name)
	return b
}

// lastRead is a file's text as the model was last shown it, so with its secrets hidden. It is "" if a tool has written the file since.
func lastRead(conversation []journal.Event, path string) string {
	var result journal.Result
	var call string
	for _, event := range slices.Backward(conversation) {
		switch body := event.Body.(type) {
		case journal.Result:
			if call == "" && body.Seen[path] != "" {
				result, call = body, event.Call
			}
		case journal.Reply:
			if slices.ContainsFunc(body.Calls, func(c journal.Call) bool { return c.ID == call && c.Name == "read_file" }) {
				return result.Output
			}
		}
	}
	return ""
}
