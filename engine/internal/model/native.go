package model

import "agent/reins/store/journal"

// native offers tools in the server's own field, and takes the calls that the server has parsed or let slip into the text.
type native struct{}

func (native) open(plain journal.Prefix) journal.Prefix {
	return askingWhy(plain)
}

func (native) request(r request, q Question) request {
	if q.Constrain { // a schema binds the whole reply, so it cannot stand beside the server's tools
		q.Prefix.System = withTools(q.Prefix.System, promptInstructions, q.Prefix.Tools)
		return prompt{}.request(r, q)
	}
	r.turns, r.tools = history(q, nativeTurns), q.Prefix.Tools
	return r
}

func (native) drafter(q Question) func(Draft) Draft {
	if q.Constrain {
		return guided{}.drafter(q)
	}
	if Explains(q.Prefix.Tools) {
		return hidingStopLine(draftText(reasonOptional(q.Prefix.Tools)))
	}
	return draftText(q.Prefix.Tools)
}

func (native) reply(raw journal.Reply, q Question) journal.Reply {
	if q.Constrain {
		return readWithReasons(raw, q, readConstrained)
	}
	return readWithReasons(raw, q, func(raw journal.Reply, q Question) journal.Reply { return readText(raw, q.Prefix.Tools, q) })
}

// nativeTurns gives results in the order of their calls: most templates pair them by place.
func nativeTurns(reply journal.Reply, outputs []string) []turn {
	turns := []turn{spoken(reply, withStopLine(reply))}
	turns[0].calls = reply.Calls
	for i, call := range reply.Calls {
		turns = append(turns, turn{role: roleTool, text: outputs[i], answers: call})
	}
	return turns
}
