// Package dialect reads the tool calls and the reasoning that a model has written into its text.
//
// One scanner serves Read and Stream. It follows enough Markdown to know code from prose, lets each
// dialect try the places where a call may begin, and then judges by its markers and its position
// whether the call was meant.
package dialect

import (
	"strings"

	"agent/reins/store/journal"
)

// Reading is a reply, taken apart.
type Reading struct {
	Text      string // the prose; exactly the input, if that held no markup, call or reasoning
	Reasoning string
	Calls     []journal.Call
	Garbled   string // for the model: what is wrong with a call that could not be read; Calls is then empty
}

// Request is a message of the user's. It may spell out a call to order it, or only to ask about it.
type Request struct {
	Text    string
	Queried bool // the model's last call was sent back, so a call that it now sends alone is meant
}

// Read takes a whole reply apart. A call that is copied from one of the sources, such as a tool's result,
// is not returned. One that is copied from a request is returned only once the model has confirmed it.
func Read(text string, tools []journal.Tool, sources []string, cutOff bool, requests ...Request) Reading {
	s := newScanner(tools)
	s.sources, s.cutOff = newSources(sources, requests), cutOff
	s.scan(text)
	reading := Reading{Text: text, Reasoning: strings.TrimSpace(s.reasoning.String())}
	if s.altered {
		reading.Text = strings.TrimSpace(s.prose.String())
	}
	switch {
	case s.exhausted():
		return Reading{Garbled: garbled(errTangled)}
	case s.meant == nil:
	case cutOff:
		reading.Garbled = garbled(errCutOff)
	case s.meant.fault != nil:
		reading.Garbled = garbled(s.meant.fault)
	default:
		reading.Calls = s.meant.calls
	}
	return reading
}

func garbled(fault error) string {
	return "Your tool call was not run: " + fault.Error() + "."
}
