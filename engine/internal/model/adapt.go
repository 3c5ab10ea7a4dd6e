package model

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// Adapted is the error of a question whose prefix no longer suits the model: its calling mode or its window has changed.
type Adapted struct {
	What string // one sentence for the user
}

func (a *Adapted) Error() string { return a.What }

// adapt returns *Adapted if a smaller window, fewer images or another mode may mend the failure of r. Else it returns err.
func (m *Model) adapt(r wire.Request, err error) error {
	f, ok := errors.AsType[*transport.Error](err)
	auto := m.server.config.autoMode()
	switch {
	case !ok:
		return err
	case errors.Is(f, transport.ErrNoMemory):
		return m.shrinkWindow(r.ServerWindow, f)
	case refusesImages(r, f):
		m.images.dropLatest(r.Turns)
		return &Adapted{fmt.Sprintf("%q was not shown an image, and goes on without it: %s", m.name, f.What)}
	case auto && len(r.Tools) > 0 && errors.Is(f, transport.ErrNoTools):
		adapted := m.usePromptMode("cannot call tools on this server", f.Flag)
		m.notes.save()
		return adapted
	case auto && refusesResults(r, f):
		return m.usePromptMode("has a template with no place for a tool's result", "") // saved once it has worked
	default:
		return err
	}
}

// refusesResults reports whether a template has refused the roles that calls and their results bring.
func refusesResults(r wire.Request, f *transport.Error) bool {
	const roles = `alternat(e|ing)\b|(unexpected|unknown|invalid|unsupported)\W+(\w+ )?role|\btool\W+role|\brole\W+(\w+\W+)?tool|` +
		`\d\W+role\b|only .{0,30}\broles?\b|roles?\b.{0,30} (not supported|must be)|(not support|unsupported) tool (message|result|response)`
	hasResults := slices.ContainsFunc(r.Turns, func(t wire.Turn) bool { return t.Role == wire.RoleTool })
	return hasResults && f.Refusal != nil && f.BlamesRequest() && f.MayBeAboutFormat() && f.Refusal.Matches(roles)
}

func (m *Model) usePromptMode(why, flag string) error {
	m.fellBack.Store(true)
	m.notes.add(needsPromptMode)
	if flag != "" {
		flag = "; for native calls, start " + flag + ` and set model.tool_calls to "native"`
	}
	return &Adapted{fmt.Sprintf("%q %s, so tools are now described in the prompt%s.", m.name, why, flag)}
}

// shrinkWindow halves a window that did not fit in memory, if reins chose it. Only Ollama is told the window.
func (m *Model) shrinkWindow(tried int, f *transport.Error) error {
	if !m.server.IsOllama() {
		f.Advice = "The model does not fit in memory: start the server with a smaller context, or choose a smaller model."
		return f
	}
	if m.server.config.Context != 0 || tried <= minWindow {
		f.Advice = fmt.Sprintf("The model does not fit in memory with a window of %d tokens: lower model.context, or choose a smaller model.", tried)
		return f
	}
	window := m.limits.halve(tried)
	return &Adapted{fmt.Sprintf("Ollama ran out of memory with a window of %d tokens, so the window of %q is now %d.", tried, m.name, window)}
}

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
