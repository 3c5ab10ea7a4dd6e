package dialect

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"agent/reins/engine/internal/model/rawjson"
)

// readBareList reads [read_file(path="a.go")] with no marker before it.
func readBareList(r *reader) error {
	if !r.ahead(func() bool { return r.pass("[") && r.toolWithKeyword() }) {
		return errOther
	}
	return r.pythonCalls()
}

// toolWithKeyword tells an unmarked call from other code: it has an offered tool's exact name,
// and begins with one of that tool's arguments, or has none.
func (r *reader) toolWithKeyword() bool {
	if !r.sees(r.tools.names...) {
		return false
	}
	name := r.word()
	if !slices.Contains(r.tools.names, name) || !r.eat("(") {
		return false
	}
	if r.pass(")") {
		return true
	}
	return r.tools.takes(name, r.word()) && r.pass("=")
}

// pythonCalls reads one call, or a list of them.
func (r *reader) pythonCalls() error {
	if !r.ahead(func() bool { r.pass("["); return r.word() != "" && r.peek() == '(' }) {
		return errOther
	}
	if r.eat("[") {
		return readEach(r.cursor, "]", r.pythonCall)
	}
	return r.pythonCall()
}

func (r *reader) pythonCall() error {
	name := strings.TrimSuffix(r.name(), ".call")
	if r.writing = name; !r.eat("(") {
		return r.expected("a tool's name and (")
	}
	arguments, err := readMembers(r.cursor, ")", 0)
	if err != nil {
		return err
	}
	return r.add(name, arguments)
}

// readLiteral reads a value as Python or Gemma writes it, and returns it as JSON.
func readLiteral(c *cursor, depth int) (string, error) {
	const deepest = 16
	switch {
	case depth > deepest:
		return "", errors.New("its arguments are nested too deeply")
	case c.eat(gemmaQuote):
		return readGemmaString(c)
	case c.sees(`"`, "'", `r"`, "r'"):
		return readPythonString(c)
	case c.eat("{"):
		return readMembers(c, "}", depth+1)
	case c.eat("["):
		return readItems(c, "]", depth+1)
	case c.eat("("):
		return readItems(c, ")", depth+1)
	}
	start := c.at
	if value, ok := scalar(c.word() + c.while("+0123456789")); ok {
		return value, nil
	}
	if !c.ended() {
		c.rewind(start)
	}
	return "", c.expected("a quoted string, a number, a boolean, a list or an object")
}

// scalar returns the JSON for a number, a boolean or a null.
func scalar(text string) (string, bool) {
	switch text {
	case "True", "False":
		return strings.ToLower(text), true
	case "None":
		return "null", true
	}
	return text, json.Valid([]byte(text))
}

// readEach reads things with commas between them, and their closing bracket.
func readEach(c *cursor, closer string, one func() error) error {
	for c.space(); !c.eat(closer); {
		if err := one(); err != nil {
			return err
		}
		if !c.pass(",") && !c.sees(closer) {
			return c.expected("a comma or " + closer)
		}
	}
	return nil
}

func readItems(c *cursor, closer string, depth int) (string, error) {
	var items []string
	err := readEach(c, closer, func() error {
		item, err := readLiteral(c, depth)
		items = append(items, item)
		return err
	})
	return "[" + strings.Join(items, ",") + "]", err
}

func readMembers(c *cursor, closer string, depth int) (string, error) {
	var members object
	err := readEach(c, closer, func() error {
		key := rawjson.Quote(c.word())
		if key == `""` && c.sees(`"`, "'", gemmaQuote) {
			key, _ = readLiteral(c, depth) // if it is unclosed, so is the call
		}
		if !c.pass("=", ":") {
			return c.expected("each argument as its name and then its value")
		}
		value, err := readLiteral(c, depth)
		members = append(members, key+":"+value)
		return err
	})
	return members.String(), err
}

func readPythonString(c *cursor) (string, error) {
	raw := c.eat("r")
	closer := c.match(`"""`, "'''", `"`, "'")
	c.at += len(closer)
	var text strings.Builder
	for !c.eat(closer) {
		switch {
		case c.ended():
			return "", errUnclosed
		case c.peek() != '\\':
			text.WriteByte(c.peek())
			c.at++
		case raw:
			start := c.at
			c.eat(`\\`, `\"`, `\'`, `\`)
			text.WriteString(c.text[start:c.at])
		default:
			text.WriteString(readEscape(c))
		}
	}
	return rawjson.Quote(text.String()), nil
}

// readEscape passes a backslash and what it escapes. As in Python, one that escapes nothing stays.
func readEscape(c *cursor) string {
	if c.eat(`\"`, `\'`) {
		return c.text[c.at-1 : c.at]
	}
	r, _, rest, err := strconv.UnquoteChar(c.rest(), 0)
	if err != nil {
		c.at++
		return `\`
	}
	c.at = len(c.text) - len(rest)
	return string(r)
}

// readGemmaString reads to the closing quote. Nothing is escaped, so the string may hold quotes too.
func readGemmaString(c *cursor) (string, error) {
	start, depth := c.at, 0
	for c.seek(gemmaQuote) {
		end := c.at
		c.at += len(gemmaQuote)
		closes := c.ahead(func() bool { c.space(); return c.seesByte(",:}]") })
		switch {
		case closes && depth == 0:
			return rawjson.Quote(c.text[start:end]), nil
		case closes:
			depth--
		case c.text[end-1] == ':':
			depth++
		}
	}
	return "", errUnclosed
}
