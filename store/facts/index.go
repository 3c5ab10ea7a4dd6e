package facts

import (
	"bytes"
	"errors"
	"iter"
	"math"
	"slices"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/database"
)

// vectorsPrefix and the name of a space make the name of a scope's bucket: ID → vector.
const vectorsPrefix = "vectors "

// IDs yields every fact's ID, without reading the fact.
func (t Tx) IDs() iter.Seq[int] {
	return func(yield func(int) bool) {
		for id := range t.scan(factsBucket, nil) {
			if !yield(id) {
				return
			}
		}
	}
}

// Holding yields the ID of each fact that has the term, and the number of its terms.
func (t Tx) Holding(term string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for id, terms := range t.scan(termsBucket, append([]byte(term), 0)) {
			if !yield(id, int(terms[0])) {
				return
			}
		}
	}
}

// Vectors yields each fact's ID and vector in a space, which names a set of comparable vectors.
// The bytes last only as long as the transaction.
func (t Tx) Vectors(space string) iter.Seq2[int, []byte] {
	return t.scan([]byte(vectorsPrefix+space), nil)
}

// CountVectors returns the number of facts that have a vector in a space.
func (t Tx) CountVectors(space string) (count int) {
	for vectors := range t.buckets([]byte(vectorsPrefix + space)) {
		count += int(vectors.Sequence())
	}
	return count
}

// SetVector stores a fact's vector. It does nothing if the fact is gone, or has one already.
func (t Tx) SetVector(fact Fact, space string, vector []byte) error {
	scope := t.scope(fact.Workspace)
	if scope == nil || scope.Bucket(factsBucket).Get(idKey(fact.ID)) == nil {
		return nil
	}
	name, key := []byte(vectorsPrefix+space), idKey(fact.ID)
	if vectors := scope.Bucket(name); vectors != nil && vectors.Get(key) != nil {
		return nil
	}
	if err := putIn(scope, name, key, vector); err != nil {
		return err
	}
	return addToCount(scope.Bucket(name), 1)
}

// buckets yields the bucket of this name from every scope that has it.
func (t Tx) buckets(name []byte) iter.Seq[*bolt.Bucket] {
	return func(yield func(*bolt.Bucket) bool) {
		for _, workspace := range t.scopes {
			if scope := t.scope(workspace); scope != nil && scope.Bucket(name) != nil && !yield(scope.Bucket(name)) {
				return
			}
		}
	}
}

// scan yields the ID and the value of each key with the prefix, from the named bucket of every scope.
func (t Tx) scan(name, prefix []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for bucket := range t.buckets(name) {
			for key, value := range database.Forward(bucket, prefix) {
				if !bytes.HasPrefix(key, prefix) {
					break
				}
				if !yield(idIn(key), value) {
					return
				}
			}
		}
	}
}

// reindex replaces a fact's index entries. The zero Fact has none, so it also adds and deletes.
func reindex(scope *bolt.Bucket, before, after Fact) (err error) {
	if before.ID != 0 && !before.Pinned {
		err = scope.Bucket(priorityBucket).Delete(priorityKey(before))
	}
	if after.ID != 0 && !after.Pinned {
		err = errors.Join(err, putIn(scope, priorityBucket, priorityKey(after), nil))
	}
	if slices.Equal(before.Terms, after.Terms) {
		return err
	}
	for _, term := range before.Terms {
		err = errors.Join(err, scope.Bucket(termsBucket).Delete(termKey(term, before.ID)))
	}
	count := []byte{byte(min(len(after.Terms), math.MaxUint8))}
	for _, term := range after.Terms {
		err = errors.Join(err, putIn(scope, termsBucket, termKey(term, after.ID), count))
	}
	return err
}

func termKey(term string, id int) []byte {
	return slices.Concat([]byte(term), []byte{0}, idKey(id))
}

func deleteVectors(scope *bolt.Bucket, id int) (err error) {
	for _, name := range database.Keys(scope, nil) {
		if vectors := scope.Bucket(name); bytes.HasPrefix(name, []byte(vectorsPrefix)) && vectors.Get(idKey(id)) != nil {
			err = errors.Join(err, vectors.Delete(idKey(id)), addToCount(vectors, -1))
		}
	}
	return err
}

// addToCount keeps a count in a bucket's sequence.
func addToCount(bucket *bolt.Bucket, change int) error {
	return bucket.SetSequence(uint64(int(bucket.Sequence()) + change))
}

func putIn(scope *bolt.Bucket, name, key, value []byte) error {
	bucket, err := scope.CreateBucketIfNotExists(name)
	if err != nil {
		return err
	}
	bucket.FillPercent = 0.9 // most keys come in order, and a search pays for each page that it touches
	return bucket.Put(key, value)
}
