package dialect

// These tags are ordinary XML too, so they are not markers: they count only around a call.

// wrapped passes <tools>{"name":"read_file","arguments":{"path":"a.go"}}</tools> and its like.
func (s *scanner) wrapped(a *attempt) bool {
	opener := s.match("<tools>", "<tool>", "<function_call>", "<function_calls>")
	return opener != "" && s.try(func() bool {
		if s.pass(opener); !s.bareJSON(a) {
			return false
		}
		for a.fault == nil && len(a.calls) <= maxCalls && s.try(func() bool { s.space(); return s.bareJSON(a) }) {
			continue
		}
		s.closeWith("</" + opener[1:])
		return true
	})
}

const (
	invokeCalls    = "<function_calls>"
	invokeCallsEnd = "</function_calls>"
	invokeCall     = "<invoke name="
)

var invokeTags = tags{
	opens:  "<parameter name=",
	closes: "</parameter>",
	ends:   []string{"</invoke>", invokeCallsEnd},
	next:   []string{invokeCall, invokeCalls},
	key:    qwenTags.key,
}

// readInvoke reads <function_calls><invoke name="read_file"><parameter name="path">a.go</parameter></invoke>…
func readInvoke(c *cursor) error {
	if c.pass(invokeCalls); !c.eat(invokeCall) {
		return errOther
	}
	name := inTag(c, c.name)
	if name == "" {
		return errOther
	}
	defer c.closeWith(invokeCallsEnd)
	return c.taggedArguments(name, &invokeTags)
}

func (c *cursor) closeWith(tag string) {
	c.try(func() bool { c.space(); return c.eat(tag) })
}
