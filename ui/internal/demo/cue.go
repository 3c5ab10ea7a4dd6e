package demo

import (
	"maps"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// cue is one thing that the model was told. It holds the facts and little of reins' wording, which can then change
// without a new recording.
type cue struct {
	Message string          `json:"message,omitempty"`
	Hint    bool            `json:"hint,omitempty"` // from any guard
	Call    string          `json:"call,omitempty"` // as it ran, which the user may have edited
	Outcome journal.Outcome `json:"outcome,omitempty"`
	Files   string          `json:"files,omitempty"` // the hashes of those read or written
	Output  string          `json:"output,omitempty"`
}

// cuesOf returns what came before each of the model's replies, and lastly what has come since.
// whole is false if a reply was broken off.
func cuesOf(session journal.Session) (cues [][]cue, whole bool) {
	var since []cue
	for _, event := range session.Conversation {
		switch body := event.Body.(type) {
		case journal.Message:
			since = append(since, cue{Message: body.Text})
		case journal.Hint:
			if body.Guard != "" {
				since = append(since, cue{Hint: true})
			}
		case journal.Result:
			since = append(since, resultCue(stepOf(session, event.Call), body))
		case journal.Reply:
			if body.Interrupted || body.Babbled || body.CutOff || body.Garbled != "" {
				return nil, false
			}
			if !body.Staged {
				cues, since = append(cues, since), nil
			}
		}
	}
	return append(cues, since), true
}

// stepOf returns an empty step for a call of an earlier task.
func stepOf(session journal.Session, call string) journal.Step {
	if i := slices.IndexFunc(session.Steps, func(step journal.Step) bool { return step.ID == call }); i >= 0 {
		return session.Steps[i]
	}
	return journal.Step{}
}

func resultCue(step journal.Step, result journal.Result) cue {
	c := cue{Call: strings.TrimSpace(step.Name + " " + step.Subject), Outcome: result.Outcome}
	c.Files = strings.Join(slices.Sorted(maps.Values(result.Seen)), " ")
	if step.Intent != nil && step.Intent.Command {
		c.Output = lastPrinted(result.Output)
	} else if result.Outcome == journal.OK && c.Files == "" {
		c.Output = result.Output
	}
	return c
}

// lastPrinted is a command's own last line. Those before it may be a shell's complaints, which each shell words differently.
func lastPrinted(output string) (last string) {
	for line := range strings.Lines(output) {
		if isNote := strings.HasPrefix(line, "["); !isNote {
			last = strings.TrimSpace(line)
		}
	}
	return last
}
