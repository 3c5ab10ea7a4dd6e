package model

import (
	"encoding/json"
	"strings"
	"time"

	"agent/reins/store/journal"
)

// Hurry shortens the pauses between tries.
func (s *Server) Hurry() { s.retrier.firstPause = time.Millisecond }

// Shouting names a calling mode that uses every part of the seam.
const Shouting = "shouting"

func init() { modes[Shouting] = shouting{} }

type shouting struct{}

func (shouting) open(system string, _ []journal.Tool) (string, []journal.Tool) {
	return strings.ToUpper(system), nil
}

func (shouting) request(r request, prefix journal.Prefix, conversation []journal.Event) request {
	r.schema = json.RawMessage(`{"type":"string"}`)
	return native{}.request(r, prefix, conversation)
}

func (shouting) draft(raw Draft) Draft { return Draft{Text: strings.ToUpper(raw.Text)} }

func (shouting) reply(raw journal.Reply, _ journal.Prefix) journal.Reply {
	return journal.Reply{Text: strings.ToUpper(raw.Text)}
}
