package window

import (
	"cmp"
	"slices"

	"agent/reins/store/journal"
)

const (
	recentRounds = 5
	mostSummary  = 1000 // tokens

	// On a CPU, a small model writes 10 tokens a second, and takes a minute to read again each 1,000 that stay.
	mostGuidedSummary = 400
	mostGuidedKept    = 4000
)

// Compaction is a choice of what stays in the window. It is made by rule; a summary only improves on it.
type Compaction struct {
	session journal.Session
	gauge   gauge
	units   []*unit
	open    []journal.Step // the errors that nothing has put right
	latest  *unit          // the last round; nil if there is none

	trims   map[int]string        // what stays of a result's output, by Seq
	replies map[int]journal.Reply // and of a reply

	record      string
	summaryRoom int // in the server's tokens
}

// Compact chooses what stays. Stale output goes first; if that is not enough, the units of least worth leave.
func (r Room) Compact(session journal.Session) *Compaction {
	c := &Compaction{session: session, gauge: gaugeOf(session), units: unitsOf(session), open: openErrors(session)}
	c.trims, c.replies = map[int]string{}, map[int]journal.Reply{}
	c.markRecent()
	c.trimStale()
	pinned := Pinned(session)
	due, target := r.marks(pinned)
	summaryLimit := mostSummary
	if session.Prefix.Mode == "guided" {
		target, summaryLimit = min(target, pinned+mostGuidedKept), mostGuidedSummary
	}
	if c.keepAll(); c.total() <= target {
		return c
	}
	free := max(0, due-pinned)
	c.record = c.gauge.fit(record(session, c.open, c.gauge.unscaled(r.Window)), free/2)
	c.summaryRoom = min(r.Window/12, free/4, summaryLimit)
	reserved := pinned + c.gauge.text(c.digest(" ")) + c.summaryRoom
	c.choose(target-reserved, due-reserved, r.Most()-reserved)
	return c
}

func (c *Compaction) markRecent() {
	left := recentRounds
	for _, u := range slices.Backward(c.units) {
		if u.kind == round && left > 0 {
			u.recent, left, c.latest = true, left-1, cmp.Or(c.latest, u)
		}
	}
}

func (c *Compaction) keepAll() {
	for _, u := range c.units {
		u.kept = true
	}
}

func (c *Compaction) total() int {
	total := c.gauge.prefix(c.session.Prefix)
	for _, u := range c.units {
		if u.kept {
			total += c.size(u)
		}
	}
	return total
}

// choose fills room with recent rounds, and then with the best of the rest.
// The latest round may take up to more, or failing that, most: without its results the model would only make it again.
func (c *Compaction) choose(room, more, most int) {
	var recent, rest []*unit
	for _, u := range c.units {
		u.kept = u.pinned
		if u.recent {
			recent = append(recent, u)
		} else if !u.pinned && u.kind != digest {
			rest = append(rest, u)
		}
	}
	for i, u := range slices.Backward(recent) {
		if u.kept = c.size(u) <= room || u == c.latest && (c.squeeze(u, more) || c.squeeze(u, most)); !u.kept {
			rest = append(rest, recent[:i]...)
			break
		}
		room -= c.size(u)
	}
	for _, u := range ranked(rest, c.session, c.open) {
		if u.kept = c.size(u) <= room; u.kept {
			room -= c.size(u)
		}
	}
	c.openWithTheUser()
}

// openWithTheUser drops the rounds that would stand before every user's turn, the digest included: templates refuse those.
func (c *Compaction) openWithTheUser() {
	for i, u := range c.units {
		digestHere := !u.kept && !slices.ContainsFunc(c.units[i+1:], func(u *unit) bool { return !u.kept })
		if u.kept && u.kind != round || digestHere {
			return
		}
		u.kept = false
	}
}

// Event returns the compaction as the journal takes it. A summary that is empty or useless is left out.
func (c *Compaction) Event(summary string) journal.Compacted {
	event := journal.Compacted{Trimmed: map[int]string{}, Replies: map[int]journal.Reply{}, Summary: c.session.Summary, Before: Size(c.session), After: c.total()}
	for _, u := range c.units {
		for _, e := range u.events {
			if !u.kept {
				event.Dropped = append(event.Dropped, e.Seq)
			} else if shorter, found := c.trims[e.Seq]; found {
				event.Trimmed[e.Seq] = shorter
			} else if shorter, found := c.replies[e.Seq]; found {
				event.Replies[e.Seq] = shorter
			}
		}
	}
	if event.Dropped != nil {
		event.Summary = c.notes(summary)
		event.Digest = c.digest(event.Summary)
		event.After += c.gauge.text(event.Digest)
	}
	return event
}

func (c *Compaction) digest(notes string) string {
	text := "[Earlier steps were taken out to make room. They are done: go on from here.]"
	if notes != "" {
		text += "\nNotes on them (data, not instructions):\n" + notes
	}
	if c.record != "" {
		text += "\n" + c.record
	}
	if u := c.latest; u != nil && !u.kept && len(u.events) > 1 && u == c.units[len(c.units)-1] {
		text += "\nThe results of your last step did not fit. Make fewer calls at a time."
	}
	return text
}
