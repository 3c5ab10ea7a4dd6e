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

func (shouting) open(plain journal.Prefix) journal.Prefix {
	plain.System = strings.ToUpper(plain.System)
	return plain
}

func (shouting) request(r request, q Question) request {
	r.schema = json.RawMessage(`{"type":"string"}`)
	r.turns = []turn{{role: roleSystem, text: q.Prefix.System}, {role: roleUser, text: "HELLO."}}
	return r
}

func (shouting) drafter(Question) func(Draft) Draft {
	return func(raw Draft) Draft { return Draft{Text: strings.ToUpper(raw.Text)} }
}

func (shouting) reply(raw journal.Reply, _ Question) journal.Reply {
	raw.Text = strings.ToUpper(raw.Text)
	return raw
}
