package dialect

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"agent/reins/store/journal"
)

// judgingCost is added to reread for each candidate, which bounds how many a reply can hold.
const judgingCost = 4096

// A verdict says what a candidate is.
type verdict int

const (
	example  verdict = iota // it stays in the prose
	doubtful                // it is not run, and the model is asked which it meant
	intended
)

// A position is where a candidate stands in the prose. What the prose says is never read.
type position struct {
	preceded    bool // prose comes before it
	inline      bool // some of that is on its own line
	followed    bool // prose comes after it
	midSentence bool // that prose carries a sentence on
}

// whole reports whether the candidate is the whole reply.
func (p position) whole() bool { return !p.preceded && !p.followed }

func (s *scanner) position() position {
	followed := s.ahead(func() bool { s.space(); return !s.ended() && !s.sees("<tool_response>") })
	before := strings.TrimRight(s.prose.String(), " \t")
	return position{preceded: before != "", inline: before != "" && !strings.HasSuffix(before, "\n"), followed: followed, midSentence: followed && sentenceGoesOn(s.cursor)}
}

// isMeant judges the candidate just passed. If it is not meant, it is an example or a quotation, and stays in the prose.
func (s *scanner) isMeant(c *candidate) bool {
	if s.meant != nil {
		return true // it is dropped with all else that follows a call
	}
	s.reread += judgingCost
	at := s.position()
	verdict := s.judge(c, at)
	switch {
	case verdict == example:
		return false
	case c.fault != nil:
		return true
	case c.start < s.brokenUntil:
		c.fault = errInside
		return true
	}
	switch from := s.sources.origin(c.written); {
	case from == shown:
		c.fault = errCopied
		return c.marked && !c.code && at.whole() // with no words around it, markup would be the whole answer
	case from != own && (at.followed || at.preceded && c.code):
		return false
	case from == requested, from == confirmed && !at.whole(), verdict == doubtful:
		c.fault = errDoubtful
	}
	return true
}

func (s *scanner) judge(c *candidate, at position) verdict {
	known := s.tools.knows(c.name) || slices.ContainsFunc(c.calls, func(call journal.Call) bool { return s.tools.knows(call.Name) })
	// Unmarked JSON that names no tool on offer is data, unless it is the whole reply.
	if !c.marked && !known && (c.code || !at.whole() || len(s.tools.names) == 0) {
		return example
	}
	verdict := at.judge(c)
	if verdict == doubtful && !known {
		return example
	}
	return verdict
}

func (p position) judge(c *candidate) verdict {
	switch {
	case p.whole():
		return intended
	case c.code && (p.followed || c.name == ""): // code that the reply goes on from, or a marker that is only shown
		return example
	case p.midSentence && c.fault == nil && (!c.marked || p.inline):
		return example
	case c.fault != nil: // the model is told what is wrong with it
		return intended
	case c.code && !c.toolFence, p.preceded && (p.followed || c.flat): // a call and an example can both stand here
		return doubtful
	}
	return intended
}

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
