package store

import (
	bolt "go.etcd.io/bbolt"

	"agent/reins/store/journal"
)

// recounter tallies salvaged journals. A fork that was cut short of its mark looks like its parent,
// so the cut ones wait until the end, and skip the events that another has counted.
type recounter struct {
	tx      *bolt.Tx
	counted map[string]int // the last Seq of each task
	cut     []string
}

func (r *recounter) take(session string, events []journal.Event, cut bool) error {
	if cut && forkedAt(events) == 0 {
		r.cut = append(r.cut, session)
		return nil
	}
	return r.tally(session, events, 0)
}

func (r *recounter) finish() error {
	for _, session := range r.cut {
		events, _ := readJournal(r.tx, session, 0) // as far as it goes
		inherited := 0
		for _, event := range events {
			if event.Task != "" && event.Seq <= r.counted[event.Task] {
				inherited = event.Seq
			}
		}
		if err := r.tally(session, events, inherited); err != nil {
			return err
		}
	}
	return nil
}

func (r *recounter) tally(session string, events []journal.Event, inherited int) error {
	for _, event := range events[forkedAt(events):] {
		r.counted[event.Task] = max(r.counted[event.Task], event.Seq)
	}
	return tallyAll(r.tx, session, events, inherited)
}
