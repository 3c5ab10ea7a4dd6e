package memory

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"agent/reins/store/facts"
)

const (
	batchSize   = 32   // facts in one request
	maxEmbedded = 1000 // bytes of a query; small models take only 256 tokens or so
)

// Embedder makes the vectors with which facts are searched by meaning.
type Embedder struct {
	Model  string
	Embed  func(ctx context.Context, texts []string) ([][]float32, error)
	Failed func(error) // the search goes on without what failed
}

// queryVector is a query's embedding. Its zero value matches nothing.
type queryVector struct {
	space  string // only vectors of one model and width can be compared
	vector []byte
}

// embedQuery embeds a query. It also embeds the newest facts that have no vector yet, up to a number of batches.
func (b Bank) embedQuery(ctx context.Context, query string, batches int) (q queryVector) {
	if b.Embedder == nil || b.isEmpty() {
		return q
	}
	vectors, err := b.Embedder.Embed(ctx, []string{head(query, maxEmbedded)})
	if err == nil {
		q = queryVector{spaceOf(b.Embedder.Model, vectors[0]), pack(vectors[0])}
		err = b.embedMissing(ctx, q.space, batches)
	}
	if err != nil && ctx.Err() == nil {
		b.Embedder.Failed(err)
	}
	return q
}

func (b Bank) isEmpty() bool {
	count := 0
	_ = b.Store.Facts().Read(b.Workspace, func(tx facts.Tx) error { // the search itself will meet the same fault
		count = tx.Count("") + tx.Count(b.Workspace)
		return nil
	})
	return count == 0
}

func (b Bank) embedMissing(ctx context.Context, space string, batches int) error {
	waiting, err := b.withoutVector(space, batches*batchSize)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(waiting, batchSize) {
		texts := make([]string, len(some))
		for i, fact := range some {
			texts[i] = Line(fact)
		}
		vectors, err := b.Embedder.Embed(ctx, texts)
		if err != nil {
			return err
		}
		if err := b.saveVectors(some, vectors); err != nil {
			return err
		}
	}
	return nil
}

func (b Bank) withoutVector(space string, limit int) (waiting []facts.Fact, err error) {
	err = b.Store.Facts().Read(b.Workspace, func(tx facts.Tx) (err error) {
		if tx.CountVectors(space) == tx.Count("")+tx.Count(b.Workspace) {
			return nil
		}
		done := map[int]bool{}
		for id := range tx.Vectors(space) {
			done[id] = true
		}
		ids := slices.DeleteFunc(slices.Sorted(tx.IDs()), func(id int) bool { return done[id] })
		waiting, err = load(tx, ids[max(0, len(ids)-limit):])
		return err
	})
	return waiting, err
}

func (b Bank) saveVectors(some []facts.Fact, vectors [][]float32) error {
	return b.Store.Facts().Change(b.Workspace, func(tx facts.Tx) error {
		for i, fact := range some {
			if err := tx.SetVector(fact, spaceOf(b.Embedder.Model, vectors[i]), pack(vectors[i])); err != nil {
				return err
			}
		}
		return nil
	})
}

// addTo raises the scores of the facts that are clearly nearer to the query than the average fact.
// A fixed threshold would not do, since some models find all sentences much alike.
func (q queryVector) addTo(found scores, tx facts.Tx) {
	const (
		minLift = 0.3
		weight  = 10 // so that the least lift is worth about one rare word
	)
	if q.vector == nil {
		return
	}
	near, sum, count := make(scores, len(found)), 0.0, 0.0
	for id, vector := range tx.Vectors(q.space) {
		near[id] = cosine(q.vector, vector)
		sum, count = sum+near[id], count+1
	}
	for id, similarity := range near {
		usual := (sum - similarity) / count
		if lift := (similarity - usual) / (1 - usual); min(similarity, lift) >= minLift {
			found[id] += weight * lift
		}
	}
}

func spaceOf(model string, vector []float32) string {
	return fmt.Sprint(model, " ", len(vector))
}

// pack stores a vector as one byte for each dimension, after a float32 that scales those to length 1.
func pack(vector []float32) []byte {
	largest := max(float64(slices.Max(vector)), -float64(slices.Min(vector)), math.SmallestNonzeroFloat32)
	packed, squares := make([]byte, 4, 4+len(vector)), 0.0
	for _, x := range vector {
		step := math.Round(float64(x) / largest * math.MaxInt8)
		packed, squares = append(packed, byte(int8(step))), squares+step*step
	}
	binary.BigEndian.PutUint32(packed, math.Float32bits(float32(1/math.Sqrt(max(1, squares)))))
	return packed
}

func cosine(a, b []byte) float64 {
	scale := func(packed []byte) float64 { return float64(math.Float32frombits(binary.BigEndian.Uint32(packed))) }
	x, y, sum := a[4:], b[4:len(a)], 0
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] { // four at a time, as this is most of a search
		sum += int(int8(x[0]))*int(int8(y[0])) + int(int8(x[1]))*int(int8(y[1])) + int(int8(x[2]))*int(int8(y[2])) + int(int8(x[3]))*int(int8(y[3]))
	}
	for i := range x {
		sum += int(int8(x[i])) * int(int8(y[i]))
	}
	return float64(sum) * scale(a) * scale(b)
}
