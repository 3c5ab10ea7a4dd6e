package dialect

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// sources are the texts that a call may merely be quoted from.
type sources struct {
	squeezed  func() []source
	wordsOnly func() bool
	seed      maphash.Seed
	looks     int
}

type source struct {
	text    string
	objects map[uint64]bool // the fingerprint of each JSON object in it
	ordered bool            // the user wrote it, and asked for a call
}

func newSources(texts, requests []string) *sources {
	seed := maphash.MakeSeed()
	wordsOnly := sync.OnceValue(func() bool { return len(requests) > 0 && wantsWords().MatchString(requests[len(requests)-1]) })
	return &sources{seed: seed, wordsOnly: wordsOnly, squeezed: sync.OnceValue(func() []source {
		ordered := map[string]bool{}
		for _, request := range requests {
			opening := request
			if at := strings.IndexAny(request, "<[{"); at >= 0 {
				opening = request[:at]
			}
			ordered[request] = orders().MatchString(opening)
		}
		var all []source
		for _, text := range slices.Concat(texts, requests) {
			squeezed := squeeze(text)
			_, objects := fingerprints(seed, squeezed)
			all = append(all, source{squeezed, objects, ordered[text]})
		}
		return all
	})}
}

// wantWords reports whether the user's latest request is to be shown a call, or to have nothing run.
func (s *sources) wantWords() bool { return s != nil && s.wordsOnly() }

// hold reports whether any of the calls is quoted. One that the user ordered is not, if it ends the reply.
func (s *sources) hold(written []string, endsReply bool) bool {
	if s == nil {
		return false
	}
	return slices.ContainsFunc(written, func(call string) bool {
		// Each look reads every source, so a reply that needs more is taken to be quoting throughout.
		if s.looks++; s.looks > maxCalls {
			return true
		}
		call, quoted := squeeze(call), false
		whole, _ := fingerprints(s.seed, call)
		for _, source := range s.squeezed() {
			if source.objects[whole] || strings.Contains(source.text, call) {
				if source.ordered && endsReply {
					return false
				}
				quoted = true
			}
		}
		return quoted
	})
}

// fingerprints sums the hashes of the members in squeezed JSON, so that their order does not count.
// It does so for the whole text, and for each object in it.
func fingerprints(seed maphash.Seed, text string) (whole uint64, objects map[uint64]bool) {
	objects = map[uint64]bool{}
	var opened []uint64 // the sum at each brace that is still open
	for text != "" {
		end := strings.IndexAny(text, "{}[],")
		switch {
		case end < 0:
			return whole + maphash.String(seed, text), objects
		case end > 0:
			whole += maphash.String(seed, text[:end])
		}
		if last := len(opened) - 1; text[end] == '{' {
			opened = append(opened, whole)
		} else if text[end] == '}' && last >= 0 {
			objects[whole-opened[last]], opened = true, opened[:last]
		}
		text = text[end+1:]
	}
	return whole, objects
}

var escapes = wording(`\\+(u[[:xdigit:]]{4}|[nrt])?`)

// squeeze takes out white space and escaping, however many strings deep a text has been put.
func squeeze(text string) string {
	text = escapes().ReplaceAllStringFunc(text, func(escape string) string {
		plain, _ := strconv.Unquote(`"\` + strings.TrimLeft(escape, `\`) + `"`) // backslashes alone leave nothing
		return plain
	})
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}
