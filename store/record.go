package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
)

const (
	eventVersion = 1
	blobSize     = 1024 // a body this large is stored once, by its hash
	blobMark     = "#"
	checksumSize = 2 * crc32.Size // in hex
)

// record is an event as it is stored: a checksum and these fields, with tabs between. Only the body is JSON,
// so a reader decodes it once, and a search or a prune need not decode it at all.
type record struct {
	version []byte
	session []byte // by which a repair checks that it is in the right journal
	time    []byte
	task    []byte
	round   []byte
	call    []byte
	content []byte // the kind, a tab, and the body, or blobMark and its hash
}

// encodeEvent returns an event's record. It stores a large body as a blob.
func encodeEvent(tx *bolt.Tx, session string, event journal.Event) (value []byte, err error) {
	kind, body := "unknown", []byte(nil) // a fork copies events whose kind is unknown, to keep the numbering
	if event.Body != nil {
		if kind, body, err = journal.Encode(event.Body); err != nil {
			return nil, err
		}
	}
	if len(body) >= blobSize {
		hash, err := putBlob(tx.Bucket(blobsBucket), blobKey, body)
		if err != nil {
			return nil, err
		}
		body = hex.AppendEncode([]byte(blobMark), hash)
	}
	at, err := event.Time.MarshalText()
	return withChecksum(fmt.Appendf(nil, "\t%d\t%s\t%s\t%s\t%d\t%s\t%s\t%s", eventVersion, session, at, event.Task, event.Round, event.Call, kind, body)), err
}

func withChecksum(fields []byte) []byte {
	return append(appendChecksum(make([]byte, 0, checksumSize+len(fields)), fields), fields...)
}

func appendChecksum(to, fields []byte) []byte {
	var sum [crc32.Size]byte
	binary.BigEndian.PutUint32(sum[:], crc32.ChecksumIEEE(fields))
	return hex.AppendEncode(to, sum[:])
}

// parseRecord checks and splits a stored value. For an invalid one it returns the zero record, which has no kind and no blob.
func parseRecord(value []byte) (r record, valid bool) {
	if len(value) <= checksumSize || !bytes.Equal(value[:checksumSize], appendChecksum(make([]byte, 0, checksumSize), value[checksumSize:])) {
		return r, false
	}
	r.content = value[checksumSize+1:]
	for _, field := range [...]*[]byte{&r.version, &r.session, &r.time, &r.task, &r.round, &r.call} {
		*field, r.content, _ = bytes.Cut(r.content, []byte("\t"))
	}
	return r, true
}

func (r record) kind() []byte {
	kind, _, _ := bytes.Cut(r.content, []byte("\t"))
	return kind
}

// blob returns the hash of the body, or nil if the body is in the record.
func (r record) blob() []byte {
	_, body, _ := bytes.Cut(r.content, []byte("\t"))
	if !bytes.HasPrefix(body, []byte(blobMark)) {
		return nil
	}
	hash, _ := hex.AppendDecode(nil, body[len(blobMark):]) // a wrong hash finds no blob
	return hash
}

// blobOf returns the hash of the blob that a record refers to, if it does.
func blobOf(value []byte) []byte {
	stored, _ := parseRecord(value) // an unreadable record refers to none
	return stored.blob()
}

// body returns JSON that lasts as long as the transaction, or nil if its blob is missing.
func (r record) body(tx *bolt.Tx) []byte {
	if hash := r.blob(); hash != nil {
		return getBlob(tx.Bucket(blobsBucket), blobKey, hash)
	}
	_, body, _ := bytes.Cut(r.content, []byte("\t"))
	return body
}

// maxCached is the largest content that a decoder caches. Larger ones seldom repeat.
const maxCached = 128

// decoder reads the events of one transaction. Most of a journal is the same few bodies, which it decodes only once.
type decoder struct {
	tx     *bolt.Tx
	bodies map[string]journal.Body // by content
	task   string                  // the last event's, so that a task's events share one string
}

func newDecoder(tx *bolt.Tx) *decoder {
	return &decoder{tx: tx, bodies: map[string]journal.Body{}}
}

func (d *decoder) event(seq int, value []byte) (journal.Event, error) {
	r, valid := parseRecord(value)
	if !valid {
		return journal.Event{}, errors.New("it is damaged")
	}
	if d.task != string(r.task) {
		d.task = string(r.task)
	}
	event := journal.Event{Seq: seq, Task: d.task, Call: string(r.call)}
	event.Round, _ = strconv.Atoi(string(r.round)) // the checksum has passed
	err := event.Time.UnmarshalText(r.time)
	if version, _ := strconv.Atoi(string(r.version)); err == nil && version <= eventVersion {
		event.Body, err = d.body(r)
	}
	return event, err
}

func (d *decoder) body(r record) (journal.Body, error) {
	cacheable := len(r.content) <= maxCached
	if cacheable {
		if body, known := d.bodies[string(r.content)]; known {
			return body, nil
		}
	}
	data := r.body(d.tx)
	if data == nil {
		return nil, errors.New("its content is missing")
	}
	body, err := journal.Decode(string(r.kind()), data)
	if cacheable && err == nil {
		d.bodies[string(r.content)] = body
	}
	return body, err
}

// putBlob stores data under its SHA-256, and returns that. Each blob has a bucket of its own, because bbolt
// rewrites a whole page when a key is added to it.
func putBlob(blobs *bolt.Bucket, key, data []byte) ([]byte, error) {
	hash := sha256.Sum256(data)
	blob, err := blobs.CreateBucketIfNotExists(hash[:])
	if err != nil {
		return nil, err
	}
	if stored := blob.Get(key); stored != nil && bytes.Equal(stored, data) {
		return hash[:], nil
	}
	return hash[:], cmp.Or(database.CheckOrderAround(blobs, hash[:]), blob.Put(key, data))
}

// getBlob returns nil for a blob that is missing or damaged. The bytes last only as long as the transaction.
func getBlob(blobs *bolt.Bucket, key, hash []byte) []byte {
	if blob := blobs.Bucket(hash); blob != nil {
		data := blob.Get(key)
		if sum := sha256.Sum256(data); bytes.Equal(sum[:], hash) {
			return data
		}
	}
	return nil
}

// deleteBlobs deletes the blobs that are not wanted, and counts them.
func deleteBlobs(blobs *bolt.Bucket, wanted map[string]bool) (deleted int, err error) {
	for _, hash := range database.Keys(blobs, nil) {
		if !wanted[string(hash)] {
			if err := database.DeleteBucket(blobs, hash); err != nil {
				return deleted, err
			}
			deleted++
		}
	}
	return deleted, nil
}
