package openai

import (
	"encoding/json"
	"maps"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
)

// detail is an entry of OpenRouter's reasoning_details, or a piece of one. Its fields vary by provider.
type detail map[string]json.RawMessage

// textField names the field that this entry streams in pieces. Any other kind of entry comes whole.
func (d detail) textField() string {
	switch string(d["type"]) {
	case `"reasoning.text"`:
		return "text"
	case `"reasoning.summary"`:
		return "summary"
	default:
		return ""
	}
}

// joinDetails joins streamed pieces into the entries of an unstreamed reply, because a signature covers an entry's whole text.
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
	sameID := same("id") || !rawjson.Present(d["id"]) || !rawjson.Present(before["id"])
	return d.textField() != "" && same("type") && same("index") && sameID && !rawjson.Present(before["signature"])
}

func joinDetail(pieces []detail) detail {
	if len(pieces) == 1 {
		return pieces[0]
	}
	entry := maps.Clone(pieces[0])
	var prose strings.Builder
	for _, piece := range pieces {
		var text string
		_ = json.Unmarshal(piece[entry.textField()], &text) // a piece may bring only the signature
		prose.WriteString(text)
		for field, value := range piece {
			if rawjson.Present(value) {
				entry[field] = value
			}
		}
	}
	entry[entry.textField()], _ = json.Marshal(prose.String())
	return entry
}
