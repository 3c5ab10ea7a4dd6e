package memory

import (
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
	longestFact  = 400
	longestLabel = 60 // a key or a tag
	mostTags     = 8
)

// Vet tidies a fact, or says with ErrUnfit why it cannot be kept.
func (b Bank) Vet(fact facts.Fact) (facts.Fact, error) {
	whole := fact.Key + ": " + oneLine(fact.Text) + "\n" + strings.Join(fact.Tags, "\n")
	fact.Text, fact.Key, fact.Tags = oneLine(fact.Text), label(fact.Key), labels(fact.Tags)
	tooLong := func(label string) bool { return utf8.RuneCountInString(label) > longestLabel }
	switch length := utf8.RuneCountInString(fact.Text); {
	case length == 0:
		return fact, fmt.Errorf("%w: it is empty", ErrUnfit)
	case length > longestFact:
		return fact, fmt.Errorf("%w: it has %d characters and the limit is %d; split it into short facts", ErrUnfit, length, longestFact)
	case len(fact.Tags) > mostTags || tooLong(fact.Key) || slices.ContainsFunc(fact.Tags, tooLong):
		return fact, fmt.Errorf("%w: a fact takes up to %d tags, and a key or a tag up to %d characters", ErrUnfit, mostTags, longestLabel)
	case secret.Find(whole) != "" || secret.Placeholders(whole) != nil || hasSecretForm(whole) || slices.ContainsFunc(b.ServerKeys, func(key string) bool { return strings.Contains(whole, key) }):
		return fact, fmt.Errorf("%w: it seems to hold a key, token or password; say where the secret is kept instead", ErrUnfit)
	}
	return fact, nil
}

// secretForms are those that secret.Find lets pass, as they are common in code: a value of any look that is assigned
// to a secret's name, a login in an address, and a card's number. The group is the assigned value.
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
