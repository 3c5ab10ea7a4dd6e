package model

import (
	"encoding/json"
	"maps"
	"strings"

	"agent/reins/store/journal"
)

// detail is an entry of OpenRouter's reasoning_details, or a piece of one. Its fields vary by provider.
type detail map[string]json.RawMessage

// proseField names the field that this entry streams in pieces. Any other kind of entry comes whole.
func (d detail) proseField() string {
	switch string(d["type"]) {
	case `"reasoning.text"`:
		return "text"
	case `"reasoning.summary"`:
		return "summary"
	default:
		return ""
	}
}

// joinDetails returns the entries as an unstreamed reply would have held them: a signature is of the whole text.
func joinDetails(pieces []detail) json.RawMessage {
	if len(pieces) == 0 {
		return nil
	}
	var entries []detail
	for len(pieces) > 0 {
		n := 1
		for n < len(pieces) && pieces[n].continues(pieces[n-1]) {
			n++
		}
		entries, pieces = append(entries, joinDetail(pieces[:n])), pieces[n:]
	}
	joined, _ := json.Marshal(entries) // each value was read as JSON
	return joined
}

func (d detail) continues(before detail) bool {
	same := func(field string) bool { return string(d[field]) == string(before[field]) }
	sameID := same("id") || !present(d["id"]) || !present(before["id"])
	return d.proseField() != "" && same("type") && same("index") && sameID && !present(before["signature"])
}

func joinDetail(pieces []detail) detail {
	if len(pieces) == 1 {
		return pieces[0]
	}
	entry := maps.Clone(pieces[0])
	var prose strings.Builder
	for _, piece := range pieces {
		var text string
		_ = json.Unmarshal(piece[entry.proseField()], &text) // a piece may bring only the signature
		prose.WriteString(text)
		for field, value := range piece {
			if present(value) {
				entry[field] = value
			}
		}
	}
	entry[entry.proseField()], _ = json.Marshal(prose.String())
	return entry
}

// returnDetails puts each reply's details on the turn that holds its calls, without which some providers refuse them.
func returnDetails(turns []turn, conversation []journal.Event) {
	byFirstCall := map[string]json.RawMessage{}
	for _, event := range conversation {
		if reply, ok := event.Body.(journal.Reply); ok && len(reply.Calls) > 0 {
			byFirstCall[reply.Calls[0].ID] = reply.ReasoningDetails
		}
	}
	for i, t := range turns {
		if len(t.calls) > 0 {
			turns[i].details = byFirstCall[t.calls[0].ID]
		}
	}
}
