package dialect

import (
	"fmt"
	"strings"

	"agent/reins/engine/internal/model/repair"
)

// tags describe a dialect whose arguments are bare text between tags.
type tags struct {
	opens, closes string   // an argument
	ends          []string // a call
	next          []string // what may open the following call, or close them all
	padded        bool     // a line break at each end of a value is layout
	// key passes the rest of an opening tag, and says whether it declares a string.
	key func(c *cursor) (key string, isText, ok bool)
}

// A taggedCall is one being read.
type taggedCall struct {
	*cursor
	*tags
	properties map[string]property
	given      map[string]bool
}

// taggedArguments reads what follows a tool's name, to the end of the call.
func (c *cursor) taggedArguments(name string, t *tags) error {
	call := taggedCall{cursor: c, tags: t, given: map[string]bool{}}
	call.properties, _ = c.tools.properties(name)
	var arguments object
	for c.pass(t.opens) {
		key, isText, ok := t.key(c)
		switch {
		case !ok:
			return c.expected("an argument's name and the end of its tag")
		case call.given[key]:
			return fmt.Errorf("the argument %q is given twice", key)
		case len(arguments) == maxArguments || c.exhausted():
			return errTooMany
		}
		call.given[key] = true
		value, err := call.value(key)
		if err != nil {
			return err
		}
		arguments.set(key, typed(value, isText || call.properties[key].isText()))
	}
	// A server may take the last tag for the end of the turn, and keep it.
	if !c.eat(t.ends...) && (!c.ended() || len(arguments) == 0) {
		return c.expected(t.opens + " or " + t.ends[0])
	}
	return c.add(name, arguments.String())
}

func typed(value string, isText bool) string {
	if isText {
		return quote(value)
	}
	trimmed := strings.TrimSpace(value)
	if text, ok := scalar(trimmed); ok {
		return text
	}
	if strings.HasPrefix(trimmed, "[") || strings.HasPrefix(trimmed, "{") {
		if text, ok := repair.JSON(trimmed); ok {
			return text
		}
	}
	return quote(value)
}

// How well what follows a tag fits its being the end of a value.
type fit int

const (
	unfit    fit = iota
	possible     // the call ends and prose follows, or an argument follows that the tool does not take
	firm
)

// An ending is a place where a value may end.
type ending struct {
	at, after int
	depth     int // opening tags in the value that it would leave unclosed
	fit       fit
}

// value passes a value and its closing tag. Nothing in a value is escaped, so it may hold these very tags.
func (t taggedCall) value(key string) (string, error) {
	start, short := t.at, t.short
	end := t.findEnding()
	if end.fit == unfit {
		return "", fmt.Errorf("the value of %q is not closed with %s", key, t.closes)
	}
	if t.swallowsCall(t.text[start:end.at]) {
		return "", errMerged
	}
	// A stream need not wait for the end of the reply in case a better ending comes.
	t.short = short
	t.rewind(end.after)
	value := t.text[start:end.at]
	if !t.padded {
		return value, nil
	}
	if inner, ok := strings.CutPrefix(value, "\r\n"); ok {
		return strings.TrimSuffix(inner, "\r\n"), nil
	}
	return strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n"), nil
}

// swallowsCall reports whether a value runs on through the end of its own call and into the next.
func (t taggedCall) swallowsCall(value string) bool {
	own := len(value)
	for _, opener := range t.next {
		if at := strings.Index(value[:own], opener); at >= 0 {
			own = at
		}
	}
	last := strings.LastIndex(value[:own], t.closes)
	if last < 0 || own == len(value) {
		return false
	}
	inside := cursor{text: value, at: last + len(t.closes)}
	return inside.endsCall(t.ends) && inside.at == own
}

func (c *cursor) endsCall(ends []string) bool {
	closed := false
	for range ends {
		closed = c.pass(ends...) || closed
	}
	return closed
}

// findEnding prefers the closing tag that leaves fewest tags open, and then the last that may be one.
func (t taggedCall) findEnding() ending {
	var best, lapse ending // lapse is where it ends if its closing tag was left out
	for depth := 0; t.seek("<"); {
		at := t.at
		if t.eat(t.closes) {
			here := ending{at, t.at, depth, t.follower(depth)}
			if here.fit != unfit && (best.fit == unfit || depth < best.depth || depth == best.depth && best.fit != firm) {
				best = here
			}
			if here.fit == firm && depth == 0 {
				break
			}
			if here.fit != unfit || !inSentence(t.text[:at]) {
				depth = max(0, depth-1)
			}
			continue
		}
		opens := t.sees(t.opens)
		movesOn := opens && t.text[at-1] == '\n' || t.sees(t.ends...)
		if movesOn && depth == 0 && lapse.fit == unfit && best.fit != firm && t.follower(1) == firm {
			lapse = ending{at: at, after: at, fit: firm}
		}
		if t.at++; opens && !inSentence(t.text[:at]) {
			depth++
		}
	}
	if lapse.fit != unfit && (best.fit == unfit || best.depth > 0) {
		return lapse
	}
	return best
}

// inSentence reports whether a tag that follows this text is being talked about, and so does not nest.
func inSentence(before string) bool {
	trimmed := strings.TrimRight(before, " `\"'(")
	return trimmed != before && !strings.HasSuffix(trimmed, ">") && !strings.HasSuffix(trimmed, "\n")
}

func (t taggedCall) follower(depth int) fit {
	defer t.rewind(t.at)
	if t.pass(t.opens) {
		key, _, ok := t.tags.key(t.cursor)
		_, taken := t.properties[key]
		switch {
		case !ok || t.given[key]:
			return unfit
		case taken || depth == 0:
			return firm
		}
		return possible
	}
	closed := t.endsCall(t.ends)
	switch {
	case t.ended() || closed && t.sees(t.next...):
		return firm
	case closed:
		return possible
	}
	return unfit
}
