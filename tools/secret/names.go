package secret

import (
	"slices"
	"strings"
)

// This file judges a value by its name.

// nameKind is what a name says of its value.
type nameKind int

const (
	noSecret  nameKind = iota
	aToken             // made by a machine, so long and random
	aPassword          // may be short
)

// nameWords are where a scan stops to read a name.
var nameWords = []string{"pass", "pwd", "secret", "token", "key", "auth", "credential"}

var (
	// descriptions end a name that is about a secret, or whose value only looks like one.
	descriptions = strings.Fields(`file path dir url uri endpoint host name user username id ids type kind method mode length
		limit count timeout ttl expiry header prefix field env var sha hash digest commit revision version region bucket
		arn sock policy helper command cmd enabled required regex pattern label hint model provider backend algorithm hasher scheme
		seconds minutes hours days size`)

	// stages may follow a secret's name, as in DB_PASSWORD_PROD.
	stages = strings.Fields(`prod production live staging dev test local old new`)

	// notSecret are words for keys that anyone may see, and for tokens that only mark a page or a request.
	notSecret = strings.Fields(`public publishable next page starting continuation pagination request idempotency`)

	// keyKinds make a secret of "key", which in code is more often a map's.
	keyKinds = strings.Fields(`api access secret private auth encryption signing master license licence app client
		account deploy admin service session shared subscription consumer jwt`)
)

// IsName reports whether the name of a variable or a header says that its value is a secret.
func IsName(name string) bool {
	words := wordsOf(name)
	endsSo := len(words) > 0 && slices.Contains([]string{"key", "pat", "cookie", "authorization"}, words[len(words)-1])
	return kindOfName(name) != noSecret || endsSo && !slices.Contains(words, "public")
}

func kindOfName(name string) (kind nameKind) {
	words := wordsOf(name)
	if isDescription(words) || slices.ContainsFunc(words, func(w string) bool { return slices.Contains(notSecret, w) }) && !containsAny(strings.ToLower(name), "secret", "password") {
		return noSecret
	}
	for i, w := range words {
		last := i == len(words)-1
		switch {
		case endsWithAny(w, "password", "passwd", "passphrase"), (w == "pass" || w == "pwd") && last && i > 0,
			last && isUpper(name) && strings.HasSuffix(w, "pass") && !endsWithAny(w, "bypass", "compass", "askpass"):
			return aPassword
		case endsWithAny(w, "secret", "token", "apikey", "accesskey", "secretkey", "accountkey"), last && endsWithAny(w, "auth", "credential", "credentials"),
			w == "key" && i > 0 && (slices.Contains(keyKinds, words[i-1]) || last && isUpper(name)):
			kind = aToken
		}
	}
	return kind
}

// isSecretUnder reports whether a variable or a secret file's setting is a secret by its name.
func isSecretUnder(name, value string) bool {
	isCount := len(value) < 10 && run(value, 0, digit) == value && !isSure(name)
	return IsName(name) && isValue(value) && !isCount && !strings.HasPrefix(value, "-----")
}

// rankUnder ranks the value of a secret's name.
func rankUnder(name, value string) rank {
	if !isSure(name) && !looksRandom(value) && !hasRunOf(value, alphanumeric, 16) {
		return weak
	}
	return rankOf(value)
}

// isSure is false for a name such as CACHE_KEY or TOKEN_STORE, which may well have an ordinary value.
func isSure(name string) bool {
	words := wordsOf(name)
	for len(words) > 1 && slices.Contains(stages, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	last := len(words) - 1
	return last >= 0 && endsWithAny(words[last], "password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "pat", "apikey", "authorization") ||
		last > 0 && words[last] == "key" && slices.Contains(keyKinds, words[last-1])
}

func isUpper(name string) bool { return !has(name, lower) }

func isDescription(words []string) bool {
	return len(words) > 0 && slices.Contains(descriptions, words[len(words)-1])
}

// wordsOf splits a name in any style into small words.
func wordsOf(name string) (words []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		breaks := i == len(name) || !is(name[i], letter)
		if breaks || i > start && is(name[i], upper) && (is(name[i-1], lower) || i+1 < len(name) && is(name[i+1], lower)) {
			if i > start {
				words = append(words, strings.ToLower(name[start:i]))
			}
			if start = i; breaks {
				start++
			}
		}
	}
	return words
}
