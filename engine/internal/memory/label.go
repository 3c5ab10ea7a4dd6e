package memory

import (
	"encoding/json"
	"slices"
	"unicode/utf8"

	"agent/reins/store/facts"
)

// LabelSchema is the form of Labels. It has no place for a fact's text, so the model can change none.
const LabelSchema = `{"type":"object","properties":{"asked":{"type":"boolean"},"preference":{"type":"boolean"},"everywhere":{"type":"boolean"},` +
	`"key":{"type":"string"},"tags":{"type":"array","items":{"type":"string"},"maxItems":3}},` +
	`"required":["asked","preference","everywhere","key","tags"],"additionalProperties":false}`

// Labels is what a model says of a fact.
type Labels struct {
	Asked      bool // the user told it to remember
	Preference *bool
	Everywhere bool
	Key        string
	Tags       []string
}

// ReadLabels returns the zero Labels, which change nothing, for a reply that cannot be read.
func ReadLabels(reply string) (said Labels) {
	if json.Unmarshal([]byte(reply), &said) != nil {
		return Labels{}
	}
	return said
}

// Apply gives a fact the labels that are fit for it.
func (l Labels) Apply(fact facts.Fact) facts.Fact {
	const mostGiven = 3
	if l.Preference != nil {
		fact.Standing = *l.Preference
	}
	if l.Everywhere {
		fact.Workspace = ""
	}
	// A small model would give unrelated facts one vague key, and each would replace the last.
	if isShort(l.Key) && len(words(l.Key)) >= 2 && share(l.Key, fact.Text) == 1 {
		fact.Key = label(l.Key)
	}
	tags := slices.DeleteFunc(labels(l.Tags), func(tag string) bool { return !isShort(tag) })
	fact.Tags = tags[:min(len(tags), mostGiven)]
	return fact
}

func isShort(label string) bool {
	return utf8.RuneCountInString(label) <= longestLabel/2
}
