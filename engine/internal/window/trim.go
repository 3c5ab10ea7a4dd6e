package window

import (
	"slices"

	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
)

const (
	keptOfOldOutput = 40 // tokens

	superseded = "[Left out: a later step has replaced this result.]"
	shortened  = "\n[Shortened to make room.]"
)

// trimStale shortens the results that cost least to lose: those that a later step has superseded,
// and the output of old commands, searches and listings. A file that was read and has not changed stays whole.
func (c *Compaction) trimStale() {
	later := map[journal.Call]bool{}
	hashes := map[string]string{}
	for _, u := range slices.Backward(c.units) {
		for _, event := range slices.Backward(u.events) {
			result, isResult := event.Body.(journal.Result)
			if !isResult {
				continue
			}
			call := u.call(event)
			call.ID, call.Repairs = "", ""
			changedSince := false
			for path, hash := range result.Seen {
				if hashes[path] == "" {
					hashes[path] = hash
				}
				changedSince = changedSince || hashes[path] != hash
			}
			switch {
			case slices.ContainsFunc(c.open, func(step journal.Step) bool { return step.ID == event.Call }):
			case later[call], changedSince && !u.recent:
				c.trim(event, superseded)
			case len(result.Seen) == 0 && !u.recent:
				c.trim(event, tokens.Fit(result.Output, keptOfOldOutput)+shortened)
			}
			later[call] = later[call] || result.Outcome == journal.OK || result.Outcome == journal.Errored
		}
	}
}

// squeeze shortens a round's results alike until it fits, if that leaves anything worth reading.
func (c *Compaction) squeeze(u *unit, room int) bool {
	for each := room; each >= keptOfOldOutput && c.size(u) > room; each = each * 3 / 4 {
		for _, event := range u.events {
			if result, isResult := event.Body.(journal.Result); isResult {
				c.trim(event, c.gauge.fit(result.Output, each)+shortened)
			}
		}
	}
	return c.size(u) <= room
}

// trim leaves a result alone unless the shorter text saves a quarter of it.
func (c *Compaction) trim(event journal.Event, shorter string) {
	if now := c.trimmed(event).Body.(journal.Result).Output; tokens.Count(shorter)*4 < tokens.Count(now)*3 {
		c.trims[event.Seq] = shorter
	}
}

func (c *Compaction) trimmed(event journal.Event) journal.Event {
	if shorter, found := c.trims[event.Seq]; found {
		event.Body = journal.Result{Output: shorter}
	}
	return event
}

func (c *Compaction) size(u *unit) (total int) {
	for _, event := range u.events {
		total += c.gauge.events(c.trimmed(event))
	}
	return total
}
