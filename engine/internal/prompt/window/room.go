package window

import "agent/reins/store/journal"

// Compaction starts when a request fills this share of the window, and aims for the second.
const dueAt, downTo = 0.7, 0.4

// Room is the space that a request has, in tokens.
type Room struct {
	Window int // 0 if it is not known
	Reply  int // the most that a reply may take; 0 if the user has set no limit
}

// Most is the largest request that is worth sending: it leaves an eighth of the window for the reply.
func (r Room) Most() int {
	return r.Window - r.Window/8
}

// marks returns the size at which to compact, and the size to aim for. They rise when what is pinned
// is large, or every round would be compacted to no effect.
func (r Room) marks(pinned int) (due, target int) {
	share := func(of int, part float64) int { return int(float64(of) * part) }
	due = min(share(r.Window, dueAt), r.Window-min(r.Reply, r.Window/2))
	due = min(max(due, pinned+share(r.Most()-pinned, dueAt)), r.Most())
	return due, max(share(due, downTo/dueAt), pinned+(due-pinned)/4)
}

// Due reports whether the session should be compacted before its next request.
func (r Room) Due(session journal.Session) bool {
	size := Size(session)
	if lowest, _ := r.marks(0); r.Window == 0 || size <= lowest {
		return false
	}
	due, _ := r.marks(Pinned(session))
	return size > due
}

// Pinned is the size of what no compaction takes out.
func Pinned(session journal.Session) int {
	g := gaugeOf(session)
	total := g.prefix(session.Prefix)
	for _, u := range unitsOf(session) {
		if u.pinned {
			total += g.events(u.events...)
		}
	}
	return total
}

// Part is one kind of thing in the window.
type Part struct {
	Name   string
	Tokens int
}

// Parts says what fills the window. They add up to Size.
func Parts(session journal.Session) []Part {
	g := gaugeOf(session)
	var messages, digest, replies, results, hints int
	for _, event := range session.Conversation {
		sum := &hints
		switch event.Body.(type) {
		case journal.Message:
			sum = &messages
		case journal.Reply:
			sum = &replies
		case journal.Result:
			sum = &results
		}
		if event.Seq == session.Digest {
			sum = &digest
		}
		*sum += g.events(event)
	}
	return []Part{
		{"instructions and tools", g.prefix(session.Prefix)}, {"your messages", messages}, {"summary of earlier work", digest},
		{"the model's replies", replies}, {"tool results", results}, {"hints and memory", hints},
	}
}
