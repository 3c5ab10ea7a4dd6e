package agent

import (
	"path/filepath"
	"slices"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

const (
	maxOutput     = 30_000 // bytes of one result, however large the window
	leastOutput   = 600    // however many share a round
	bytesPerToken = 4
)

// env is what a tool gets to work with.
func (s *state) env() tools.Env {
	session := s.Log.State()
	return tools.Env{
		Workspace: session.Task.Workspace, Added: session.Setup.Folders, Environ: s.Environ(), Timeout: s.Config.ToolTimeout, MaxOutput: s.outputLimit(),
		Seen: session.Seen, Shown: func() []tools.Shown { return shownIn(s.Log.Recent()) }, CacheDir: filepath.Join(s.Config.DataDir, "cache"),
		Mask: s.Log.Mask, Sandbox: s.Config.Sandbox, Session: s.Tools.State, Memory: s.memory.ForTool(), Live: s.Log.ShowOutput,
	}
}

// outputLimit is the room for the next result, in bytes: an eighth of the window, or its share of what
// the round's earlier results have left of a quarter.
func (s *state) outputLimit() int {
	session := s.Log.State()
	size := session.Prefix.Window
	if size == 0 {
		return maxOutput
	}
	eighth := int(float64(size/8*bytesPerToken) / min(max(session.Scale, 1), 2))
	left, waiting := 2*eighth, 0
	for _, step := range slices.Backward(session.Steps) {
		if step.Round != session.Task.Spent.Rounds {
			break
		}
		if step.Result == nil {
			waiting++
		} else if !step.Staged {
			left -= len(step.Result.Output)
		}
	}
	if waiting == 0 { // a check's output
		left = eighth
	}
	return min(maxOutput, eighth, max(leastOutput, left/max(waiting, 1)))
}

// shownIn lists what the session's calls have let the model know of files, oldest first.
// A read counts once the model has replied to it: a write in the same reply was made without it.
func shownIn(events []journal.Event) (history []tools.Shown) {
	var answered, recent []journal.Event // the results before and since the model's last reply
	for _, event := range events {
		switch body := event.Body.(type) {
		case journal.Result:
			if body.Shown != nil {
				recent = append(recent, event)
			}
		case journal.Compacted:
			recent = slices.DeleteFunc(recent, func(result journal.Event) bool {
				return isRead(shownBy(result)) && (body.Trimmed[result.Seq] != "" || slices.Contains(body.Dropped, result.Seq))
			})
		case journal.Restarted:
			answered, recent = slices.DeleteFunc(answered, func(result journal.Event) bool { return result.Seq >= body.From }), nil
		case journal.Reply:
			if !body.Staged {
				answered, recent = append(answered, recent...), nil
			}
		}
	}
	for _, result := range append(answered, slices.DeleteFunc(recent, func(result journal.Event) bool { return isRead(shownBy(result)) })...) {
		history = append(history, shownBy(result))
	}
	return history
}

func shownBy(result journal.Event) tools.Shown {
	return tools.Shown(*result.Body.(journal.Result).Shown)
}

func isRead(shown tools.Shown) bool { return shown.First > 0 }
