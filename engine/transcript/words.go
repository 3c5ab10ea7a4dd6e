package transcript

import (
	"fmt"
	"strings"

	"agent/reins/store/journal"
)

// These write an Entry's Text. They are exported for formats that carry the facts without the text, such as a trace.

// StopText says why a task stopped short, as in "paused: it has used its 3 rounds". It is empty if there is no detail.
func StopText(state journal.State, detail string) string {
	if detail == "" {
		return ""
	}
	return string(state) + ": " + detail
}

// GuardText says what a guard, named by its config key, has noticed.
func GuardText(guard, note string) string {
	return strings.ReplaceAll(guard, "_", " ") + ": " + note
}

// CompactionText says how much room a compaction made.
func CompactionText(before, after int) string {
	return fmt.Sprintf("compacted from %d tokens to %d", before, after)
}

// EscalationText says that the large model takes the task over.
func EscalationText(model, why string) string {
	return "moving to " + model + ": " + why
}

// MemoryAction says what was done to a fact.
func MemoryAction(change journal.Remembered) string {
	switch {
	case change.Forgotten:
		return "forgot"
	case change.Everywhere:
		return "remembered everywhere"
	default:
		return "remembered here"
	}
}
