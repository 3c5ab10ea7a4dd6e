package store

import bolt "go.etcd.io/bbolt"

// Note returns what was last noted under a key, or "". Notes are what reins has learnt and could learn again,
// so one that cannot be read counts as absent.
func (s *Store) Note(key string) (value string) {
	_ = s.view(func(tx *bolt.Tx) error {
		value = string(tx.Bucket(notesBucket).Get([]byte(key)))
		return nil
	})
	return value
}

// SetNote keeps a value for Note.
func (s *Store) SetNote(key, value string) error {
	return s.update(func(tx *bolt.Tx) error { return tx.Bucket(notesBucket).Put([]byte(key), []byte(value)) })
}
