package dialect

import (
	"fmt"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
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

// A taggedCall is the state of reading one call's tagged arguments.
type taggedCall struct {
	*cursor
	*tags
	properties map[string]property
	given      map[string]bool
}

// taggedArguments reads what follows a tool's name, to the end of the call.
func (r *reader) taggedArguments(name string, t *tags) error {
	call := taggedCall{cursor: r.cursor, tags: t, properties: r.tools.properties(name), given: map[string]bool{}}
	var arguments object
	for r.pass(t.opens) {
		key, isText, ok := t.key(r.cursor)
		switch {
		case !ok:
			return r.expected("an argument's name and the end of its tag")
		case call.given[key]:
			return fmt.Errorf("the argument %q is given twice", key)
		case len(arguments) == maxArguments || r.exhausted():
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
	if !r.eat(t.ends...) && (!r.ended() || len(arguments) == 0) {
		return r.expected(t.opens + " or " + t.ends[0])
	}
	return r.add(name, arguments.String())
}

// inTag reads a word, quoted or not, that ends a tag.
func inTag(c *cursor, read func() string) string {
	c.eat(`"`)
	if word := read(); c.eat(`">`, ">") {
		return word
	}
	return ""
}

// typed turns an argument's bare text into JSON: a string if isText, else whatever it spells.
func typed(value string, isText bool) string {
	if isText {
		return rawjson.Quote(value)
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
	return rawjson.Quote(value)
}

// A fit says how well the text after a closing tag fits that tag being the end of a value.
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
	return endsCall(&inside, t.ends) && inside.at == own
}

// endsCall passes the tags that close a call, and reports whether there were any.
func endsCall(c *cursor, ends []string) bool {
	closed := false
	for range ends {
		closed = c.pass(ends...) || closed
	}
	return closed
}

// findEnding finds the end of a value. It prefers the closing tag that leaves fewest tags open, and then the last that may fit.
func (t taggedCall) findEnding() ending {
	var best, unclosed ending // unclosed is where the value ends if its closing tag was left out
	for depth := 0; t.seek("<"); {
		at := t.at
		if t.eat(t.closes) {
			here := ending{at, t.at, depth, t.fitOfWhatFollows(depth)}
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
		if movesOn && depth == 0 && unclosed.fit == unfit && best.fit != firm && t.fitOfWhatFollows(1) == firm {
			unclosed = ending{at: at, after: at, fit: firm}
		}
		if t.at++; opens && !inSentence(t.text[:at]) {
			depth++
		}
	}
	if unclosed.fit != unfit && (best.fit == unfit || best.depth > 0) {
		return unclosed
	}
	return best
}

// inSentence reports whether a tag that follows this text is being talked about, and so does not nest.
func inSentence(before string) bool {
	trimmed := strings.TrimRight(before, " `\"'(")
	return trimmed != before && !strings.HasSuffix(trimmed, ">") && !strings.HasSuffix(trimmed, "\n")
}

func (t taggedCall) fitOfWhatFollows(depth int) fit {
	defer t.rewind(t.at)
	if t.pass(t.opens) {
		key, _, ok := t.key(t.cursor)
		_, taken := t.properties[key]
		switch {
		case !ok || t.given[key]:
			return unfit
		case taken || depth == 0:
			return firm
		}
		return possible
	}
	closed := endsCall(t.cursor, t.ends)
	switch {
	case t.ended() || closed && t.sees(t.next...):
		return firm
	case closed:
		return possible
	}
	return unfit
}
