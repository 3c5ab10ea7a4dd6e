package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
)

// Opaque is the fields of a message or a call that reins does not read, or a streamed piece of them.
// They go back to the server with it, since they may hold a signature that the server demands.
type Opaque map[string]json.RawMessage

// OpaqueIn returns the fields of a JSON object that are not among the known ones and have something in them.
func OpaqueIn(object []byte, known ...string) Opaque {
	var fields Opaque
	_ = json.Unmarshal(object, &fields) // what is not an object has none
	maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool {
		return slices.Contains(known, strings.ToLower(name)) || !rawjson.Present(value) || string(value) == "[]"
	})
	return fields
}

func (o Opaque) size() (total int) {
	for name, value := range o {
		total += len(name) + len(value)
	}
	return total
}

// maxOpaqueDepth is how deep the pieces of an object are joined. Below that, the last piece counts.
const maxOpaqueDepth = 8

// joinOpaque joins streamed pieces into the JSON object of an unstreamed reply, or returns "" if there are none.
func joinOpaque(pieces []Opaque, depth int) string {
	byName := map[string][]json.RawMessage{}
	for _, piece := range pieces {
		for name, value := range piece {
			byName[name] = append(byName[name], value)
		}
	}
	if len(byName) == 0 {
		return ""
	}
	whole := Opaque{}
	for name, values := range byName {
		whole[name] = joinValues(values, depth)
	}
	joined, _ := json.Marshal(whole) // each value was read as JSON
	return string(joined)
}

// joinValues joins the pieces of one field. A value that is only repeated counts once.
func joinValues(values []json.RawMessage, depth int) json.RawMessage {
	last := values[len(values)-1]
	if depth == maxOpaqueDepth || !slices.ContainsFunc(values, func(value json.RawMessage) bool { return !bytes.Equal(value, last) }) {
		return last
	}
	if texts, ok := decodeEach[string](values); ok {
		return json.RawMessage(rawjson.Quote(strings.Join(texts, "")))
	}
	if objects, ok := decodeEach[Opaque](values); ok {
		return json.RawMessage(cmp.Or(joinOpaque(objects, depth+1), "{}"))
	}
	if lists, ok := decodeEach[[]Opaque](values); ok && len(slices.Concat(lists...)) > 0 {
		return joinDetails(slices.Concat(lists...))
	}
	return last
}

func decodeEach[T string | Opaque | []Opaque](values []json.RawMessage) (decoded []T, ok bool) {
	decoded = make([]T, len(values))
	for i, value := range values {
		if json.Unmarshal(value, &decoded[i]) != nil {
			return nil, false
		}
	}
	return decoded, true
}

// textField names the field that an entry of a list, such as reasoning_details, streams in pieces.
// Any other kind of entry comes whole.
func (o Opaque) textField() string {
	switch string(o["type"]) {
	case `"reasoning.text"`:
		return "text"
	case `"reasoning.summary"`:
		return "summary"
	case `"thinking"`:
		return "thinking"
	default:
		return ""
	}
}

// joinDetails joins streamed pieces into the entries of an unstreamed reply, because a signature covers an entry's whole text.
func joinDetails(pieces []Opaque) json.RawMessage {
	if len(pieces) == 0 {
		return nil
	}
	var entries []Opaque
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

func (o Opaque) continues(before Opaque) bool {
	same := func(field string) bool { return string(o[field]) == string(before[field]) }
	sameID := same("id") || !rawjson.Present(o["id"]) || !rawjson.Present(before["id"])
	return o.textField() != "" && same("type") && same("index") && sameID && !rawjson.Present(before["signature"])
}

func joinDetail(pieces []Opaque) Opaque {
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
