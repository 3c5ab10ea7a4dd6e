package mode

import (
	"encoding/json"
	"strings"

	"agent/reins/store/journal"
)

// withOtherKeys opens an objectSchema of a tool's arguments, if the tool's own schema asks for keys that it does not name.
func withOtherKeys(closed string, tool journal.Tool) string {
	var own struct{ AdditionalProperties json.RawMessage }
	if json.Unmarshal(tool.Schema, &own) != nil || own.AdditionalProperties == nil {
		return closed
	}
	return strings.TrimSuffix(closed, "false}") + string(own.AdditionalProperties) + "}"
}
