package doctor

import (
	"math"
	"testing"
	"time"

	"agent/reins/store/journal"
)

func TestCacheReuseIsToldFromTheWaitsWhenTheServerGivesNoCount(t *testing.T) {
	first := journal.Usage{Prompt: 1000, FirstToken: 50 * time.Second}
	for _, c := range []struct {
		wait   time.Duration // for 1100 tokens, at 20 a second
		share  float64
		status status
	}{{5500 * time.Millisecond, 0.9, passed}, {55 * time.Second, 0, warned}, {70 * time.Second, 0, warned}} {
		f := cacheReuse([]journal.Usage{first, {Prompt: 1100, FirstToken: c.wait}})
		if share, given := f.Figures["reused_estimate"]; !given || math.Abs(share-c.share) > 1e-9 || f.Status != c.status {
			t.Errorf("after %v: %+v", c.wait, f)
		}
	}
	if f := cacheReuse([]journal.Usage{first}); f.Status != skipped {
		t.Errorf("one round: %+v", f)
	}
}
