package model

import (
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"agent/reins/engine/internal/model/mode"
)

// Notebook keeps what has been learned of each model from one run to the next.
type Notebook interface {
	// Note returns "" if there is none.
	Note(key string) string
	SetNote(key, value string) error
}

// noteLife is how long a note is trusted, since servers and templates get fixed.
const noteLife = 30 * 24 * time.Hour

// needsPromptMode is noted, like a workaround, for a model that could not use the native mode.
const needsPromptMode = "prompt mode"

// notes is what has been learned of one model: the workarounds that it needs, and its best calling mode.
// It is safe for concurrent use.
type notes struct {
	notebook Notebook // may be nil
	key      string
	settings string // see Config.requestSettings

	mu          sync.Mutex
	workarounds []string
	named       []string // those for a field that a refusal has named
	saved       []string // those that the notebook holds
}

// workaroundsNote is the lasting workarounds, as the Notebook holds them.
type workaroundsNote struct {
	Names   []string  `json:"lessons"`
	Learned time.Time `json:"learned"`

	Fields   []string `json:"fields,omitempty"` // the workarounds for named fields, which hold only under the same Settings
	Settings string   `json:"settings,omitempty"`
}

func openNotes(notebook Notebook, key, settings string) *notes {
	n := &notes{notebook: notebook, key: key, settings: settings}
	var note workaroundsNote
	if notebook != nil && json.Unmarshal([]byte(notebook.Note(key)), &note) == nil && time.Since(note.Learned) < noteLife {
		if note.Settings == settings {
			n.named = note.Fields
		}
		n.saved = slices.Concat(persistentWorkarounds(note.Names), n.named)
		n.workarounds = slices.Clone(n.saved)
	}
	return n
}

func (n *notes) all() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.workarounds)
}

func (n *notes) has(name string) bool { return slices.Contains(n.all(), name) }

func (n *notes) add(names ...string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, name := range names {
		if !slices.Contains(n.workarounds, name) {
			n.workarounds = append(n.workarounds, name)
		}
	}
}

// addNamed marks workarounds for a field as certain enough to be saved.
func (n *notes) addNamed(names ...string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.named = slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.named, names))))
}

func (n *notes) forget(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.workarounds = slices.DeleteFunc(n.workarounds, func(other string) bool { return other == name })
}

// save writes the lasting workarounds to the notebook, if they have changed.
func (n *notes) save() {
	n.mu.Lock()
	defer n.mu.Unlock()
	note := workaroundsNote{persistentWorkarounds(n.workarounds), time.Now(), n.named, n.settings}
	lasting := slices.Concat(note.Names, note.Fields)
	if n.notebook == nil || slices.Equal(lasting, n.saved) {
		return
	}
	// A note that is lost costs the next run one refused request, which is no reason to stop this one.
	if value, err := json.Marshal(note); err == nil && n.notebook.SetNote(n.key, string(value)) == nil {
		n.saved = lasting
	}
}

// persistentWorkarounds returns the workarounds for a model's template.
func persistentWorkarounds(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name != needsPromptMode && !isRewrite(name) })
}

// modeNote is the calling mode that did best in an Exam, as the Notebook holds it.
type modeNote struct {
	Mode     string    `json:"mode"`
	Guess    string    `json:"guess"` // guessMode's answer then; if that changes, so has the model or its template
	Measured time.Time `json:"measured"`
}

func (n *notes) modeKey() string { return "measured " + n.key }

// measuredMode returns "" if no mode was measured, or the note is out of date.
func (n *notes) measuredMode(guess string) string {
	var note modeNote
	if n.notebook == nil || json.Unmarshal([]byte(n.notebook.Note(n.modeKey())), &note) != nil ||
		mode.ByName[note.Mode] == nil || note.Guess != guess || time.Since(note.Measured) >= noteLife {
		return ""
	}
	return note.Mode
}

func (n *notes) saveMeasuredMode(best, guess string) error {
	if n.notebook == nil {
		return errors.New("there is no store to keep it in")
	}
	if best == mode.Native { // whatever refused it before has been mended
		n.forget(needsPromptMode)
		n.save()
	}
	value, err := json.Marshal(modeNote{best, guess, time.Now()})
	if err != nil {
		return err
	}
	return n.notebook.SetNote(n.modeKey(), string(value))
}
