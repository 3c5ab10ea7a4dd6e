package label

import (
	"cmp"

	"agent/reins/engine/transcript"
	"agent/reins/ui/internal/cells"
)

// ChangesSize is Changed for an entry's changes, which may be nil. It counts no lines unless all were counted.
func ChangesSize(changes *transcript.Changes) string {
	if changes.Empty() {
		return ""
	}
	tally := changes.Tally
	if changes.Uncounted {
		tally.Added, tally.Removed = 0, 0
	}
	return Changed(tally)
}

// ChangesLine says what the checks, or a job in the background, changed.
func ChangesLine(changes *transcript.Changes) string {
	const commandWidth = 40
	size := cmp.Or(ChangesSize(changes), "nothing in the end")
	if changes.Call == "" {
		return "changed by the checks: " + size
	}
	return "changed in the background by " + cells.Cut(cells.Line(cmp.Or(changes.Command, "a command")), commandWidth) + ": " + size
}
