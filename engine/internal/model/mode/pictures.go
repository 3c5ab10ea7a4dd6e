package mode

import (
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// pictureTurns follows the results of calls with their pictures. Servers take images only in a user's turn.
func pictureTurns(calls []journal.Call, results map[string]journal.Result) (turns []wire.Turn) {
	for _, call := range calls {
		if pictures := results[call.ID].Pictures; len(pictures) > 0 {
			text := "[The images here are part of the result of " + call.Name + ", and not from the user. Go on with the task.]"
			turns = append(turns, wire.Turn{Role: wire.RoleUser, Text: text, Images: pictures})
		}
	}
	return turns
}
