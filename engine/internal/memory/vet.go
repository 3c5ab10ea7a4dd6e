package memory

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"agent/reins/engine/internal/secret"
	"agent/reins/store"
)

// Limits on one fact; the lengths are in characters.
const (
	longestFact  = 400
	longestLabel = 60 // a key or a tag
	mostTags     = 8
)

// Vet tidies a fact, or says with ErrUnfit why it cannot be kept.
func (b Bank) Vet(fact store.Fact) (store.Fact, error) {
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
	case secret.Find(whole) != "" || tellsSecret(whole) || b.ServerKey != "" && strings.Contains(whole, b.ServerKey):
		return fact, fmt.Errorf("%w: it seems to hold a key, token or password; say where the secret is kept instead", ErrUnfit)
	}
	return fact, nil
}

var (
	namedSecret = pattern(`(\b(pass(word|wd|phrase|code)|pin( code)?|api[ _-]?key|(access|auth|api) token)( (for|to|of)( \S+){1,4})?( is |: | ?= ?)|(密码|口令|密钥|令牌)[是为:：] ?)(\S+)`)
	whereabouts = pattern(`^(in|at|on|under|kept|stored|saved|set|read|from|not|never|required|optional|rotated|hashed|the|an?)$|^[$在]|^(?-i:[A-Z]+(_[A-Z]+)+)\W*$`)
)

// tellsSecret finds one that a sentence gives away, though it may look like any word.
func tellsSecret(text string) bool {
	return slices.ContainsFunc(namedSecret().FindAllStringSubmatch(text, -1), func(match []string) bool {
		return !whereabouts().MatchString(match[len(match)-1])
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
