package secret

import (
	"slices"
	"strings"
)

// This file judges a value by its characters.

// class is a set of kinds of byte.
type class uint8

const (
	lower class = 1 << iota
	upper
	digit
	underscore
	hyphen
	dot
	base64Sign
	sign // any other that can be typed

	letter       = lower | upper
	alphanumeric = letter | digit
	word         = alphanumeric | underscore
	urlSafe      = word | hyphen
	token        = urlSafe | dot | base64Sign
)

var classes = func() (table [256]class) {
	for c, chars := range map[class]string{
		lower: "abcdefghijklmnopqrstuvwxyz", upper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", digit: "0123456789",
		underscore: "_", hyphen: "-", dot: ".", base64Sign: "+/=~", sign: "!#$%&*?@^",
	} {
		for _, char := range []byte(chars) {
			table[char] = c
		}
	}
	return table
}()

func is(char byte, c class) bool { return classes[char]&c != 0 }

// run returns the bytes of a class that start at a place.
func run(text string, at int, c class) string {
	end := at
	for limit := min(len(text), at+longestValue); end < limit && is(text[end], c); {
		end++
	}
	return text[at:end]
}

func has(text string, c class) bool { return hasRunOf(text, c, 1) }

func hasRunOf(text string, c class, length int) bool {
	count := 0
	for i := range len(text) {
		if count++; !is(text[i], c) {
			count = 0
		} else if count == length {
			return true
		}
	}
	return false
}

// looksRandom tells a machine's value from a name. A name is made of words, and a random value falls into short pieces:
// Xk9fQ2mZ into Xk, 9, f, Q, 2, m and Z.
func looksRandom(value string) bool {
	pieces, numbers, length := 0, 0, 0
	for i := range len(value) {
		c, before := classes[value[i]], class(0)
		if i > 0 {
			before = classes[value[i-1]]
		}
		if c&alphanumeric == 0 {
			continue
		}
		if length++; c != before && (c != lower || before != upper) {
			if pieces++; c == digit {
				numbers++
			}
		}
	}
	return has(value, letter) && pieces >= 4 && (10*length < 28*pieces || numbers >= 3 && length < 5*pieces)
}

// looksLikePassword rules out the labels and the names that code assigns to a field called password.
func looksLikePassword(value string) bool {
	return has(value, letter) && (has(value, digit) || has(strings.Trim(value, "*?!#@"), sign) || len(value) >= 12 && looksRandom(value))
}

// hasRandomPart tells a key from a path, a UUID, a model's name or a cloud's ID, all of which are random only as a whole.
func hasRandomPart(value string) bool {
	parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("-_/", r) })
	return slices.ContainsFunc(parts, func(part string) bool {
		isID := len(part) == 17 && len(parts) > 1 && !has(value, upper) // as in ami-0c55b159cbfafe1f0
		return looksRandom(part) && (len(part) > 12 && !isID || len(part) >= 6 && has(part, upper) && has(part, lower))
	})
}

// isIdentifier reports whether a value could name a variable, a field or a type.
func isIdentifier(value string) bool {
	for part := range strings.SplitSeq(strings.TrimRight(value, "?!"), ".") {
		if part == "" || is(part[0], digit) || run(part, 0, word) != part {
			return false
		}
	}
	return len(value) < 10 || !looksRandom(value)
}

// isValue rules out a path, an address, a switch and an example.
func isValue(value string) bool {
	isPath := startsWithAny(value, "./", "../", "~/") || strings.HasPrefix(value, "/") && !looksRandom(value) || strings.Contains(value, "://")
	return len(value) >= shortestValue && !isPath && !isExample(value) && !slices.Contains([]string{"true", "false", "null", "none"}, strings.ToLower(value))
}

// isReference reports whether a value is a variable, a template, a list or a blank to fill in.
func isReference(value string) bool {
	for _, ends := range []string{"<>", "{}", "[]", "%%"} {
		if strings.HasPrefix(value, ends[:1]) && strings.HasSuffix(value, ends[1:]) {
			return true
		}
	}
	name, isVariable := strings.CutPrefix(value, "$")
	return isVariable && run(name, 0, upper|digit|underscore) == name || containsAny(value, "${", "{{") ||
		startsWithAny(value, "$(", "%(") && endsWithAny(value, ")", ")s") || startsWithAny(value, `["`, `{"`)
}

// isLiteral is for any text, where $name and %s are more likely than a password that starts so, unless that is random.
func isLiteral(value string) bool {
	const marks = "$%<{["
	return isValue(value) && !isReference(value) &&
		(!strings.ContainsAny(value[:1], marks) || len(value) >= 10 && looksRandom(value) && !strings.ContainsAny(value[1:], marks))
}

// isExample also holds for a placeholder, so that hiding twice changes nothing.
func isExample(value string) bool {
	return containsAny(strings.ToLower(value), "example", "xxxxx", "your_", "your-", "...", "****", strings.ToLower(prefix))
}

func rankOf(value string) rank {
	if strings.EqualFold(strings.TrimRight(value, "0123456789"), "password") && len(value) < len("password12") { // as a form's fields are named
		return weak
	}
	if len(value) >= 16 || len(value) >= 8 && has(value, letter) && has(value, digit|sign) {
		return distinctive
	}
	return weak
}

func hasPrefixFold(text, small string) bool {
	if len(text) < len(small) {
		return false
	}
	for i := range len(small) {
		if text[i]|0x20 != small[i] {
			return false
		}
	}
	return true
}

func endsWithAny(text string, ends ...string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(text, end) })
}
