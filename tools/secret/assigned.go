package secret

import (
	"cmp"
	"strings"
)

// This file reads the ways in which code and settings give a value to a name.

// assignment is a name and its value in any text.
type assignment struct {
	name, value string
	start       int    // of the value
	sign        string // all that stands between the two
	quote       byte   // 0 if the value has none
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
		return matchValue(text, strings.TrimLeft(text[first:last], "-"), last, signEnd(text, first, last))
	}
}

// signEnd returns the end of what assigns to the name text[first:last], or 0 if nothing does.
func signEnd(text string, first, last int) int {
	at := last
	skip := func(chars string, most int) (count int) {
		for ; count < most && at < len(text) && strings.IndexByte(chars, text[at]) >= 0; count++ {
			at++
		}
		return count
	}
	closed := skip(`\"']`, 3) > 0
	comma := closed && skip(",", 1) > 0
	spaced := skip(" \t", 40) > 0
	if closed && startsWithAny(text[at:], "value=", `"value":`) { // as in <add key="NAME" value="...">
		return at + strings.IndexAny(text[at:], "=:") + 1
	}
	switch signs := skip(":=>", 2); {
	case comma && endsWithAny(text[:first], `("`, "('") && isUpper(text[first:last]) && startsWithAny(text[at:], `"`, "'"): // define('NAME', '...')
	case signs == 0 && spaced && !closed && (strings.HasPrefix(text[first:], "--") || strings.HasSuffix(text[:first], "ENV ")):
	case comma, signs == 2 && text[at-2] == text[at-1], signs == 1 && text[at-1] == '>' && spaced:
		return 0
	case signs == 0 || text[at-1] == ':':
		if length := typeLength(text[at:]); length > 0 || signs > 0 {
			return at + length
		}
		return 0
	}
	return at
}

// typeLength is that of a text's type and its sign, as in NAME: str = "...". It is 0 if the text starts with none.
func typeLength(text string) int {
	rest := strings.TrimLeft(text[:min(len(text), 40)], " &")
	if !startsWithAny(rest, "str", "Str", "Optional[str", "Final") {
		return 0
	}
	if kind, _, found := strings.Cut(rest, " = "); found && !strings.ContainsAny(kind, "\n,;(){}\"") {
		return strings.Index(text, " = ") + len(" = ")
	}
	return 0
}

// matchValue reads and judges the value after a name and a sign that end at the given places.
func matchValue(text, name string, nameEnd, signEnd int) (span, bool) {
	if signEnd == 0 {
		return span{}, false
	}
	a := readValue(text, name, nameEnd, signEnd)
	found := span{a.start, a.start + len(a.value), name, distinctive}
	if len(a.value) < 6 || !has(a.value, digit|sign|upper) && !a.isPhrase() || strings.ContainsAny(a.value, " \t") || a.quote == 0 && a.isCode(text[found.end:]) {
		return found, false
	}
	switch kindOfName(name) {
	case aPassword:
		if found.rank = rankUnder(name, a.value); a.mayBeIdentifier(text) {
			found.rank = identifier
		}
		isVerdict := name == "PASS" && strings.HasPrefix(a.sign, ":") // of a test
		return found, (looksLikePassword(a.value) || a.isPhrase()) && isLiteral(a.value) && !isVerdict
	case aToken:
		isPlain := run(a.value, 0, token) == a.value && hasRunOf(a.value, urlSafe|base64Sign, 12)
		hasSigns := a.quote != 0 && len(a.value) >= 32 && has(a.value, sign) && has(a.value, digit) && containsAny(name, "SECRET", "secret", "KEY") &&
			!containsAny(a.value, "[a-", "[A-", "[0-") // as Django's has; but not a pattern
		return found, len(a.value) >= 16 && (isPlain || hasSigns) && looksRandom(a.value) && isValue(a.value) && !isReference(a.value)
	}
	return found, false
}

// readValue reads up to the closing quote, or else to what ends a word in a command, an address or a list.
func readValue(text, name string, nameEnd, signEnd int) assignment {
	rest := strings.TrimLeft(text[signEnd:min(len(text), signEnd+longestValue)], " \t")
	start := min(len(text), signEnd+longestValue) - len(rest)
	a, ends := assignment{name: name, start: start, sign: text[nameEnd:start]}, " \t\r\n,\"'`<\\"
	if open := strings.TrimPrefix(rest, `\`); open != "" && strings.IndexByte("\"'`", open[0]) >= 0 {
		a.quote, a.start, rest, ends = open[0], start+len(rest)-len(open)+1, open[1:], open[:1]+"\\\r\n"
	}
	if end := strings.IndexAny(rest, ends); end >= 0 {
		rest = rest[:end]
	}
	// In a setting, & and ; may be part of the value, unless another setting or command follows.
	if end := strings.IndexAny(rest, "&;"); a.quote == 0 && end >= 0 && (a.sign != ": " && !isUpper(name) || containsAny(rest[end:], "=", "&&", "$", ")", "}")) {
		rest = rest[:end]
	}
	if a.value = rest; a.quote == 0 {
		a.value = strings.TrimRight(rest, "&;")
	}
	return a
}

// isCode spots an expression, a variable or a type among values without quotes. after is the text that follows.
func (a assignment) isCode(after string) bool {
	if strings.ContainsAny(a.value, "()[]{}") || strings.ContainsAny(a.value[:1], "*!@") {
		return true
	}
	if !isIdentifier(a.value) {
		return false
	}
	isSetting := isUpper(a.name) && !strings.HasPrefix(a.sign, " ")
	return startsWithAny(after, ",", " }", " {", " =", " | ", " || ") || strings.HasPrefix(after, ";") && strings.HasSuffix(a.sign, " ") ||
		strings.Contains(a.value, ".") || !isSetting && (kindOfName(a.value) != noSecret || strings.Contains(a.value, "_") && a.sign != ": ")
}

// isPhrase reports whether a setting's value is words run together, as in DB_PASSWORD=oldhorsebattery.
func (a assignment) isPhrase() bool {
	return len(a.value) >= 12 && (a.quote != 0 || a.sign == "=") && isUpper(a.name) && run(a.value, 0, lower) == a.value && !containsAny(a.value, "pass", "secret")
}

// mayBeIdentifier reports whether only the file's language can tell the value from a variable or a type.
func (a assignment) mayBeIdentifier(text string) bool {
	if a.quote != 0 || !isIdentifier(a.value) || isUpper(a.name) && !strings.HasPrefix(a.sign, " ") {
		return false
	}
	before := text[max(0, a.start-longestName):a.start]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	return strings.Count(before, `"`)%2 == 0 && strings.Count(before, "'")%2 == 0 // else it is in a string
}

// listedName reads a secret's name after "- name: ". Its value is on the next line, as in Kubernetes.
func listedName(text string) string {
	if name := run(strings.TrimLeft(text, `"'`), 0, urlSafe); kindOfName(name) != noSecret {
		return name
	}
	return ""
}

// matchListedValue reads that next line.
func matchListedValue(text, name string, start, end int) (span, bool) {
	before, _, found := strings.Cut(text[start:end], " value:")
	if !found {
		return span{}, false
	}
	colon := start + len(before) + len(" value")
	return matchValue(text[:end], name, colon, colon+1)
}

// matchSetting finds the secrets on a line of a secret file: a value with a secret's name, and anything long and random.
func matchSetting(text string, start, end int) (spans []span) {
	line := strings.TrimRight(text[start:end], " \t\r\n,")
	if fields := strings.SplitN(line, ":", 5); isPgpass(fields) { // a weak password is known by what stands before it
		return []span{{start + len(line) - len(fields[4]), start + len(line), fields[2] + ":" + fields[3], rankOf(fields[4])}}
	}
	name, value, at := splitSetting(line)
	if isSecretUnder(name, value) && !isReference(value) {
		return []span{{start + at, start + at + len(value), name, rankUnder(name, value)}}
	}
	for isAbout := isDescription(wordsOf(name)); at < len(line) && !isAbout; at++ {
		piece := run(line, at, urlSafe|base64Sign)
		if len(piece) >= 16 && looksRandom(piece) && hasRandomPart(piece) && !isExample(piece) {
			spans = append(spans, span{start + at, start + at + len(piece), cmp.Or(name, "value in a secret file"), distinctive})
		}
		at += len(piece)
	}
	return spans
}

// isPgpass reports whether the fields are a host, a port, a database, a user and a password.
func isPgpass(fields []string) bool {
	return len(fields) == 5 && !strings.ContainsAny(fields[0], "#= ") && fields[1] != "" && strings.Trim(fields[1], "*0123456789") == "" &&
		isValue(fields[4]) && strings.Count(fields[4], ":") == strings.Count(fields[4], `\:`)
}

// splitSetting reads NAME=value, name: value, or a .netrc's password. The name is empty for any other line.
func splitSetting(line string) (name, value string, at int) {
	if before, after, found := strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " password "); found && !strings.ContainsAny(before, "#=:") {
		after = strings.TrimLeft(after, " ")
		if value, more, _ := strings.Cut(after, " "); !strings.HasPrefix(value, "=") && (more == "" || containsAny(before+more, "machine ", "login ")) {
			return "password", value, len(line) - len(after)
		}
	}
	sign := strings.IndexAny(line, "=:")
	words := strings.Fields(line[:max(sign, 0)])
	if len(words) == 0 || sign > longestName || strings.Trim(line[sign:], "=") == "" || strings.Contains(words[len(words)-1], ",") { // base64 ends in =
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
