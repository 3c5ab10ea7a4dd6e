package memory

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"agent/reins/store/facts"
	"agent/reins/tools/secret"
)

// Limits on one fact; the lengths are in characters.
const (
	maxFact  = 400
	maxLabel = 60 // a key or a tag
	maxTags  = 8
)

// Vet tidies a fact, or says with ErrUnfit why it cannot be kept.
func (b Bank) Vet(fact facts.Fact) (facts.Fact, error) {
	whole := fact.Key + ": " + oneLine(fact.Text) + "\n" + strings.Join(fact.Tags, "\n")
	fact.Text, fact.Key, fact.Tags = oneLine(fact.Text), label(fact.Key), labels(fact.Tags)
	tooLong := func(label string) bool { return utf8.RuneCountInString(label) > maxLabel }
	switch length := utf8.RuneCountInString(fact.Text); {
	case length == 0:
		return fact, fmt.Errorf("%w: it is empty", ErrUnfit)
	case length > maxFact:
		return fact, fmt.Errorf("%w: it has %d characters and the limit is %d; split it into short facts", ErrUnfit, length, maxFact)
	case len(fact.Tags) > maxTags || tooLong(fact.Key) || slices.ContainsFunc(fact.Tags, tooLong):
		return fact, fmt.Errorf("%w: a fact takes up to %d tags, and a key or a tag up to %d characters", ErrUnfit, maxTags, maxLabel)
	case secret.Find(whole) != "" || secret.Placeholders(whole) != nil || hasSecretForm(whole) || slices.ContainsFunc(b.ServerKeys, func(key string) bool { return strings.Contains(whole, key) }):
		return fact, fmt.Errorf("%w: it seems to hold a key, token or password; say where the secret is kept instead", ErrUnfit)
	}
	return fact, nil
}

// secretForms are those that secret.Find lets pass, as they are common in code: any value that is assigned to
// a secret's name, a login in an address, and a card's number. The group is the assigned value.
var secretForms = sync.OnceValue(func() *regexp.Regexp {
	const name = `(?:\b|_)(?:pass(?:word|wd|phrase|code)|secret|token|(?:api|access|deploy|secret|licen[cs]e)[ _-]?key)`
	return regexp.MustCompile(`(?im)` + name + `( ?= ?\S+|: \S+$)|://[^\s:/@]*:[^\s/@$<{]+@|\b(?:\d{4}[ -]){3}\d{4}\b`)
})

func hasSecretForm(text string) bool {
	return slices.ContainsFunc(secretForms().FindAllStringSubmatch(text, -1), func(match []string) bool {
		value := strings.TrimLeft(match[1], " =:")
		isVariable := strings.HasPrefix(value, "$") || strings.Contains(value, "_") && value == strings.ToUpper(value)
		return !isVariable
	})
}

func label(text string) string {
	return strings.ToLower(oneLine(strings.ReplaceAll(text, "\x00", " ")))
}

func labels(texts []string) (tidy []string) {
	for _, text := range texts {
		if text = label(text); text != "" && !slices.Contains(tidy, text) {
			tidy = append(tidy, text)
		}
	}
	return tidy
}

// LabelSchema is the form of Labels. It has no place for a fact's text, so the model can change none.
const LabelSchema = `{"type":"object","properties":{"asked":{"type":"boolean"},"preference":{"type":"boolean"},"everywhere":{"type":"boolean"},` +
	`"key":{"type":"string"},"tags":{"type":"array","items":{"type":"string"},"maxItems":3}},` +
	`"required":["asked","preference","everywhere","key","tags"],"additionalProperties":false}`

// Labels is what a model says of a fact.
type Labels struct {
	Asked      bool // the user told it to remember
	Preference *bool
	Everywhere bool
	Key        string
	Tags       []string
}

// ReadLabels returns the zero Labels, which change nothing, for a reply that cannot be read.
func ReadLabels(reply string) (said Labels) {
	if json.Unmarshal([]byte(reply), &said) != nil {
		return Labels{}
	}
	return said
}

// Apply gives a fact those of the labels that are usable.
func (l Labels) Apply(fact facts.Fact) facts.Fact {
	const maxGiven = 3
	if l.Preference != nil {
		fact.Standing = *l.Preference
	}
	if l.Everywhere {
		fact.Workspace = ""
	}
	// A small model would give unrelated facts one vague key, and each would replace the last.
	if isShort(l.Key) && len(words(l.Key)) >= 2 && sharedWords(l.Key, fact.Text) == 1 {
		fact.Key = label(l.Key)
	}
	tags := slices.DeleteFunc(labels(l.Tags), func(tag string) bool { return !isShort(tag) })
	fact.Tags = tags[:min(len(tags), maxGiven)]
	return fact
}

func isShort(label string) bool {
	return utf8.RuneCountInString(label) <= maxLabel/2
}
