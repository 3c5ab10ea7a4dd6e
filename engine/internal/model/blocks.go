package model

import (
	"context"

	"agent/reins/engine/internal/model/mode"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// askForBlock completes a guided call with one more request, if it has an argument that is written as plain text.
// first is the request that got the reply.
func (m *Model) askForBlock(ctx context.Context, q Question, first wire.Request, reply journal.Reply, show func(Draft)) (journal.Reply, error) {
	block, isMissing := mode.MissingBlock(reply, q)
	if !isMissing {
		return reply, nil
	}
	calling := func(draft Draft) {
		draft.Text, draft.Calling = "", reply.Calls[0].Name
		show(draft)
	}
	r := block.Request(first, q, reply)
	x := exchange{model: m, show: calling, newDetector: func() wire.BabbleDetector { return endOfBlock(block, q) }}
	raw, err := x.run(ctx, withSize(r, r.Size))
	if err != nil {
		return journal.Reply{}, err
	}
	return block.Fill(reply, mode.WithoutThinking(raw)), nil
}

// endOfBlock ends a reply once its block is whole, or it babbles.
func endOfBlock(block mode.Block, q Question) wire.BabbleDetector {
	var babbles wire.BabbleDetector
	if q.Babbling != nil {
		babbles = q.Babbling()
	}
	return func(text, reasoning string) bool {
		return block.Ended(text) || babbles != nil && babbles(text, reasoning)
	}
}
