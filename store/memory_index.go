package store

import (
	"bytes"
	"errors"
	"iter"
	"math"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// vectorsPrefix and the name of a space make the name of a shelf's bucket: ID → vector.
const vectorsPrefix = "vectors "

// IDs yields every fact's ID, without reading the fact.
func (f Facts) IDs() iter.Seq[int] {
	return func(yield func(int) bool) {
		for id := range f.scan(factsBucket, nil) {
			if !yield(id) {
				return
			}
		}
	}
}

// Holding yields the ID of each fact that has the term, and the number of its terms.
func (f Facts) Holding(term string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for id, terms := range f.scan(termsBucket, append([]byte(term), 0)) {
			if !yield(id, int(terms[0])) {
				return
			}
		}
	}
}

// Vectors yields each fact's ID and vector in a space: a name for vectors that can be compared.
// The bytes last only as long as the transaction.
func (f Facts) Vectors(space string) iter.Seq2[int, []byte] {
	return f.scan([]byte(vectorsPrefix+space), nil)
}

// CountVectors returns the number of facts that have a vector in a space.
func (f Facts) CountVectors(space string) (count int) {
	for vectors := range f.each([]byte(vectorsPrefix + space)) {
		count += int(vectors.Sequence())
	}
	return count
}

// SetVector does nothing if the fact has gone meanwhile, or has been given one.
func (f Facts) SetVector(fact Fact, space string, vector []byte) error {
	shelf := f.shelf(fact.Workspace)
	if shelf == nil || shelf.Bucket(factsBucket).Get(idKey(fact.ID)) == nil {
		return nil
	}
	name, key := []byte(vectorsPrefix+space), idKey(fact.ID)
	if vectors := shelf.Bucket(name); vectors != nil && vectors.Get(key) != nil {
		return nil
	}
	if err := putIn(shelf, name, key, vector); err != nil {
		return err
	}
	return tally(shelf.Bucket(name), 1)
}

// each yields the bucket of this name from every shelf that has it.
func (f Facts) each(name []byte) iter.Seq[*bolt.Bucket] {
	return func(yield func(*bolt.Bucket) bool) {
		for _, workspace := range f.shelves {
			if shelf := f.shelf(workspace); shelf != nil && shelf.Bucket(name) != nil && !yield(shelf.Bucket(name)) {
				return
			}
		}
	}
}

func (f Facts) scan(name, prefix []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for bucket := range f.each(name) {
			cursor := cursorOn(bucket)
			for key, value := cursor.Seek(prefix); key != nil && bytes.HasPrefix(key, prefix); key, value = cursor.Next() {
				if !yield(idIn(key), value) {
					return
				}
			}
		}
	}
}

// reindex moves a fact's entries. A fact with no ID has none.
func reindex(shelf *bolt.Bucket, before, after Fact) (err error) {
	if before.ID != 0 && !before.Pinned {
		err = shelf.Bucket(worthBucket).Delete(worthKey(before))
	}
	if after.ID != 0 && !after.Pinned {
		err = errors.Join(err, putIn(shelf, worthBucket, worthKey(after), nil))
	}
	if slices.Equal(before.Terms, after.Terms) {
		return err
	}
	for _, term := range before.Terms {
		err = errors.Join(err, shelf.Bucket(termsBucket).Delete(termKey(term, before.ID)))
	}
	count := []byte{byte(min(len(after.Terms), math.MaxUint8))}
	for _, term := range after.Terms {
		err = errors.Join(err, putIn(shelf, termsBucket, termKey(term, after.ID), count))
	}
	return err
}

func termKey(term string, id int) []byte {
	return slices.Concat([]byte(term), []byte{0}, idKey(id))
}

func deleteVectors(shelf *bolt.Bucket, id int) error {
	return shelf.ForEachBucket(func(name []byte) error {
		vectors := shelf.Bucket(name)
		if !bytes.HasPrefix(name, []byte(vectorsPrefix)) || vectors.Get(idKey(id)) == nil {
			return nil
		}
		return errors.Join(vectors.Delete(idKey(id)), tally(vectors, -1))
	})
}

// tally keeps a count in a bucket's sequence.
func tally(bucket *bolt.Bucket, change int) error {
	return bucket.SetSequence(uint64(int(bucket.Sequence()) + change))
}

func putIn(shelf *bolt.Bucket, name, key, value []byte) error {
	bucket, err := shelf.CreateBucketIfNotExists(name)
	if err != nil {
		return err
	}
	bucket.FillPercent = 0.9 // most keys come in order, and a search pays for each page that it touches
	return bucket.Put(key, value)
}
