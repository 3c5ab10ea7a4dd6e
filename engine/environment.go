package engine

import (
	"maps"

	"agent/reins/tools"
)

const (
	mostOutput    = 30_000 // bytes of one result, however large the window
	bytesPerToken = 4
)

func (t *task) env() tools.Env {
	session := t.log.session()
	return tools.Env{
		Workspace: session.Task.Workspace, Environ: environWithoutKey(t.config.Model),
		Timeout: t.config.ToolTimeout, MaxOutput: t.outputLimit(), Seen: maps.Clone(session.Seen),
		Key: secretKey(t.config.Model), Sandbox: t.config.Sandbox, Shells: t.session.shells, Memory: t.memoryForTools(),
		Live: func(tail string) { t.log.showOutput(hideKey(tail, t.config.Model)) },
	}
}

// outputLimit is an eighth of the window, in bytes.
func (t *task) outputLimit() int {
	if window := t.log.task().Window; window > 0 {
		return min(mostOutput, window/8*bytesPerToken)
	}
	return mostOutput
}
