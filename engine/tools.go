package engine

import "agent/reins/tools"

// Tools lists the tools on offer.
func (e *Engine) Tools() []tools.Tool { return e.tools.Tools() }
