package store

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/journal"
)

const (
	eventVersion = 1
	blobSize     = 1024 // a body this large is stored once, by its hash
	blobMark     = "#"
	sumSize      = 2 * crc32.Size // in hex
)

// record is an event as it is stored: a checksum and these fields, with tabs between. Only the body is JSON,
// so a reader decodes it once, and a search or a prune need not decode it at all.
type record struct {
	version []byte
	session []byte // so that it can be put back if damage cuts its page off
	time    []byte
	task    []byte
	round   []byte
	call    []byte
	content []byte // the kind, a tab, and the body, or blobMark and its hash
}

// encodeEvent stores a large body among the blobs.
func encodeEvent(tx *bolt.Tx, session string, event journal.Event) (value []byte, err error) {
	kind, body := "unknown", []byte(nil) // one that only keeps its place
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
	return summed(fmt.Appendf(nil, "\t%d\t%s\t%s\t%s\t%d\t%s\t%s\t%s", eventVersion, session, at, event.Task, event.Round, event.Call, kind, body)), err
}

func summed(fields []byte) []byte {
	return append(appendSum(make([]byte, 0, sumSize+len(fields)), fields), fields...)
}

func appendSum(to, fields []byte) []byte {
	var sum [crc32.Size]byte
	binary.BigEndian.PutUint32(sum[:], crc32.ChecksumIEEE(fields))
	return hex.AppendEncode(to, sum[:])
}

// parseRecord gives the zero record, which has no kind and no blob, for a value that is not a sound one.
func parseRecord(value []byte) (r record, sound bool) {
	if len(value) <= sumSize || !bytes.Equal(value[:sumSize], appendSum(make([]byte, 0, sumSize), value[sumSize:])) {
		return r, false
	}
	r.content = value[sumSize+1:]
	for _, field := range [...]*[]byte{&r.version, &r.session, &r.time, &r.task, &r.round, &r.call} {
		*field, r.content, _ = bytes.Cut(r.content, []byte("\t"))
	}
	return r, true
}

func (r record) kind() []byte {
	kind, _, _ := bytes.Cut(r.content, []byte("\t"))
	return kind
}

// blob returns the hash of the body, if that is stored apart.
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

// longestShared is the size of a record's content up to which a decoder expects to meet it again.
const longestShared = 128

// decoder reads the events of one transaction. Most of a journal is the same few bodies, which it decodes only once.
type decoder struct {
	tx     *bolt.Tx
	bodies map[string]journal.Body // by content
	task   string                  // the last event's
}

func newDecoder(tx *bolt.Tx) *decoder {
	return &decoder{tx: tx, bodies: map[string]journal.Body{}}
}

func (d *decoder) event(seq int, value []byte) (journal.Event, error) {
	r, sound := parseRecord(value)
	if !sound {
		return journal.Event{}, errors.New("it is damaged")
	}
	if d.task != string(r.task) {
		d.task = string(r.task)
	}
	event := journal.Event{Seq: seq, Task: d.task, Call: string(r.call)}
	event.Round, _ = strconv.Atoi(string(r.round)) // the checksum vouches for it
	err := event.Time.UnmarshalText(r.time)
	if version, _ := strconv.Atoi(string(r.version)); err == nil && version <= eventVersion {
		event.Body, err = d.body(r)
	}
	return event, err
}

func (d *decoder) body(r record) (journal.Body, error) {
	shared := len(r.content) <= longestShared
	if shared {
		if body, known := d.bodies[string(r.content)]; known {
			return body, nil
		}
	}
	data := r.body(d.tx)
	if data == nil {
		return nil, errors.New("its content is missing")
	}
	body, err := journal.Decode(string(r.kind()), data)
	if shared && err == nil {
		d.bodies[string(r.content)] = body
	}
	return body, err
}
