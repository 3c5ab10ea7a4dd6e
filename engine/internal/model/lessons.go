package model

import (
	"encoding/json"
	"slices"
	"sync"
	"time"
)

// Notebook keeps what has been learned of each model from one run to the next.
type Notebook interface {
	// Note returns "" if there is none.
	Note(key string) string
	SetNote(key, value string) error
}

// noteLife is how long a note is trusted, since servers and templates get fixed.
const noteLife = 30 * 24 * time.Hour

// needsPromptMode is the lesson of a model that could not use the native mode.
const needsPromptMode = "prompt mode"

// lessons is what refusals have taught about one model: fields to leave out, and remedies to apply, each by name.
// It is safe for concurrent use.
type lessons struct {
	notes Notebook // may be nil
	key   string

	mu           sync.Mutex
	names, noted []string
}

// note is the lasting lessons, as the Notebook holds them.
type note struct {
	Lessons []string  `json:"lessons"`
	Learned time.Time `json:"learned"`
}

func (l *lessons) open(notes Notebook, key string) {
	l.notes, l.key = notes, key
	var n note
	if notes != nil && json.Unmarshal([]byte(notes.Note(key)), &n) == nil && time.Since(n.Learned) < noteLife {
		l.names, l.noted = lasting(n.Lessons), lasting(n.Lessons)
	}
}

func (l *lessons) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.names)
}

func (l *lessons) add(names ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, name := range names {
		if !slices.Contains(l.names, name) {
			l.names = append(l.names, name)
		}
	}
}

func (l *lessons) forget(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.names = slices.DeleteFunc(l.names, func(other string) bool { return other == name })
}

// save writes the lasting lessons down, if there are new ones.
func (l *lessons) save() {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := note{lasting(l.names), time.Now()}
	if l.notes == nil || slices.Equal(n.Lessons, l.noted) {
		return
	}
	// A note that is lost costs the next run one refused request, which is no reason to stop this one.
	if value, err := json.Marshal(n); err == nil && l.notes.SetNote(l.key, string(value)) == nil {
		l.noted = n.Lessons
	}
}

// lasting returns the lessons that are about a model's template. The others are about a server's version.
func lasting(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return name != needsPromptMode && !slices.ContainsFunc(remedies, func(r remedy) bool { return r.name == name })
	})
}
