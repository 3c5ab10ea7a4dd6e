package store

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"time"

	bolt "go.etcd.io/bbolt"
)

// The memory bucket holds a shelf for the user and one for each workspace, and its sequence gives the IDs.
// A shelf's sequence counts its facts. Each bucket is made when it is first written to.
var (
	memoryBucket = []byte("memory")
	factsBucket  = []byte("facts") // ID → Fact
	termsBucket  = []byte("terms") // term, 0, ID → the number of the fact's terms
	worthBucket  = []byte("worth") // worth, ID; pinned facts are left out
)

const userShelf = "user" // no workspace has this name, as theirs are absolute paths

// Fact is one thing that is remembered.
type Fact struct {
	ID        int       `json:"id"`
	Workspace string    `json:"workspace,omitempty"` // "" if it is the user's, and holds everywhere
	Text      string    `json:"text"`
	Key       string    `json:"key,omitempty"` // the entity whose value it gives
	Tags      []string  `json:"tags,omitempty"`
	Source    string    `json:"source"`             // added, stated or concluded
	Session   string    `json:"session,omitempty"`  // the one that it came from
	Standing  bool      `json:"standing,omitempty"` // a preference, which bears on every task
	Pinned    bool      `json:"pinned,omitempty"`
	Added     time.Time `json:"added"`
	Used      time.Time `json:"used"` // when it was last recalled, or else added
	Uses      int       `json:"uses,omitempty"`
	Terms     []string  `json:"terms"` // what Facts.Holding finds it by; none has a zero byte
}

// Facts is the user's facts and one workspace's, for the length of a transaction.
type Facts struct {
	memory  *bolt.Bucket
	shelves []string
}

// ReadFacts calls read, unless nothing was ever remembered. With no workspace it sees those of all.
func (s *Store) ReadFacts(workspace string, read func(Facts) error) error {
	return s.view(func(tx *bolt.Tx) error {
		facts := Facts{tx.Bucket(memoryBucket), []string{workspace, userShelf}}
		if facts.memory == nil {
			return nil
		}
		if workspace == "" {
			facts.shelves = nil
			cursor := cursorOn(facts.memory)
			for name, _ := cursor.First(); name != nil; name, _ = cursor.Next() {
				facts.shelves = append(facts.shelves, string(name))
			}
		}
		return read(facts)
	})
}

// ChangeFacts calls change, and commits what it did unless it fails.
func (s *Store) ChangeFacts(workspace string, change func(Facts) error) error {
	return s.update(func(tx *bolt.Tx) error {
		memory, err := tx.CreateBucketIfNotExists(memoryBucket)
		if err != nil {
			return err
		}
		return change(Facts{memory, []string{workspace, userShelf}})
	})
}

// Count returns the number of a workspace's facts, or of the user's for "".
func (f Facts) Count(workspace string) int {
	if shelf := f.shelf(workspace); shelf != nil {
		return int(shelf.Sequence())
	}
	return 0
}

// LastID is at least as high as any fact's ID.
func (f Facts) LastID() int {
	return int(f.memory.Sequence())
}

// Get returns a fact. One that is absent has the ID 0.
func (f Facts) Get(id int) (fact Fact, err error) {
	for facts := range f.each(factsBucket) {
		if value := facts.Get(idKey(id)); value != nil {
			err = json.Unmarshal(value, &fact)
		}
	}
	return fact, err
}

// Add stores a new fact, and returns it with its ID.
func (f Facts) Add(fact Fact) (Fact, error) {
	id, err := f.memory.NextSequence()
	if err != nil {
		return fact, err
	}
	fact.ID = int(id)
	shelf, err := f.memory.CreateBucketIfNotExists([]byte(cmp.Or(fact.Workspace, userShelf)))
	if err != nil {
		return fact, err
	}
	return fact, errors.Join(tally(shelf, 1), f.Update(Fact{}, fact))
}

// Update stores a change to anything but a fact's ID, workspace and text.
func (f Facts) Update(before, after Fact) error {
	value, err := json.Marshal(after)
	if err != nil {
		return err
	}
	shelf := f.shelf(after.Workspace)
	return errors.Join(putIn(shelf, factsBucket, idKey(after.ID), value), reindex(shelf, before, after))
}

// Delete removes a fact as Get returned it.
func (f Facts) Delete(fact Fact) error {
	shelf := f.shelf(fact.Workspace)
	return errors.Join(
		tally(shelf, -1), reindex(shelf, fact, Fact{}),
		shelf.Bucket(factsBucket).Delete(idKey(fact.ID)), deleteVectors(shelf, fact.ID),
	)
}

// Weakest returns the ID of a workspace's least used and longest unused fact, or 0. It spares one, and those pinned.
func (f Facts) Weakest(workspace string, spared int) int {
	shelf := f.shelf(workspace)
	if shelf == nil || shelf.Bucket(worthBucket) == nil {
		return 0
	}
	cursor := cursorOn(shelf.Bucket(worthBucket))
	for key, _ := cursor.First(); key != nil; key, _ = cursor.Next() {
		if id := idIn(key); id != spared {
			return id
		}
	}
	return 0
}

func (f Facts) shelf(workspace string) *bolt.Bucket {
	return f.memory.Bucket([]byte(cmp.Or(workspace, userShelf)))
}

// worthKey sorts by last use, with a month's grace each time that the uses double. The order does not change as time passes.
func worthKey(fact Fact) []byte {
	const month = 30 * 24 * 60 * 60
	worth := fact.Used.Unix() + int64(month*math.Log2(float64(1+fact.Uses)))
	return append(binary.BigEndian.AppendUint64(nil, uint64(worth)), idKey(fact.ID)...)
}

func idKey(id int) []byte {
	return binary.BigEndian.AppendUint32(nil, uint32(id))
}

// idIn reads the ID that ends a key.
func idIn(key []byte) int {
	return int(binary.BigEndian.Uint32(key[len(key)-4:]))
}
