package dialect

import "slices"

// readFlat reads {"name":"read_file","path":"a.go"}.
func readFlat(c *cursor) error {
	if !c.ahead(c.flatShaped) {
		return errOther
	}
	return c.envelopes()
}

// flatShaped reports whether an object holds a tool's name, that tool's arguments and nothing else.
func (c *cursor) flatShaped() bool {
	name, keys := "", []string{}
	for more := c.eat("{"); more && len(keys) <= maxArguments; more = c.pass(",") {
		c.space()
		key, ok := c.key()
		if !ok {
			break
		}
		if key == "name" {
			if name = c.quotedName(); !slices.Contains(c.tools.names, name) {
				return false
			}
			continue
		}
		keys = append(keys, key)
		if !slices.ContainsFunc(c.tools.names, func(tool string) bool { return c.tools.takes(tool, key) }) {
			return false
		}
		if !c.passValue() {
			break
		}
	}
	if len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return !c.tools.takes(name, key) }) {
		return false
	}
	missing := slices.ContainsFunc(c.tools.required[name], func(key string) bool { return !slices.Contains(keys, key) })
	return c.ended() || c.sees("}") && !missing
}
