package model

import (
	"encoding/json"
	"strings"
	"time"

	"agent/reins/engine/internal/model/mode"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// Hurry shortens the pauses between tries.
func (s *Server) Hurry() { s.retrier.firstPause = time.Millisecond }

// HurrySilence shortens the wait before a silence is explained.
func (m *Model) HurrySilence() { m.silence.delay = 100 * time.Millisecond }

// EnterQueue is exported so that its order can be tested without a network.
var EnterQueue = enterQueue

// Shouting names a calling mode that uses every method of mode.Mode.
const Shouting = "shouting"

func init() { mode.ByName[Shouting] = shouting{} }

type shouting struct{}

func (shouting) Prefix(plain journal.Prefix) journal.Prefix {
	plain.System = strings.ToUpper(plain.System)
	return plain
}

func (shouting) Request(r wire.Request, q Question) wire.Request {
	r.Schema = json.RawMessage(`{"type":"string"}`)
	r.Turns = []wire.Turn{{Role: wire.RoleSystem, Text: q.Prefix.System}, {Role: wire.RoleUser, Text: "HELLO."}}
	return r
}

func (shouting) Drafter(Question) func(Draft) Draft {
	return func(raw Draft) Draft { return Draft{Text: strings.ToUpper(raw.Text)} }
}

func (shouting) Reply(raw journal.Reply, _ Question) journal.Reply {
	raw.Text = strings.ToUpper(raw.Text)
	return raw
}
