package label

import "agent/reins/store/journal"

// Remembering says what was done to a fact.
func Remembering(change journal.Remembered) string {
	switch {
	case change.Forgotten:
		return "forgot"
	case change.Everywhere:
		return "remembered everywhere"
	default:
		return "remembered here"
	}
}
