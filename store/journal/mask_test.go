package journal

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestOpaqueFieldsPassTheMask(t *testing.T) {
	const opaque, want = `{"a": ["the k\u0065y"], "signature": "x\/y"}`, `{"a": ["the \"hidden\""], "signature": "x\/y"}`
	reply := Reply{Opaque: opaque, ReasoningDetails: json.RawMessage(opaque), Calls: []Call{{ServerID: "key", Opaque: opaque}}}
	got := MapText(reply, strings.NewReplacer("key", `"hidden"`).Replace).(Reply)
	if got.Opaque != want || string(got.ReasoningDetails) != want || got.Calls[0] != (Call{ServerID: `"hidden"`, Opaque: want}) {
		t.Errorf("got %+v", got)
	}
}
