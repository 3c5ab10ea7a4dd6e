package engine

import (
	"slices"

	"agent/reins/tools"
)

const (
	mostOutput    = 30_000 // bytes of one result, however large the window
	leastOutput   = 600    // however many share a round
	bytesPerToken = 4
)

func (t *task) env() tools.Env {
	session := t.log.session()
	return tools.Env{
		Workspace: session.Task.Workspace, Environ: t.session.engine.secrets.environ(),
		Timeout: t.config.ToolTimeout, MaxOutput: t.outputLimit(), Seen: session.Seen, Shown: t.log.shown,
		Mask: t.log.mask, Sandbox: t.config.Sandbox, Session: t.session.shells, Memory: t.memoryForTools(),
		Live: t.log.showOutput,
	}
}

// outputLimit is the room for the next result, in bytes: an eighth of the window, or its share of what
// the round's earlier results have left of a quarter.
func (t *task) outputLimit() int {
	session := t.log.session()
	size := session.Prefix.Window
	if size == 0 {
		return mostOutput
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
	return min(mostOutput, eighth, max(leastOutput, left/max(waiting, 1)))
}
