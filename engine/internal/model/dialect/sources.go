package dialect

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// orders finds a user asking for what they are about to spell out.
var orders = wording(`(?i)(^|[.!\n]\s*|please |now |just |(can|could|will) you )(run|call|execute|invoke|use|make)\b`)

// sources are the texts that a call may merely be quoted from.
type sources struct {
	squeezed func() []source
	looks    int
}

type source struct {
	text    string
	ordered bool // the user wrote it, and asked for a call
}

func newSources(texts, requests []string) *sources {
	return &sources{squeezed: sync.OnceValue(func() []source {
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
			all = append(all, source{squeeze(text), ordered[text]})
		}
		return all
	})}
}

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
		for _, source := range s.squeezed() {
			if strings.Contains(source.text, call) {
				if source.ordered && endsReply {
					return false
				}
				quoted = true
			}
		}
		return quoted
	})
}

func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}
