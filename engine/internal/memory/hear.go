package memory

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"agent/reins/store"
)

// mostStatements is how many facts one task can give.
const mostStatements = 12

// Where a fact came from.
const (
	Added     = "added"
	Stated    = "stated"
	Concluded = "concluded"
)

// Statement is a sentence that may be worth keeping.
type Statement struct {
	store.Fact
	Plain bool // it is meant to last beyond doubt, so no model's opinion is needed
	Asked bool // the user said to remember it
}

// Heard is what a task's messages ask of memory. It comes from phrase patterns alone.
type Heard struct {
	Statements []Statement
	Forget     []string // descriptions of facts
	Finding    bool     // what the task finds out is to be remembered
}

// clause is a part of a sentence that holds a cue.
type clause struct {
	sentence
	asked   bool
	passing bool // it is asked only if the message sets no task that it could be a reminder for
	certain bool
	ifAlone bool // it is certain if the message sets no task that it could be a rule for
	doubted bool // it is worth a model's opinion otherwise
}

// Hear reads the user's own words in a task's messages.
func Hear(workspace string, messages ...string) (heard Heard) {
	var clauses []clause
	alone := true
	for _, message := range messages {
		if listed := listedFacts(message); listed != nil {
			for _, s := range listed {
				clauses = append(clauses, clause{sentence: s, asked: true})
			}
			continue
		}
		own, material := ownWords(message)
		alone = alone && material == ""
		for i := range own {
			c, found := heard.clauseIn(own[i], own[:i])
			if alone = alone && found; found {
				clauses = append(clauses, c)
			}
		}
	}
	for _, c := range clauses {
		asked := c.asked && (alone || !c.passing)
		if plain := asked || c.certain || c.ifAlone && alone; (plain || c.doubted) && len(heard.Statements) < mostStatements {
			heard.Statements = append(heard.Statements, Statement{describe(c.sentence, workspace), plain, asked})
		}
	}
	return heard
}

func (h *Heard) clauseIn(s sentence, earlier []sentence) (clause, bool) {
	if question().MatchString(s.plain) && !polite().MatchString(s.plain) && !nextStep().MatchString(s.plain) ||
		lookalike().MatchString(s.plain) {
		return clause{}, false
	}
	if at := asksToRemember().FindStringIndex(strings.TrimRight(s.plain, ".!。！?")); at != nil {
		if at[0] > 0 {
			earlier = []sentence{s.slice(0, at[0])}
		}
		lead := s.plain[at[0]:at[1]]
		c, found := h.toRemember(lead, upTo(s.from(at[1]), nextStep()), earlier)
		if found && inPassing().MatchString(lead) {
			c.asked, c.passing, c.doubted = at[0] == 0, true, stating().MatchString(c.plain)
			c.certain = c.doubted && aboutUser().MatchString(c.plain)
		}
		return c, found
	}
	if at := asksToForget().FindStringIndex(s.plain); at != nil {
		h.Forget = append(h.Forget, upTo(s.from(at[1]), nextStep()).text)
		return clause{}, false
	}
	if forNow().MatchString(s.plain) {
		return clause{}, false
	}
	return unasked(s)
}

// toRemember takes what follows a lead such as "remember".
func (h *Heard) toRemember(lead string, s sentence, earlier []sentence) (clause, bool) {
	switch last := len(earlier) - 1; {
	case anErrand().MatchString(s.plain) && !aFinding().MatchString(s.plain) && !strings.HasSuffix(lead, " that "):
		return clause{sentence: s, asked: true}, strings.HasPrefix(s.plain, "to always ") || strings.HasPrefix(s.plain, "to never ") || ending().MatchString(s.plain)
	case !aFinding().MatchString(s.plain):
		return clause{sentence: s, asked: true}, !forNow().MatchString(s.plain)
	case last >= 0 && stating().MatchString(earlier[last].plain) && !question().MatchString(earlier[last].plain):
		return clause{sentence: earlier[last], asked: true}, true
	default:
		h.Finding = true
		return clause{}, false
	}
}

// unasked finds a preference or a decision in a sentence that does not ask for it to be remembered.
func unasked(s sentence) (clause, bool) {
	for _, cue := range []func() *regexp.Regexp{lasting, liking, naming, deciding} {
		if part, _, found := cut(s, cue()); found {
			return clause{sentence: part, certain: true}, true
		}
	}
	if ending().MatchString(s.plain) {
		return clause{sentence: s, certain: true}, true
	}
	for i, cue := range []func() *regexp.Regexp{always, never} {
		if part, whole, found := cut(s, cue()); found {
			general := aboutProject().MatchString(part.plain) || everyAnswer().MatchString(part.plain) || !particular().MatchString(part.plain)
			return clause{sentence: part, certain: general && (whole || aboutAnswers().MatchString(part.plain)), ifAlone: whole, doubted: i == 0}, true
		}
	}
	part, _, found := cut(s, hinting())
	return clause{sentence: part, doubted: true}, found
}

// cut returns the part of a sentence that a cue governs, and whether no order comes before it.
func cut(s sentence, cue *regexp.Regexp) (part sentence, whole, found bool) {
	at := cue.FindStringSubmatchIndex(s.plain)
	if at == nil {
		return s, false, false
	}
	if whole = at[0] == 0 || setting().MatchString(s.plain); !whole {
		s = s.from(at[2])
	}
	return upTo(upTo(s, nextStep()), acting()), whole, true
}

// upTo ends a sentence where it turns to something else, unless that leaves nothing.
func upTo(s sentence, turn *regexp.Regexp) sentence {
	if at := turn.FindStringIndex(s.plain); at != nil && len(words(s.text[:at[0]])) > 0 {
		return s.slice(0, at[0])
	}
	return s
}

// describe works out what rules can tell of a fact: whom it is for, whether it always applies, and its key.
func describe(s sentence, workspace string) store.Fact {
	fact := store.Fact{Text: oneLine(strings.TrimPrefix(strings.TrimRight(s.text, "?"), "to ")), Workspace: workspace, Source: Stated, Key: keyOf(s)}
	fact.Standing = slices.ContainsFunc([]func() *regexp.Regexp{lasting, ending, liking, naming, always, never, ordering},
		func(cue func() *regexp.Regexp) bool { return cue().MatchString(s.plain) })
	personal := aboutUser().MatchString(s.plain) || fact.Standing && aboutAnswers().MatchString(s.plain)
	if personal && !aboutProject().MatchString(s.plain) {
		fact.Workspace = ""
	}
	return fact
}

// ByHand completes a fact that the user adds directly.
func ByHand(fact store.Fact) store.Fact {
	described := describe(masked(oneLine(head(fact.Text, mostHeard))), fact.Workspace)
	fact.Source, fact.Key, fact.Standing = Added, cmp.Or(fact.Key, described.Key), described.Standing
	return fact
}

func keyOf(s sentence) string {
	switch at := attribute().FindStringSubmatchIndex(s.plain); {
	case aboutLanguage().MatchString(s.plain) && !negation().MatchString(s.plain):
		return "reply language"
	case naming().MatchString(s.plain):
		return "my name"
	case at != nil && !noValue().MatchString(s.plain[at[1]:]):
		return label(head(s.text[max(at[2], at[4]):max(at[3], at[5])], longestLabel))
	default:
		return ""
	}
}

// Overrides reports whether the user has just given the fact's key a new value, or asked for it to be forgotten.
func (h Heard) Overrides(fact store.Fact) bool {
	return slices.ContainsFunc(h.Statements, func(s Statement) bool { return s.Key != "" && s.Key == fact.Key }) ||
		slices.ContainsFunc(h.Forget, func(description string) bool { return describes(description, fact) })
}
