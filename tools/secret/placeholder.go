package secret

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A placeholder is one word, so that it needs no escape in a string, a pattern or a command.
const (
	prefix   = "HIDDEN_SECRET_"
	idLength = 8
)

// Placeholders returns those in a text, each once.
func Placeholders(text string) (found []string) {
	seen := map[string]bool{}
	for {
		_, rest, more := strings.Cut(text, prefix)
		if !more {
			return found
		}
		if id := rest[:min(len(rest), idLength)]; len(id) == idLength && strings.Trim(id, "0123456789abcdef") == "" && !seen[id] {
			found, seen[id] = append(found, prefix+id), true
		}
		text = rest
	}
}

// View is a file's text as the model sees it.
type View struct {
	Text string

	mask   *Mask
	name   string
	real   string
	values map[string]string // by placeholder
}

// View hides the secrets in a file's text, and remembers them so that a changed text can have them back.
func (m *Mask) View(name, text string) View {
	scanner := m.In(name)
	spans := scanner.spans(text)
	v := View{Text: scanner.replace(text, 0, spans), mask: m, name: name, real: text, values: map[string]string{}}
	for _, s := range spans {
		m.mu.Lock()
		if found := m.secrets[text[s.start:s.end]]; found != nil {
			v.values[found.Placeholder] = found.value
		}
		m.mu.Unlock()
	}
	return v
}

// Restore puts the real values into a new text for the file: those that the file holds, and those that the user sent in
// a message. A secret file in the workspace, which has a relative name, takes any but a server's key. Its error is for the model.
func (v View) Restore(text string) (string, error) {
	var pairs []string
	for _, placeholder := range Placeholders(text) {
		value, isHere := v.values[placeholder]
		if !isHere && strings.Contains(v.real, placeholder) { // the file has that very word
			continue
		}
		if !isHere {
			s := v.mask.lookUp(placeholder)
			isSafe := s.isSent || s.Origin != FromConfig && filepath.IsLocal(v.name) && IsFile(v.name)
			if value = s.value; value == "" || !isSafe {
				return "", fmt.Errorf("%s stands for a secret that %s does not hold, and a secret is not copied to another file, except one such as .env. %s", placeholder, v.name, s.Advice())
			}
		}
		pairs = append(pairs, placeholder, value)
	}
	restored := strings.NewReplacer(pairs...).Replace(text)
	if lost := v.lostIn(restored); len(lost) > 0 && countMarks(restored) > countMarks(v.real) {
		return "", fmt.Errorf("the secret in %s would be lost, as its placeholder is misspelt. Copy it exactly: %s", v.name, lost[0])
	}
	return restored, nil
}

// lostIn returns the placeholders of the values that the file has and a new text lacks.
func (v View) lostIn(text string) []string {
	return slices.DeleteFunc(Placeholders(v.Text), func(p string) bool { return strings.Contains(text, v.values[p]) })
}

// LostSecrets returns the placeholders of the secrets whose last known copy would be lost if text replaced the file at path.
// isNews is true if any of them has not been reported before.
func (v View) LostSecrets(path, text string) (lost []string, isNews bool) {
	if lost = v.lostIn(text); len(lost) == 0 {
		return nil, false
	}
	for _, other := range v.mask.paths() {
		if other, _ = filepath.EvalSymlinks(other); other != path && len(lost) > 0 {
			content := textOf(other)
			lost = slices.DeleteFunc(lost, func(p string) bool { return strings.Contains(content, v.values[p]) })
		}
	}
	v.mask.mu.Lock()
	defer v.mask.mu.Unlock()
	for _, placeholder := range lost {
		isNews, v.mask.warned[placeholder] = isNews || !v.mask.warned[placeholder], true
	}
	return lost, isNews
}

// countMarks counts what is left of placeholders, in any case.
func countMarks(text string) int {
	return strings.Count(strings.ToUpper(text), strings.TrimSuffix(prefix, "_"))
}

// Advice tells the model how to use the secret without seeing it.
func (s Secret) Advice() string {
	switch {
	case s.value == "":
		return "Read the file that holds it again, and copy the placeholder exactly."
	case s.Origin == FromEnvironment:
		return fmt.Sprintf("Use the environment variable %s in its place.", s.Name)
	case s.Origin == FromConfig:
		return "It is a server's key. Do without it."
	}
	return "Have the program read it from a file or an environment variable, or ask the user to reveal it."
}
