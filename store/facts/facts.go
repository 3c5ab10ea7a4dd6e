// Package facts stores what reins remembers between sessions, with indexes by term, by vector and by priority.
// What to remember and what to recall is decided by the engine.
//
// Start at Store.Read and Store.Change, which give a Tx. index.go has the lookups.
package facts

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/database"
)

// The root bucket holds a bucket for each scope: the user, or a workspace. The root's sequence gives the IDs, and a
// scope's sequence counts its facts. A scope holds the other buckets. Each is made when it is first written to.
var (
	rootBucket     = []byte("memory")
	factsBucket    = []byte("facts") // ID → Fact
	termsBucket    = []byte("terms") // term, 0, ID → the number of the fact's terms
	priorityBucket = []byte("worth") // priorityKey → nothing; pinned facts are left out
)

const userScope = "user" // no workspace has this name, as theirs are absolute paths

// Fact is one thing that is remembered.
type Fact struct {
	ID        int       `json:"id"`
	Workspace string    `json:"workspace,omitempty"` // "" if it is the user's, and holds everywhere
	Text      string    `json:"text"`
	Key       string    `json:"key,omitempty"` // what it gives the value of, such as "staging port"
	Tags      []string  `json:"tags,omitempty"`
	Source    string    `json:"source"`             // added, stated or concluded
	Session   string    `json:"session,omitempty"`  // the one that it came from
	Standing  bool      `json:"standing,omitempty"` // a preference, which bears on every task
	Pinned    bool      `json:"pinned,omitempty"`
	Added     time.Time `json:"added"`
	Used      time.Time `json:"used"` // when it was last recalled, or else added
	Uses      int       `json:"uses,omitempty"`
	Terms     []string  `json:"terms"` // what Tx.Holding finds it by; none has a zero byte
}

// Store is the facts in a database.
type Store struct {
	db *database.DB
}

// New returns the facts in a database. Outside the store, use Store.Facts.
func New(db *database.DB) Store {
	return Store{db}
}

// Read calls read, unless nothing was ever remembered. If workspace is "", read sees the facts of all workspaces.
func (s Store) Read(workspace string, read func(Tx) error) error {
	return s.db.View(func(tx *bolt.Tx) error {
		root := tx.Bucket(rootBucket)
		if root == nil {
			return nil
		}
		scopes := []string{workspace, userScope}
		if workspace == "" {
			scopes = nil
			for name := range database.Forward(root, nil) {
				scopes = append(scopes, string(name))
			}
		}
		return read(Tx{root, scopes})
	})
}

// Change calls change, and commits what it did unless it fails.
func (s Store) Change(workspace string, change func(Tx) error) error {
	return s.db.Update(func(tx *bolt.Tx) error {
		root, err := tx.CreateBucketIfNotExists(rootBucket)
		if err != nil {
			return err
		}
		return change(Tx{root, []string{workspace, userScope}})
	})
}

// Move hands a workspace's facts on to another. Their vectors are dropped, and made again by the next search.
func (s Store) Move(from, to string) error {
	return s.Change(from, func(t Tx) error {
		for _, id := range slices.Collect(t.IDs()) {
			fact, err := t.Get(id)
			if err == nil && fact.Workspace == from {
				moved := fact
				moved.Workspace = to
				_, err = t.Add(moved)
				err = errors.Join(err, t.Delete(fact))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Tx is the user's facts and one workspace's, for the length of a transaction.
type Tx struct {
	root   *bolt.Bucket
	scopes []string
}

// Count returns the number of a workspace's facts, or of the user's for "".
func (t Tx) Count(workspace string) int {
	if scope := t.scope(workspace); scope != nil {
		return int(scope.Sequence())
	}
	return 0
}

// LastID is at least as high as any fact's ID.
func (t Tx) LastID() int {
	return int(t.root.Sequence())
}

// Get returns a fact. One that is absent has the ID 0.
func (t Tx) Get(id int) (fact Fact, err error) {
	for facts := range t.buckets(factsBucket) {
		if value := facts.Get(idKey(id)); value != nil {
			err = json.Unmarshal(value, &fact)
		}
	}
	return fact, err
}

// Add stores a new fact, and returns it with its ID.
func (t Tx) Add(fact Fact) (Fact, error) {
	id, err := t.root.NextSequence()
	if err != nil {
		return fact, err
	}
	fact.ID = int(id)
	scope, err := t.root.CreateBucketIfNotExists([]byte(cmp.Or(fact.Workspace, userScope)))
	if err != nil {
		return fact, err
	}
	return fact, errors.Join(addToCount(scope, 1), t.Update(Fact{}, fact))
}

// Update stores a change to anything but a fact's ID, workspace and text.
func (t Tx) Update(before, after Fact) error {
	value, err := json.Marshal(after)
	if err != nil {
		return err
	}
	scope := t.scope(after.Workspace)
	return errors.Join(putIn(scope, factsBucket, idKey(after.ID), value), reindex(scope, before, after))
}

// Delete removes a fact as Get returned it.
func (t Tx) Delete(fact Fact) error {
	scope := t.scope(fact.Workspace)
	return errors.Join(
		addToCount(scope, -1), reindex(scope, fact, Fact{}),
		scope.Bucket(factsBucket).Delete(idKey(fact.ID)), deleteVectors(scope, fact.ID),
	)
}

// Weakest returns the ID of a workspace's least used and longest unused fact, or 0. It skips the spared fact and pinned ones.
func (t Tx) Weakest(workspace string, spared int) int {
	scope := t.scope(workspace)
	if scope == nil || scope.Bucket(priorityBucket) == nil {
		return 0
	}
	for key := range database.Forward(scope.Bucket(priorityBucket), nil) {
		if id := idIn(key); id != spared {
			return id
		}
	}
	return 0
}

func (t Tx) scope(workspace string) *bolt.Bucket {
	return t.root.Bucket([]byte(cmp.Or(workspace, userScope)))
}

// priorityKey sorts by last use, plus a month for each doubling of the uses. The order does not change as time passes.
func priorityKey(fact Fact) []byte {
	const month = 30 * 24 * 60 * 60
	priority := fact.Used.Unix() + int64(month*math.Log2(float64(1+fact.Uses)))
	return append(database.NumberKey(uint64(priority)), idKey(fact.ID)...)
}

func idKey(id int) []byte {
	return binary.BigEndian.AppendUint32(nil, uint32(id))
}

// idIn reads the ID that ends a key.
func idIn(key []byte) int {
	return int(binary.BigEndian.Uint32(key[len(key)-4:]))
}
