package secret

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

const (
	shortestValue = 4
	longestValue  = 8 << 10
	longestName   = 100
)

// span is where a secret stands in a text.
type span struct {
	start, end int
	name       string
	rank       rank
}

// rank says where else a value that has been found is a secret.
type rank int

const (
	distinctive rank = iota // anywhere
	weak                    // only after its name, since it may be an ordinary word, such as "postgres"
	byForm                  // wherever its form is found, so that it need not be looked for
	identifier              // as byForm, but in source code it is no secret at all
)

// known is a value to look for.
type known struct {
	value, name string
	weak        bool
}

// matcher looks for a secret where its three letters stand. What it finds starts there or later.
type matcher func(text string, at int) (span, bool)

// index finds the places at which a secret may start. Most text has few, so a scan is mostly one lookup for each byte.
type index struct {
	maybe   [1 << 15]bool   // by slot; apart from buckets, so that the hot loop stays in the processor's cache
	bucket  [1 << 15]uint16 // by slot
	buckets [][]matcher
}

var noValues = sync.OnceValue(func() *index { return newIndex(nil) })

func newIndex(values []known) *index {
	x := new(index)
	for _, k := range values {
		x.add(k.value, k.match)
	}
	for _, f := range forms {
		x.add(f.prefix, f.match)
	}
	for _, word := range nameWords {
		x.add(word, assigned(word))
	}
	x.add("Bearer", matchBearer)
	x.add("Basic", matchBasic)
	x.add("://", matchLogin)
	x.add("AKIA", matchAWSPair)
	x.add("BEGIN", nil) // see state
	x.add("--END", nil)
	x.add("- name", nil)
	x.add("-- ", nil)
	x.add("++ ", nil)
	return x
}

func (x *index) add(start string, m matcher) {
	at := slot(trigram(start, 0))
	if !x.maybe[at] {
		x.maybe[at], x.bucket[at], x.buckets = true, uint16(len(x.buckets)), append(x.buckets, nil)
	}
	if m != nil {
		x.buckets[x.bucket[at]] = append(x.buckets[x.bucket[at]], m)
	}
}

// trigram is three bytes, with letters in one case.
func trigram(text string, at int) uint32 {
	return uint32(text[at])<<16 | uint32(text[at+1])<<8 | uint32(text[at+2]) | 0x202020
}

func slot(trigram uint32) uint32 { return trigram * 0x9E3779B1 >> 17 }

// next returns the first place, from one on, at which a secret may start. It is len(text) if there is none.
func (x *index) next(text string, from int) (at int, matchers []matcher) {
	if at = x.skip(text, from); at < len(text) {
		matchers = x.buckets[x.bucket[slot(trigram(text, at))]]
	}
	return at, matchers
}

// skip is the hot loop, and so stands alone.
func (x *index) skip(text string, at int) int {
	for rest := text[at:]; len(rest) >= 8; rest, at = rest[6:], at+6 {
		w := uint64(rest[0])<<56 | uint64(rest[1])<<48 | uint64(rest[2])<<40 | uint64(rest[3])<<32 |
			uint64(rest[4])<<24 | uint64(rest[5])<<16 | uint64(rest[6])<<8 | uint64(rest[7]) | 0x2020202020202020
		const three = 0xFFFFFF
		if x.maybe[slot(uint32(w>>40))] || x.maybe[slot(uint32(w>>32)&three)] || x.maybe[slot(uint32(w>>24)&three)] ||
			x.maybe[slot(uint32(w>>16)&three)] || x.maybe[slot(uint32(w>>8)&three)] || x.maybe[slot(uint32(w)&three)] {
			break
		}
	}
	for ; at+3 <= len(text); at++ {
		if x.maybe[slot(trigram(text, at))] {
			return at
		}
	}
	return len(text)
}

func (k known) match(text string, at int) (span, bool) {
	found := span{at, at + len(k.value), k.name, byForm}
	if !strings.HasPrefix(text[at:], k.value) {
		return found, false
	}
	lead := strings.TrimRight(text[max(0, at-longestName):at], " \t=:\"'\\")
	return found, !k.weak || strings.HasSuffix(lead, k.name) && (found.end == len(text) || !is(text[found.end], word))
}

// state is what earlier lines say of the next one.
type state struct {
	secretFile bool   // the whole text is a secret file's
	secretDiff bool   // it is in the part of a diff that is about one
	privateKey bool   // it is between a private key's first and last line
	publicPEM  bool   // or between a certificate's, in a secret file
	listed     string // it is the value of this name
}

func (s *state) goesByLine() bool {
	return s.secretFile || s.secretDiff || s.privateKey || s.listed != ""
}

// scan returns the secrets in a text, in order and apart.
func (s *state) scan(text string, x *index) (spans []span) {
	for at := 0; at < len(text); {
		end := len(text)
		if s.goesByLine() {
			end = lineEnd(text, at)
			spans = append(spans, s.scanLine(text, at, end)...)
		}
		at, spans = s.scanUpTo(text[:end], at, x, spans)
	}
	return merged(spans)
}

// scanUpTo runs the matchers. It stops after a line that makes the next ones secret.
func (s *state) scanUpTo(text string, from int, x *index, spans []span) (end int, all []span) {
	for at, matchers := x.next(text, from); at < len(text); at, matchers = x.next(text, at+1) {
		longest := at
		for _, match := range matchers {
			if found, ok := match(text, at); ok {
				spans = append(spans, found)
				if found.start == at {
					longest = max(longest, found.end-1)
				}
			}
		}
		if first := text[at]; first == '-' || first == '+' || first == 'B' {
			was := s.goesByLine()
			if spans = s.noteHeading(text, at, spans); s.goesByLine() && !was {
				text = text[:lineEnd(text, at)]
			}
		}
		at = longest
	}
	return len(text), spans
}

// noteHeading looks for the ends of a private key, a name in a list, and the first line of a file in a diff.
func (s *state) noteHeading(text string, at int, spans []span) []span {
	rest := text[at:]
	if strings.HasPrefix(rest, "BEGIN ") && strings.HasSuffix(text[:at], "-----") {
		found, open := matchPrivateKey(text, at)
		if s.privateKey = open; found.end > found.start {
			spans = append(spans, found)
		}
	}
	if strings.HasPrefix(rest, "--END ") {
		spans = append(spans, matchKeyEnd(text, at)...)
	}
	if item, found := strings.CutPrefix(rest, "- name: "); found {
		s.listed = listedName(item)
	}
	startsLine := at > 0 && text[at-1] == text[at] && (at == 1 || text[at-2] == '\n')
	if startsLine && (strings.HasPrefix(rest, "-- ") || strings.HasPrefix(rest, "++ ")) {
		name, _, _ := strings.Cut(text[at+3:lineEnd(text, at)], "\t")
		s.secretDiff = hasSecretValues(strings.Trim(name, "\"\r\n")) || s.secretDiff && rest[0] == '+'
	}
	return spans
}

// scanLine finds what is secret only by where it stands.
func (s *state) scanLine(text string, start, end int) []span {
	line := text[start:end]
	if name := s.listed; name != "" {
		s.listed = ""
		if found, ok := matchListedValue(text, name, start, end); ok {
			return []span{found}
		}
	}
	if s.privateKey {
		var found span
		if found, s.privateKey = matchKeyLine(text, start, end); found.end > found.start {
			return []span{found}
		}
	}
	if strings.Contains(line, "-----") {
		s.publicPEM = strings.Contains(line, "-----BEGIN") && !containsAny(line, "PRIVATE", "-----END", "Static key")
	}
	if s.secretDiff {
		if s.secretDiff = strings.ContainsAny(line[:1], " +-@\\\n"); !s.secretDiff || s.publicPEM || strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
			return nil
		}
		return matchSetting(text, start+1, end)
	}
	if s.secretFile && !s.publicPEM {
		return matchSetting(text, start, end)
	}
	return nil
}

// lineEnd is the place after the next line break.
func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

// merged makes one of spans that overlap.
func merged(spans []span) (apart []span) {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	for _, s := range spans {
		switch last := len(apart) - 1; {
		case last < 0 || s.start >= apart[last].end:
			apart = append(apart, s)
		case s.end > apart[last].end:
			apart[last].end, apart[last].rank = s.end, distinctive
		}
	}
	return apart
}

// Find returns the name or the kind of a secret that a text seems to hold, or "".
func Find(text string) string {
	if spans := new(state).scan(text, noValues()); len(spans) > 0 {
		return spans[0].name
	}
	return ""
}
