// Package parallel spreads work over the processor's cores, and keeps its order.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Map returns what work gives for each item.
func Map[Item, Result any](items []Item, work func(Item) Result) []Result {
	results := make([]Result, len(items))
	var taken atomic.Int64
	take := func() {
		for i := taken.Add(1) - 1; i < int64(len(items)); i = taken.Add(1) - 1 {
			results[i] = work(items[i])
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		helpers.Go(take)
	}
	take()
	helpers.Wait()
	return results
}
