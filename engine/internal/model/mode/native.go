package mode

import (
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// native offers tools in the server's own field. It takes the calls that the server has parsed, or has left in the text.
type native struct{}

func (native) Prefix(plain journal.Prefix) journal.Prefix {
	return withStopInstructions(plain)
}

func (native) Request(r wire.Request, q Question) wire.Request {
	if q.Constrain { // a schema binds the whole reply, so it cannot be combined with the server's tools
		q.Prefix.System = withTools(q.Prefix.System, promptInstructions, q.Prefix.Tools)
		return prompt{}.Request(r, q)
	}
	r.Turns, r.Tools = history(q, nativeTurns), q.Prefix.Tools
	return r
}

func (native) Drafter(q Question) func(wire.Draft) wire.Draft {
	if q.Constrain {
		return guided{}.Drafter(q)
	}
	if explains(q.Prefix.Tools) {
		return hideStopLine(draftText(reasonOptional(q.Prefix.Tools)))
	}
	return draftText(q.Prefix.Tools)
}

func (native) Reply(raw journal.Reply, q Question) journal.Reply {
	if q.Constrain {
		return readWithReasons(raw, q, readConstrained)
	}
	return readWithReasons(raw, q, func(raw journal.Reply, q Question) journal.Reply { return readText(raw, q.Prefix.Tools, q) })
}

// nativeTurns gives results in the order of their calls, since most templates pair them by position.
func nativeTurns(reply journal.Reply, outputs []string) []wire.Turn {
	turns := []wire.Turn{assistantTurn(reply, withStopLine(reply))}
	if len(reply.Calls) > 0 {
		turns[0].Calls, turns[0].Details = reply.Calls, reply.ReasoningDetails
	}
	for i, call := range reply.Calls {
		turns = append(turns, wire.Turn{Role: wire.RoleTool, Text: outputs[i], Answers: call})
	}
	return turns
}

// Bare is native mode with no repairs, and no calls read from the text. It is the baseline that the other modes are measured against.
type Bare struct{ native }

// Reply returns the reply as the server gave it.
func (Bare) Reply(raw journal.Reply, _ Question) journal.Reply { return raw }
