package model

import (
	"encoding/base64"
	"fmt"
	"slices"

	"agent/reins/store/journal"
)

// unseen follows a turn whose images are left out, or the model would make up what they show.
const unseen = "\n\n[You cannot see the image here. Say so if it matters.]"

// Blind reports whether the server has said that the model takes no images.
func (m *Model) Blind() bool { return m.traits.blind }

// leaveOutUnseen drops the images that the model cannot see, and those that its server has refused.
func (m *Model) leaveOutUnseen(turns []turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, t := range turns {
		turns[i].images = slices.DeleteFunc(t.images, func(image *journal.Image) bool { return m.traits.blind || slices.Contains(m.refused, image) })
		if len(turns[i].images) < len(t.images) {
			turns[i].text += unseen
		}
	}
}

func refusesImages(r request, f *fault) bool {
	hasImages := slices.ContainsFunc(r.turns, func(t turn) bool { return len(t.images) > 0 })
	return hasImages && f.refusal != nil && f.refusal.mayBeOurFault() &&
		f.refusal.matches(`image|vision|multi.?modal|mmproj|content\b.{0,60}\bstring`)
}

// dropImages gives up a refused request's latest images, which would otherwise fail every later one too.
func (m *Model) dropImages(r request, f *fault) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, t := range slices.Backward(r.turns) {
		if m.refused = append(m.refused, t.images...); len(t.images) > 0 {
			break
		}
	}
	return &Adapted{fmt.Sprintf("%q was not shown an image, and goes on without it: %s", m.name, f.what)}
}

// openAIParts is the content of a turn that has images.
func openAIParts(t turn) []object {
	parts := []object{{"type": "text", "text": t.text}}
	for _, image := range t.images {
		url := "data:" + image.Type + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		parts = append(parts, object{"type": "image_url", "image_url": object{"url": url}})
	}
	return parts
}
