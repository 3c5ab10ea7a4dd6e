package model

import "agent/reins/store/journal"

// bare is native with nothing forgiven. It is there to measure the rest against.
type bare struct{ native }

func (bare) reply(raw journal.Reply, _ Question) journal.Reply { return raw }
