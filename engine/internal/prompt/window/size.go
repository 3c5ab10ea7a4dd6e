// Package window keeps a conversation within the model's window.
//
// A request has three layers. Pinned: the prefix and the task's messages. A digest of what has left: the model's
// summary, and the journal's own record with the plan and the open errors. And the rounds that are still there.
//
// The package only reads the journal's fold and asks no model: the engine gets the summary, and journals the result.
package window

import (
	"math"
	"slices"

	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
)

// What a template or a calling mode puts around each thing, in tokens.
const (
	perTurn = 5
	perCall = 10
	perTool = 16
)

// perImage is a middle figure: models take from 256 tokens to a few thousand, and the server's count corrects it.
const perImage = 1000

// A server that counts outside these bounds is counting something else, such as only the tokens that it had not cached,
// and is not believed.
const leastScale, mostScale = 0.5, 5

// Estimate is the size of the session's next request before calibration, which is what the server's count is held against.
func Estimate(session journal.Session) int {
	total := prefixTokens(session.Prefix)
	for _, event := range session.Conversation {
		total += eventTokens(event)
	}
	return total
}

// Size is the best guess at the size of the session's next request, in the server's tokens.
func Size(session journal.Session) int {
	g := gaugeOf(session)
	return g.prefix(session.Prefix) + g.events(session.Conversation...)
}

// Text is the best guess at the size of a text that the server has not seen.
func Text(session journal.Session, text string) int {
	return gaugeOf(session).text(text)
}

// gauge corrects token estimates by the server's last count. For text that the server has not counted yet, it never lowers them.
type gauge struct {
	scale   float64
	counted int // the Seq of the reply that came with its last count
}

func gaugeOf(session journal.Session) gauge {
	g := gauge{scale: 1}
	if session.Scale >= leastScale && session.Scale <= mostScale {
		g.scale = session.Scale
	}
	for _, event := range slices.Backward(session.Conversation) {
		if reply, isReply := event.Body.(journal.Reply); isReply && reply.Usage.Estimate > 0 {
			g.counted = event.Seq
			break
		}
	}
	return g
}

func (g gauge) prefix(prefix journal.Prefix) int {
	return scaled(prefixTokens(prefix), max(g.scale, 1))
}

func (g gauge) events(events ...journal.Event) (total int) {
	for _, event := range events {
		scale := g.scale
		if _, isHint := event.Body.(journal.Hint); isHint || event.Seq >= g.counted {
			scale = max(scale, 1)
		}
		total += scaled(eventTokens(event), scale)
	}
	return total
}

func (g gauge) text(text string) int {
	return scaled(tokens.Count(text)+perTurn, max(g.scale, 1))
}

// fit cuts a text that the server has not seen to a size in the server's tokens.
func (g gauge) fit(text string, limit int) string {
	return tokens.Fit(text, g.unscaled(limit))
}

func (g gauge) unscaled(size int) int {
	return int(float64(size) / max(g.scale, 1))
}

func scaled(estimate int, scale float64) int {
	return int(math.Ceil(float64(estimate) * scale))
}

func prefixTokens(prefix journal.Prefix) int {
	total := tokens.Count(prefix.System) + perTurn
	for _, example := range prefix.Examples {
		total += tokens.Count(example.Text) + perTurn
	}
	if prefix.Mode == "native" { // else the system message describes them
		for _, tool := range prefix.Tools {
			total += tokens.Count(tool.Name, tool.Description, string(tool.Schema)) + perTool
		}
	}
	return total
}

func eventTokens(event journal.Event) int {
	switch body := event.Body.(type) {
	case journal.Message:
		return tokens.Count(body.Text) + perTurn
	case journal.Hint:
		return tokens.Count(body.Text) + perTurn
	case journal.Result:
		if body.Image != nil {
			return tokens.Count(body.Output) + perImage
		}
		return tokens.Count(body.Output) + perTurn + perCall + len(body.Pictures)*perImage
	case journal.Reply:
		said := tokens.Count(body.Text, body.Block.Question)
		for _, call := range body.Calls {
			said += tokens.Count(call.Name, call.Arguments, call.Reason) + perCall
		}
		return said + tokens.Count(body.Reasoning) + perTurn
	default:
		return 0
	}
}
