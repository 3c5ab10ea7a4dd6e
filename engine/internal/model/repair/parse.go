package repair

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
)

const (
	maxText  = 32 << 20 // bytes; twice the largest file that a tool will write
	maxDepth = 64
	blanks   = " \t\r\n"
)

var (
	openingFence = lazily("^\\s*```\\w*")
	junk         = lazily("^(?:[\\s\\])},;`]|<[^\\s<>\"']{1,40}>|\\[/?[A-Z_]+\\])*") // brackets, a fence, a template's tokens
	bareWord     = lazily(`^[\w.+-]+`)
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// parser reads almost-JSON in one pass.
type parser struct {
	rest    string
	notes   notes
	mayStop bool // the outermost object may lack its final brace
}

// parse reads one value from text, and says what it forgave. Text that may be cut off must close all that it opens.
func parse(text string, cutOff bool) (value, notes, bool) {
	if len(text) > maxText {
		return value{}, nil, false
	}
	p := parser{rest: text, mayStop: !cutOff}
	if p.take(openingFence()) != "" {
		p.notes.add("code fence")
	}
	parsed, ok := p.value(0)
	ok = ok && p.finish(parsed)
	return parsed, p.notes, ok
}

// finish reports whether what follows the value adds nothing to it.
func (p *parser) finish(parsed value) bool {
	if parsed.kind.brackets() == "" {
		return strings.Trim(p.rest, blanks) == ""
	}
	p.mayStop = false
	for written := parsed.String(); p.skip(); p.notes.add("sent twice") {
		if p.take(junk()) != "" {
			p.notes.add("junk after the JSON")
		}
		if p.rest == "" {
			break
		}
		if again, ok := p.value(0); !ok || again.String() != written {
			return false
		}
	}
	return true
}

func (p *parser) value(depth int) (value, bool) {
	switch {
	case !p.skip() || depth > maxDepth:
		return value{}, false
	case p.eat("{"):
		return p.container(object, depth)
	case p.eat("["):
		return p.container(array, depth)
	case p.atQuote():
		return p.string()
	}
	word := p.take(bareWord())
	parsed, ok := literal(word)
	if ok && parsed.raw != word {
		p.notes.add("Python's " + word)
	}
	return parsed, ok
}

// literal reads a number, a boolean or null.
func literal(word string) (value, bool) {
	switch word {
	case "true", "True", "false", "False":
		return value{kind: boolean, raw: strings.ToLower(word)}, true
	case "null", "None":
		return value{kind: null, raw: "null"}, true
	}
	return value{kind: number, raw: word}, strings.IndexAny(word, "-0123456789") == 0 && json.Valid([]byte(word))
}

// container reads an object or an array, from after its opening bracket.
func (p *parser) container(of kind, depth int) (value, bool) {
	parsed, end, keys := value{kind: of}, of.brackets()[1:], map[string]bool{}
	for !p.next(end) {
		entry, ok := p.item(of, depth)
		if !ok || of == object && keys[entry.key.text()] {
			return value{}, false
		}
		keys[entry.key.text()] = true
		parsed.items = append(parsed.items, entry)
		switch {
		case p.next(end):
			return parsed, true
		case p.rest == "" && p.mayStop && depth == 0 && of == object:
			p.notes.add("missing final brace")
			return parsed, true
		case !p.eat(","):
			return value{}, false
		}
	}
	if len(parsed.items) > 0 {
		p.notes.add("trailing comma")
	}
	return parsed, true
}

func (p *parser) item(of kind, depth int) (entry item, ok bool) {
	if of == object {
		if entry.key, ok = p.key(); !ok || !p.next(":") {
			return item{}, false
		}
	}
	entry.value, ok = p.value(depth + 1)
	return entry, ok
}

func (p *parser) key() (value, bool) {
	if p.atQuote() {
		return p.string()
	}
	p.notes.add("unquoted keys")
	word := p.take(bareWord())
	return quote(word), word != ""
}

// skip passes blanks and comments, and reports whether anything is left.
func (p *parser) skip() bool {
	for {
		p.rest = strings.TrimLeft(p.rest, blanks)
		switch {
		case p.eat("//") || p.eat("#"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case p.eat("/*"):
			_, p.rest, _ = strings.Cut(p.rest, "*/")
		default:
			return p.rest != ""
		}
		p.notes.add("comments")
		p.mayStop = false // the comment may have swallowed more than the brace
	}
}

func (p *parser) atQuote() bool { return p.rest != "" && (p.rest[0] == '"' || p.rest[0] == '\'') }

func (p *parser) next(token string) bool { return p.skip() && p.eat(token) }

func (p *parser) eat(token string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *parser) take(pattern *regexp.Regexp) string {
	found := pattern.FindString(p.rest)
	p.rest = p.rest[len(found):]
	return found
}
