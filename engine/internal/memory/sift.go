package memory

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"agent/reins/store"
)

// SiftSchema is the form of a model's answer to Numbered. It has no place for a fact's text, so the model can add none.
const SiftSchema = `{"type":"object","properties":{"lines":{"type":"array","items":{"type":"object","properties":{` +
	`"line":{"type":"integer"},"lasting":{"type":"boolean"},"key":{"type":"string"},"tags":{"type":"array","items":{"type":"string"},"maxItems":3}},` +
	`"required":["line","lasting","key","tags"],"additionalProperties":false}}},"required":["lines"],"additionalProperties":false}`

type opinion struct {
	Line    int
	Lasting bool
	Key     string
	Tags    []string
}

// Numbered lists statements for a model to judge.
func Numbered(statements []Statement) string {
	var list strings.Builder
	for i, statement := range statements {
		speaker := "User"
		if statement.Source == Concluded {
			speaker = "Assistant"
		}
		fmt.Fprintf(&list, "%d. %s: %s\n", i+1, speaker, statement.Text)
	}
	return list.String()
}

// Sift returns the statements that are plain or that the reply finds lasting, with its labels. The reply may be anything.
func Sift(statements []Statement, reply string) (facts []store.Fact) {
	var opinions struct{ Lines []opinion }
	_ = json.Unmarshal([]byte(reply), &opinions) // what does not parse holds no opinion
	for i, statement := range statements {
		var o opinion
		if at := slices.IndexFunc(opinions.Lines, func(o opinion) bool { return o.Line == i+1 }); at >= 0 {
			o = opinions.Lines[at]
		}
		if !statement.Plain && !o.Lasting {
			continue
		}
		fact := statement.Fact
		fact.Tags = slices.DeleteFunc(labels(o.Tags), func(tag string) bool { return !isName(tag) })
		fact.Tags = fact.Tags[:min(len(fact.Tags), 3)]
		taken := slices.ContainsFunc(facts, func(other store.Fact) bool { return other.Key == label(o.Key) })
		if fact.Key == "" && fact.Source == Stated && !taken && canBeKey(o.Key, fact.Text) {
			fact.Key = label(o.Key)
		}
		facts = append(facts, fact)
	}
	return facts
}

var vague = pattern(`(\b|_)(user|preferences?|facts?|rules?|settings?|style|general|instructions?|info\w*|decisions?|project|code|coding)(\b|_)|用户|偏好`)

// canBeKey is strict, as a small model would give unrelated facts one vague key, and each would replace the last.
func canBeKey(key, text string) bool {
	return isName(key) && !vague().MatchString(key) && len(words(key)) >= 2 && share(key, text) >= 0.5
}

func isName(text string) bool {
	return utf8.RuneCountInString(text) <= longestLabel/2
}
