package store

import (
	"bytes"
	"encoding/json"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/journal"
)

// Said stops at whichever of these it reaches first.
const (
	mostSaid      = 500
	mostSaidBytes = 4 << 20
)

// Said returns the user's latest messages in a workspace, newest first, but for those of one session.
// It decodes little else, and passes over what it cannot read.
func (s *Store) Said(workspace, except string) (messages []string, err error) {
	quoted, _ := json.Marshal(workspace) // a string always encodes
	err = s.view(func(tx *bolt.Tx) error {
		found, seen := said{}, map[string]bool{except: true}
		tasks := cursorOn(tx.Bucket(tasksBucket))
		for key, value := tasks.Last(); key != nil && !found.full(); key, value = tasks.Prev() {
			var row journal.Summary
			if bytes.Contains(value, quoted) && json.Unmarshal(value, &row) == nil && row.Workspace == workspace && !seen[row.Session] {
				seen[row.Session] = true
				found.gather(tx, row.Session)
			}
		}
		messages = found.messages
		return nil
	})
	return messages, err
}

type said struct {
	messages []string
	size     int
}

func (s *said) full() bool { return len(s.messages) >= mostSaid || s.size >= mostSaidBytes }

func (s *said) gather(tx *bolt.Tx, session string) {
	entries := tx.Bucket(journalsBucket).Bucket([]byte(session))
	if entries == nil {
		return
	}
	cursor, decoder := cursorOn(entries), newDecoder(tx)
	for key, value := cursor.Last(); key != nil && !s.full(); key, value = cursor.Prev() {
		if stored, _ := parseRecord(value); string(stored.kind()) != "message" {
			continue
		}
		event, _ := decoder.event(0, value)
		if message, isMessage := event.Body.(journal.Message); isMessage {
			s.messages, s.size = append(s.messages, message.Text), s.size+len(message.Text)
		}
	}
}
