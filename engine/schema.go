package engine

import (
	"encoding/json"

	"agent/reins/engine/internal/check"
)

// CheckSchema says why answers cannot be held to a JSON Schema. Its error reads on from the schema's name: "is not valid JSON".
func CheckSchema(schema json.RawMessage) error {
	return check.CheckSchema(schema)
}
