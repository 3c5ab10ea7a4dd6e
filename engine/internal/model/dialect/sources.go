package dialect

import (
	"hash/maphash"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// An origin says where the text of a call stood before the model wrote it.
type origin int

const (
	own       origin = iota // nowhere
	confirmed               // in a user's message, and the model has been asked whether it means the call
	requested               // in a user's message, which may order it or only ask about it
	shown                   // only in a result or in the instructions
)

// sources are the texts that a call may merely be quoted from.
type sources struct {
	squeezed func() []source
	seed     maphash.Seed
	looks    int
}

type source struct {
	text    string
	objects map[uint64]bool // the fingerprint of each JSON object in it
	origin  origin
}

func newSources(texts []string, requests []Request) *sources {
	seed := maphash.MakeSeed()
	return &sources{seed: seed, squeezed: sync.OnceValue(func() (all []source) {
		add := func(text string, from origin) {
			squeezed := squeeze(text)
			_, objects := fingerprints(seed, squeezed)
			all = append(all, source{squeezed, objects, from})
		}
		// The first source that holds a call decides, so the user's messages lead.
		for _, request := range requests {
			if request.Queried {
				add(request.Text, confirmed)
			} else {
				add(request.Text, requested)
			}
		}
		for _, text := range texts {
			add(text, shown)
		}
		return all
	})}
}

// origin returns the least trusted origin of any of the calls.
func (s *sources) origin(written []string) origin {
	from := own
	if s == nil {
		return from
	}
	for _, call := range written {
		// Each look reads every source, so a reply that needs more is taken to be quoting throughout.
		if s.looks++; s.looks > maxCalls {
			return shown
		}
		call = squeeze(call)
		whole, _ := fingerprints(s.seed, call)
		for _, source := range s.squeezed() {
			if source.objects[whole] || strings.Contains(source.text, call) {
				from = max(from, source.origin)
				break
			}
		}
	}
	return from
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

var escapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\+(u[[:xdigit:]]{4}|[nrt])?`) })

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
