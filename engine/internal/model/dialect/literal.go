package dialect

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
)

// literal reads a value as Python or Gemma writes it, and returns it as JSON.
func (c *cursor) literal(depth int) (string, error) {
	const deepest = 16
	switch {
	case depth > deepest:
		return "", errors.New("its arguments are nested too deeply")
	case c.eat(gemmaQuote):
		return c.gemmaString()
	case c.sees(`"`, "'", `r"`, "r'"):
		return c.pythonString()
	case c.eat("{"):
		return c.members("}", depth+1)
	case c.eat("["):
		return c.items("]", depth+1)
	case c.eat("("):
		return c.items(")", depth+1)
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

// each reads things with commas between them, and their closing bracket.
func (c *cursor) each(closer string, one func() error) error {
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

func (c *cursor) items(closer string, depth int) (string, error) {
	var items []string
	err := c.each(closer, func() error {
		item, err := c.literal(depth)
		items = append(items, item)
		return err
	})
	return "[" + strings.Join(items, ",") + "]", err
}

func (c *cursor) members(closer string, depth int) (string, error) {
	var members object
	err := c.each(closer, func() error {
		key := quote(c.word())
		if key == `""` && c.sees(`"`, "'", gemmaQuote) {
			key, _ = c.literal(depth) // if it is unclosed, so is the call
		}
		if !c.pass("=", ":") {
			return c.expected("each argument as its name and then its value")
		}
		value, err := c.literal(depth)
		members = append(members, key+":"+value)
		return err
	})
	return members.String(), err
}

func (c *cursor) pythonString() (string, error) {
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
			text.WriteString(c.escape())
		}
	}
	return quote(text.String()), nil
}

// escape passes a backslash and what it escapes. As in Python, one that escapes nothing stays.
func (c *cursor) escape() string {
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
