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
	case secret.Find(whole) != "" || tellsSecret(whole) || slices.ContainsFunc(b.ServerKeys, func(key string) bool { return strings.Contains(whole, key) }):
		return fact, fmt.Errorf("%w: it seems to hold a key, token or password; say where the secret is kept instead", ErrUnfit)
	}
	return fact, nil
}

var (
	namedSecret = pattern(`((\b|_)(pass(word|wd|phrase|code)|pwd|secret|pin( code)?|(api|access|deploy|secret|licen[cs]e)[ _-]?key|(access|auth|api|my|our) token)` +
		`( (for|to|of)( \S+){1,4})?( (\w+ ){0,2}(changed|set|reset) to | is |['’]s |: | ?= ?)|(密码|口令|密钥|令牌)[是为:：] ?)(\S+)`)
	// bareSecret needs no verb: a login in an address, a password with a digit, or a card's number.
	bareSecret  = pattern(`://[^\s:/@]*:[^\s/@$<{]+@|\bpassword [a-z]+\d|\b(\d{4}[ -]){3}\d{4}\b`)
	whereabouts = pattern(`^(in|at|on|under|kept|stored|saved|set|read|from|not|never|required|optional|rotated|hashed|the|an?)$|^[$在]|^(?-i:[A-Z]+(_[A-Z]+)+)\W*$`)
)

// tellsSecret finds one that a sentence gives away, though it may look like any word.
func tellsSecret(text string) bool {
	return bareSecret().MatchString(text) || slices.ContainsFunc(namedSecret().FindAllStringSubmatch(text, -1), func(match []string) bool {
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
