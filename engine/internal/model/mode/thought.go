package mode

import (
	"encoding/json"

	"agent/reins/engine/internal/model/rawjson"
)

// A guided reply may have to open with a line of thought, which comes before the choice of tool and goes back only to the model.
const thoughtName = "thought"

// thoughtParameter has a limit, as a small model may otherwise do the whole job in it.
var thoughtParameter = parameter{name: thoughtName, required: true, schema: json.RawMessage(`{"type":"string","maxLength":200}`)}

// withThought puts a thought at the head of a call.
func withThought(call, thought string) string {
	if thought == "" {
		return call
	}
	return "{" + rawjson.Quote(thoughtName) + ": " + rawjson.Quote(thought) + ", " + call[len("{"):]
}

// withoutThought returns a reply as it would be with no thought, and whether it had one.
func withoutThought(reply string) (call string, found bool) {
	if !isOneObject(reply) {
		return reply, false
	}
	object, _ := rawjson.ParseObject(reply)
	if object.Get(thoughtName) == "" || object.Get("name") == "" {
		return reply, false
	}
	return object.Without(thoughtName).String(), true
}
