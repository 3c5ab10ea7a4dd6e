package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/audit"
	"agent/reins/store/internal/database"
	"agent/reins/store/stats"
)

// formatVersion rises when an older reins could no longer use the file safely.
// Format 2 has new events for changes to files, and keeps its stats as JSON.
const formatVersion = 2

var (
	journalsBucket = []byte("journals") // a bucket for each session: sequence number → record
	blobsBucket    = []byte("blobs")    // a bucket for each SHA-256: blobKey → a large event body
	sessionsBucket = []byte("sessions") // session ID → its latest task's summary
	recentBucket   = []byte("recent")   // time of the last event, session ID → workspace
	tasksBucket    = []byte("tasks")    // time of the last event, task ID → summary
	notesBucket    = []byte("notes")    // what is known of servers and models
	blobKey        = []byte("data")

	// Only format 1 added to these.
	copiesBucket = []byte("copies") // a bucket for each SHA-256: copyKey → a file's content
	keptBucket   = []byte("kept")   // session ID, SHA-256 → when the session last needed that copy
	copyKey      = []byte("copy")
	expiredKey   = []byte("expired") // in the meta bucket: when old copies were last deleted
)

func currentFormat() database.Format {
	return database.Format{
		Version: formatVersion,
		Buckets: [][]byte{
			journalsBucket, blobsBucket, copiesBucket, keptBucket, sessionsBucket, recentBucket, tasksBucket,
			stats.RecordsBucket, stats.CountersBucket, audit.Bucket, notesBucket,
		},
		Upgrade: stats.UpgradeFormat1,
		Derived: [][]byte{sessionsBucket, recentBucket, tasksBucket, stats.RecordsBucket},
		IsValid: isValid,
		Rebuild: rebuild,
	}
}

func timeKey(at time.Time) []byte {
	return database.NumberKey(uint64(at.UnixNano()))
}

// isValid reports whether an entry of a damaged database is worth keeping. One that cannot be checked is kept.
func isValid(entry database.Entry) bool {
	depth := len(entry.Path)
	if depth == 0 {
		return true
	}
	switch entry.Path[0] {
	case string(journalsBucket):
		if depth == 1 {
			return entry.IsBucket
		}
		stored, valid := parseRecord(entry.Value)
		return valid && string(stored.session) == entry.Path[1] && len(entry.Key) == database.NumberSize
	case string(blobsBucket), string(copiesBucket):
		if depth == 1 {
			return entry.IsBucket
		}
		hash := sha256.Sum256(entry.Value)
		return string(hash[:]) == entry.Path[1]
	case string(audit.Bucket):
		return audit.IsValid(entry)
	case string(stats.CountersBucket):
		return stats.IsValidCounter(entry)
	}
	return true
}

// rebuild ends each recovered journal at its last good event, and makes its summaries and stats again.
func rebuild(tx *bolt.Tx, lost bool) (outcome string, err error) {
	journals := tx.Bucket(journalsBucket)
	var sessions, cutSessions int
	for _, name := range database.Keys(journals, nil) {
		session, entries := string(name), journals.Bucket(name)
		if first, _ := database.Cursor(entries).First(); first == nil {
			if err := journals.DeleteBucket(name); err != nil {
				return "", err
			}
			continue
		}
		events, readErr := readJournal(tx, session, 0)
		task, err := putSummaries(tx, session, events)
		cut := readErr != nil || task.State.Active() && lost // its last commit may be what was lost
		if err := errors.Join(err, setLength(entries, len(events), cut), stats.Count(tx, session, events)); err != nil {
			return "", err
		}
		if task.State != "" {
			if sessions++; cut {
				cutSessions++
			}
		}
	}
	outcome = fmt.Sprintf("All of it was recovered (sessions: %d).", sessions)
	if lost || cutSessions > 0 {
		outcome = fmt.Sprintf("What could be read was recovered (sessions: %d, of which %d may lack their last steps); anything else is only in that file.", sessions, cutSessions)
	}
	return outcome, audit.ResetSequence(tx)
}
