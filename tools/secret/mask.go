// Package secret hides keys, tokens and passwords from the model and the journal. Start at Mask.
//
// A value is a secret if it is known (from the environment, a secret file or earlier text), if it has the form of a
// service's token, or if it is assigned to a name such as password. scan.go finds all three in one pass. Each value
// has its own placeholder, which is the same in every process, and which can be turned back only by one who has the value.
package secret

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// maxKnown is how many values are looked for by their text. Further ones are still found by their form or their name.
const maxKnown = 2000

// Secret is one hidden value.
type Secret struct {
	Placeholder string
	Name        string // what it was assigned to, or the kind of token that it is
	Origin      Origin
	value       string
	isKnown     bool
	isSent      bool // the user has put it in a message, whatever its Origin
}

// Origin is where a secret was found.
type Origin int

// The origins. Where a value has several, the last of them counts.
const (
	FromMessage     Origin = iota // the user typed or piped it
	FromText                      // a file or an output
	FromEnvironment               // Name is the variable's
	FromConfig                    // a server's key, which cannot be revealed
)

// Mask replaces secrets by placeholders. It is safe for concurrent use. A nil Mask hides nothing.
type Mask struct {
	salt func() []byte

	mu       sync.Mutex
	secrets  map[string]*Secret // by value
	known    []known
	index    *index // of known; nil when that has grown
	revealed map[string]bool
	spared   map[string]bool  // values that only look like secrets: the model made them up, or they are names in source code
	files    map[string]stamp // the secret files, and others that were read with a secret in them, by path
	warned   map[string]bool  // the placeholders that View.LostSecrets has returned
}

// NewMask returns a mask whose placeholders depend on a salt, which is asked for only once there is something to hide.
// Without one, a weak password could be guessed from its placeholder.
func NewMask(salt func() []byte) *Mask {
	return &Mask{salt: salt, secrets: map[string]*Secret{}, revealed: map[string]bool{}, spared: map[string]bool{}, files: map[string]stamp{}, warned: map[string]bool{}}
}

// Hide returns the text with a placeholder for each secret. It keeps every line break.
func (m *Mask) Hide(text string) string {
	return m.In("").Hide(text)
}

// HideMessage is Hide for a text that the user sends.
func (m *Mask) HideMessage(text string) string {
	return (&Scanner{mask: m, origin: FromMessage}).Hide(text)
}

// NoteInvented is told of a text that the model wrote. What merely looks like a secret there, such as a password
// for a test, is not hidden from then on.
func (m *Mask) NoteInvented(text string) {
	m.spare(text, new(state).scan(text, m.currentIndex()))
}

// spare keeps the values at some spans from becoming secrets.
func (m *Mask) spare(text string, spans []span) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range spans {
		if value := text[s.start:s.end]; m.secrets[value] == nil {
			m.spared[strings.Clone(value)] = true
		}
	}
}

// Reveal stops hiding the value with a placeholder, or those with a name. It returns them, as far as they have been met.
func (m *Mask) Reveal(placeholderOrName string) (found []Secret) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.revealed[placeholderOrName] = true
	for _, s := range m.secrets {
		if s.Origin != FromConfig && (s.Placeholder == placeholderOrName || s.Name == placeholderOrName) {
			found = append(found, *s)
		}
	}
	return found
}

// Secrets returns those whose placeholders are in a text, in their order. One that this mask has not met has only its Placeholder.
func (m *Mask) Secrets(text string) (found []Secret) {
	for _, placeholder := range Placeholders(text) {
		found = append(found, m.lookUp(placeholder))
	}
	return found
}

// Restore turns back every placeholder that this mask has met. It is only for the user's own text.
func (m *Mask) Restore(text string) string {
	for _, s := range m.Secrets(text) {
		if s.value != "" {
			text = strings.ReplaceAll(text, s.Placeholder, s.value)
		}
	}
	return text
}

func (m *Mask) lookUp(placeholder string) Secret {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, s := range m.secrets {
			if s.Placeholder == placeholder {
				return *s
			}
		}
	}
	return Secret{Placeholder: placeholder}
}

// remember records the secrets at some spans. It reports whether there is now a new value to look for by its text.
func (m *Mask) remember(text string, spans []span, origin Origin) (grown bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := len(m.known)
	for _, s := range spans {
		if value := text[s.start:s.end]; !m.spared[value] {
			m.add(s.name, value, origin, s.rank)
		}
	}
	return len(m.known) > before
}

// add records one secret. The caller holds the lock.
func (m *Mask) add(name, value string, origin Origin, r rank) {
	s := m.secrets[value]
	if s == nil {
		sum := hmac.New(sha256.New, m.salt())
		sum.Write([]byte(value))
		value = strings.Clone(value) // or it would keep the whole text alive
		s = &Secret{Placeholder: fmt.Sprintf("%s%.*x", prefix, idLength/2, sum.Sum(nil)), Name: strings.Clone(name), Origin: origin, value: value}
		m.secrets[value] = s
	} else if origin > s.Origin {
		s.Name, s.Origin = strings.Clone(name), origin
	}
	s.isSent = s.isSent || origin == FromMessage
	if r < byForm && !s.isKnown && len(value) >= shortestValue && len(m.known) < maxKnown {
		m.known, m.index, s.isKnown = append(m.known, known{value: s.value, name: s.Name, weak: r == weak}), nil, true
	}
}

// placeholderOf is empty for a value that is to be shown.
func (m *Mask) placeholderOf(value string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.secrets[value]
	if s == nil || s.Origin != FromConfig && (m.revealed[s.Placeholder] || m.revealed[s.Name]) {
		return ""
	}
	return s.Placeholder
}

func (m *Mask) currentIndex() *index {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.index == nil {
		m.index = newIndex(m.known)
	}
	return m.index
}

// Scanner hides the secrets in one text that comes in blocks of whole lines.
type Scanner struct {
	mask   *Mask
	origin Origin
	file   string
	state  state
}

// In returns a scanner for the content of a file. The name may be empty.
func (m *Mask) In(file string) *Scanner {
	return &Scanner{mask: m, origin: FromText, file: file, state: state{secretFile: hasSecretValues(file)}}
}

// Hide takes the next block.
func (s *Scanner) Hide(block string) string {
	return s.replace(block, 0, s.spans(block))
}

func (s *Scanner) spans(text string) []span {
	if s.mask == nil {
		return nil
	}
	before := s.state
	spans := s.state.scan(text, s.mask.currentIndex())
	if len(spans) > 0 && s.file != "" {
		s.mask.noteFile(s.file)
		if isSource(s.file) {
			s.mask.spare(text, slices.DeleteFunc(slices.Clone(spans), func(s span) bool { return s.rank != identifier }))
		}
	}
	if s.mask.remember(text, spans, s.origin) { // a value that is named in one place may stand bare in another
		spans = before.scan(text, s.mask.currentIndex())
	}
	return spans
}

// replace returns text[from:] with its spans hidden.
func (s *Scanner) replace(text string, from int, spans []span) string {
	var out strings.Builder
	for _, at := range spans {
		if placeholder := s.mask.placeholderOf(text[at.start:at.end]); placeholder != "" && at.end > from {
			if out.Len() == 0 {
				out.Grow(len(text) - from + len(placeholder))
			}
			out.WriteString(text[from:max(from, at.start)])
			out.WriteString(placeholder)
			from = at.end
		}
	}
	if out.Len() == 0 {
		return text[from:]
	}
	out.WriteString(text[from:])
	return out.String()
}
