package secret

import (
	"cmp"
	"slices"
	"strings"
)

// This file finds a value by the name that it is assigned to.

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
		arn sock policy helper command cmd enabled required regex pattern label hint`)

	// notSecret are words for keys that anyone may see, and for tokens that only mark a page or a request.
	notSecret = strings.Fields(`public publishable next page starting continuation pagination request idempotency`)

	// keyKinds make a secret of "key", which in code is more often a map's.
	keyKinds = strings.Fields(`api access secret private auth encryption signing master license licence app client
		account deploy admin service session shared subscription consumer`)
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
		case endsWithAny(w, "password", "passwd", "passphrase"), (w == "pass" || w == "pwd") && last && i > 0:
			return aPassword
		case endsWithAny(w, "secret", "token", "apikey", "accesskey", "secretkey", "accountkey"), last && endsWithAny(w, "auth", "credential", "credentials"),
			w == "key" && i > 0 && (slices.Contains(keyKinds, words[i-1]) || last && name == strings.ToUpper(name)):
			kind = aToken
		}
	}
	return kind
}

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

// assigned matches a value that is given to a name with the word in it, in code, a config file, a command or an address.
func assigned(nameWord string) matcher {
	return func(text string, at int) (span, bool) {
		if !hasPrefixFold(text[at:], nameWord) {
			return span{}, false
		}
		first, last := at, at+len(run(text[:min(len(text), at+longestName)], at, urlSafe))
		for first > 0 && at-first < longestName && is(text[first-1], urlSafe) {
			first--
		}
		start, quoted := valueAfter(text, last, strings.HasPrefix(text[first:], "--"))
		if start == 0 {
			return span{}, false
		}
		value, name := valueAt(text, start, quoted), strings.TrimLeft(text[first:last], "-")
		found := span{start, start + len(value), name, distinctive}
		if len(value) < 6 || !has(value, digit|sign|upper) || strings.ContainsAny(value, " \t") {
			return found, false
		}
		if quoted == 0 && looksLikeCode(value) || !isValue(value) {
			return found, false
		}
		switch kindOfName(name) {
		case aPassword:
			found.rank = rankOf(value)
			return found, looksLikePassword(value)
		case aToken:
			return found, len(value) >= 16 && run(value, 0, token) == value && looksRandom(value) && hasRunOf(value, urlSafe|base64Sign, 12)
		}
		return found, false
	}
}

// valueAfter returns where the value starts that follows a name, and its quote. It returns 0 if nothing is assigned.
func valueAfter(text string, at int, isOption bool) (start int, quote byte) {
	skip := func(chars string, most int) (count int) {
		for ; count < most && at < len(text) && strings.IndexByte(chars, text[at]) >= 0; count++ {
			at++
		}
		return count
	}
	closed := skip(`\"']`, 3)
	spaces := skip(" \t", 40)
	switch signs := skip(":=>", 2); {
	case signs == 0 && (!isOption || spaces <= 0 || closed != 0), signs == 2 && text[at-2] == text[at-1], signs == 1 && text[at-1] == '>' && spaces > 0:
		return 0, 0
	}
	skip(" \t", 40)
	if skip(`\`, 1); skip("\"'`", 1) == 1 {
		quote = text[at-1]
	}
	return at, quote
}

// valueAt reads up to the closing quote, or else to what ends a word in a command, an address or a list.
func valueAt(text string, start int, quote byte) string {
	rest, ends := text[start:min(len(text), start+longestValue)], " \t\r\n,;&\"'`<\\"
	if quote != 0 {
		ends = string(quote) + "\\\r\n"
	}
	if end := strings.IndexAny(rest, ends); end >= 0 {
		return rest[:end]
	}
	return rest
}

// matchSetting finds the secrets on a line of a secret file: a value with a secret's name, and anything long and random.
func matchSetting(text string, start, end int) (spans []span) {
	line := strings.TrimRight(text[start:end], " \t\r\n,")
	name, value, at := splitSetting(line)
	if IsName(name) && isValue(value) && !strings.HasPrefix(value, "-----") {
		return []span{{start + at, start + at + len(value), name, rankOf(value)}}
	}
	for isAbout := isDescription(wordsOf(name)); at < len(line) && !isAbout; at++ {
		piece := run(line, at, urlSafe|base64Sign)
		isPath := strings.Contains(piece, "/") && !hasRunOf(piece, alphanumeric, 16)
		if len(piece) >= 16 && looksRandom(piece) && !isPath && !isExample(piece) {
			spans = append(spans, span{start + at, start + at + len(piece), cmp.Or(name, "value in a secret file"), distinctive})
		}
		at += len(piece)
	}
	return spans
}

// splitSetting reads NAME=value, name: value, or a .netrc's password. The name is empty for any other line.
func splitSetting(line string) (name, value string, at int) {
	if before, after, found := strings.Cut(" "+line, " password "); found && !strings.ContainsAny(before, "#=:") && !strings.ContainsAny(after, "= ") {
		return "password", after, len(line) - len(after)
	}
	sign := strings.IndexAny(line, "=:")
	words := strings.Fields(line[:max(sign, 0)])
	if len(words) == 0 || sign > longestName || strings.Trim(line[sign:], "=") == "" { // base64 ends in =
		return "", line, 0
	}
	value = strings.TrimLeft(line[sign+1:], " \t")
	if at = len(line) - len(value); value != "" && strings.ContainsAny(value[:1], `"'`) {
		at++
		value, _, _ = strings.Cut(value[1:], value[:1])
	} else {
		value, _, _ = strings.Cut(value, " #")
	}
	return strings.Trim(words[len(words)-1], `"'#{`), strings.TrimRight(value, " \t"), at
}
