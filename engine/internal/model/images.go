package model

import (
	"slices"
	"sync"

	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// unseenNote follows a turn whose images are left out, or the model would make up what they show.
const unseenNote = "\n\n[You cannot see the image here. Say so if it matters.]"

// imageFilter keeps out of requests the images that a model cannot take. It is safe for concurrent use.
type imageFilter struct {
	blind bool // the model takes none

	mu      sync.Mutex
	refused []*journal.Image
}

func (f *imageFilter) drops(image *journal.Image) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.blind || slices.Contains(f.refused, image)
}

func (f *imageFilter) apply(turns []wire.Turn) {
	for i, t := range turns {
		turns[i].Images = slices.DeleteFunc(t.Images, f.drops)
		if len(turns[i].Images) < len(t.Images) {
			turns[i].Text += unseenNote
		}
	}
}

// dropLatest gives up the latest images of a refused request, which would otherwise fail every later one too.
func (f *imageFilter) dropLatest(turns []wire.Turn) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, t := range slices.Backward(turns) {
		if f.refused = append(f.refused, t.Images...); len(t.Images) > 0 {
			break
		}
	}
}

func refusesImages(r wire.Request, f *transport.Error) bool {
	hasImages := slices.ContainsFunc(r.Turns, func(t wire.Turn) bool { return len(t.Images) > 0 })
	return hasImages && f.Refusal != nil && f.Refusal.MayBlameRequest() &&
		f.Refusal.Matches(`image|vision|multi.?modal|mmproj|content\b.{0,60}\bstring`)
}
