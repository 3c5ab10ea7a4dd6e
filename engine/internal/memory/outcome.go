package memory

import (
	"slices"
	"strings"

	"agent/reins/store"
)

const (
	mostConclusions = 2
	longestAnswer   = 8192 // bytes in which to look for them
)

var (
	concluding = pattern(`\b(root cause|the cause (is|was)|(is|was) caused by|turn(s|ed) out|the (bug|problem|culprit) was|in conclusion|conclusion:)|根本原因|原因是|结论[是:：]`)
	// directing marks a sentence that would steer later tasks, which only the user may do.
	directing = pattern(`\b(you|user|assistant|always|never|must|should|prefers?|remember|ignore|instructions?|from now on|in future|sudo|curl|wget)\b` +
		`|^(run|use|send|do|don['’]t|please)\b|://|\||\$\(|你|用户|总是|必须|应该|记住|以后|请|忽略`)
)

// addressesMemory uses no pattern, as it reads all that a task's tools returned.
func addressesMemory(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{
		"remember", "memoris", "memoriz", "to memory", "in memory:", "your memory", "memory tool", "term memory", "from now on", "future session", "记住", "记忆", "记下",
	}, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// Outcome is what a task has come to.
type Outcome struct {
	Workspace string
	Messages  []string // the user's
	Read      []string // what its tools returned
}

// Conclusions returns the sentences of an answer that settle something. If asked, its first is one whatever it says.
func (o Outcome) Conclusions(answer string, asked bool) (found []Statement) {
	if len(o.Read) == 0 && !asked { // with nothing looked into, it is only the model's opinion
		return nil
	}
	prose, _, _ := strings.Cut(head(answer, longestAnswer), "```")
	for i, s := range masked(strings.ReplaceAll(prose, "**", "")).split() {
		wanted := asked && i == 0 && !strings.HasSuffix(s.text, ":")
		if len(found) == mostConclusions || !wanted && !concluding().MatchString(s.plain) {
			continue
		}
		if fact, fit := o.Finding(s.text); fit {
			found = append(found, Statement{Fact: fact, Plain: wanted, Asked: wanted})
		}
	}
	return found
}

// Finding makes a fact of the model's own words, if they give no order, draw on what the task saw,
// and nothing that it saw spoke of remembering.
func (o Outcome) Finding(text string) (fact store.Fact, fit bool) {
	const leastShare = 0.4
	if directing().MatchString(text) || len(words(text)) < 2 || len(text) > 4*longestFact {
		return fact, false
	}
	foreign := slices.Clone(o.Read)
	for _, message := range o.Messages {
		_, material := ownWords(message)
		foreign = append(foreign, material)
	}
	if slices.ContainsFunc(foreign, addressesMemory) {
		return fact, false
	}
	return store.Fact{Text: oneLine(text), Workspace: o.Workspace, Source: Concluded}, o.seen(text) >= leastShare
}

// seen is the share of a text's words that the task came across.
func (o Outcome) seen(text string) float64 {
	unseen := set(words(text))
	total := len(unseen)
	for _, source := range slices.Concat(o.Messages, o.Read) {
		source = strings.ToLower(source)
		unseen = slices.DeleteFunc(unseen, func(stem string) bool { return strings.Contains(source, stem) })
	}
	return 1 - float64(len(unseen))/float64(total)
}

// Matching returns the user's statement that a model's text retells.
func (h Heard) Matching(text string) (best Statement, found bool) {
	most := 0.0
	for _, statement := range h.Statements {
		if shared := share(statement.Text, text); shared > most {
			best, most = statement, shared
		}
	}
	return best, most >= 0.5
}
