package dialect

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"agent/reins/engine/internal/model/repair"
)

// passJSON passes an object or a list by its brackets alone, so that it need not be valid.
func (c *cursor) passJSON() error {
	depth, last := 0, byte(0)
	for !c.ended() {
		next := c.peek()
		switch {
		case next == '"', next == '\'' && strings.IndexByte("{[,:", last) >= 0:
			if !c.passString() {
				return errors.New("a string in its JSON is never closed. Send the whole call again, with each quote inside a string escaped")
			}
			last = next
			continue
		case next == '<' || next == '`':
			return fmt.Errorf("its JSON is not closed before %s. Match every bracket, and escape each quote inside a string", c.excerpt())
		case next == '{' || next == '[':
			depth++
		case next == '}' || next == ']':
			depth--
		}
		if c.at++; depth == 0 {
			return nil
		}
		if next > ' ' {
			last = next
		}
	}
	return errUnclosed
}

func (c *cursor) passString() bool {
	quote := c.peek()
	for c.at++; !c.ended(); c.at++ {
		switch c.peek() {
		case quote:
			c.at++
			return true
		case '\\':
			c.at = min(c.at+1, len(c.text)-1)
		}
	}
	return false
}

// withJSON passes JSON and hands it on as valid, noting any repair in the calls that come of it.
func (c *cursor) withJSON(use func(text string) error) error {
	start, before := c.at, len(c.found)
	if err := c.passJSON(); err != nil {
		return err
	}
	text := c.text[start:c.at]
	if json.Valid([]byte(text)) {
		return use(text)
	}
	mended, ok := repair.JSON(text)
	if !ok {
		return invalidJSON(text)
	}
	err := use(mended)
	for i := before; i < len(c.found); i++ {
		c.found[i].Repairs = ", mended the JSON"
	}
	return err
}

func invalidJSON(text string) error {
	const context = 30
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	end := len(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		end = min(end, int(syntax.Offset))
	}
	return fmt.Errorf("its JSON is not valid: %w, at the end of %q", err, strings.ToValidUTF8(text[max(0, end-context):end], ""))
}

// jsonArguments reads the object that follows a tool's name.
func (c *cursor) jsonArguments(name string) error {
	if c.space(); c.peek() != '{' {
		return c.expected("the arguments of " + name + " as a JSON object")
	}
	return c.withJSON(func(text string) error { return c.add(name, text) })
}

// An object builds a JSON object, keeping its members in order.
type object []string

func (o *object) set(key, value string) { *o = append(*o, quote(key)+":"+value) }

func (o *object) String() string { return "{" + strings.Join(*o, ",") + "}" }

func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}
