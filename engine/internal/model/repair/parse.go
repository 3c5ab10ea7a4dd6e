package repair

import (
	"encoding/json"
	"fmt"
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
	openingFence = lazyPattern("^\\s*```\\w*")
	junk         = lazyPattern("^(?:[\\s\\])},;`]|<[^\\s<>\"']{1,40}>|\\[/?[A-Z_]+\\])*") // brackets, a fence, a template's tokens
	bareWord     = lazyPattern(`^[\w.+-]+`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// parser reads almost-JSON in one pass, and refuses what is ambiguous. Repair libraries guess instead: kaptinlin/jsonrepair
// v0.2.15 closes the cut-off {"command":"rm -r bui into a command that would run.
type parser struct {
	rest    string
	notes   notes
	mayStop bool // the outermost object may lack its final brace
}

// parse reads one value from text, and lists the repairs that it made. If cutOff, a missing final brace is not repaired.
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

var (
	validEscape = lazyPattern(`^\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})`)

	// A writer who left one backslash unescaped may have meant these as a backslash and a letter too.
	// That leaves \n and \t trusted only where they look like the layout of code.
	doubtfulEscape = lazyPattern(`\\[\\/bf]|\\r[^\\]` + // rare as escapes, common in patterns
		`|(?:^|[^nt]|[^\\][nt])\\t\w|[ $]\\n\w` + // \times, \nu
		`|\b[A-Z]:\\.*\\n|\\[^nt"][\w.-]*\\n\w|\\n[\w.-]+\\[^nt"]`) // C:\My Files\new, src\app\new, src\new\app
)

// string reads a string in either kind of quotes.
func (p *parser) string() (value, bool) {
	mark := p.rest[0]
	if mark == '\'' {
		p.notes.add("single quotes")
	}
	p.rest = p.rest[1:]
	body, ok := p.body(mark)
	if !ok {
		return value{}, false
	}
	raw, ok := p.escape(body, mark)
	return value{kind: str, raw: `"` + raw + `"`}, ok
}

// body takes a string as it was written, up to its closing mark. It allows unescaped marks only in plain pairs,
// as in say("hi"), where none of them could be the string's end.
func (p *parser) body(mark byte) (string, bool) {
	text, inPair := p.rest, false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && inPair: // say("hi\n") may or may not hold a line break
			return "", false
		case text[i] == '\\':
			i++
		case text[i] != mark:
		case couldEnd(text[i+1:]):
			p.rest = text[i+1:]
			return text[:i], !inPair && !quotedInComment(p.rest, mark)
		case !inPair && !opensPair(text, i):
			return "", false
		default:
			inPair, p.mayStop = !inPair, false
			p.notes.add("unescaped quotes")
		}
	}
	return "", false
}

// couldEnd reports whether JSON could go on with after, were a string to end before it.
func couldEnd(after string) bool {
	after = strings.TrimLeft(after, blanks)
	return after == "" || strings.IndexByte(",:]}#", after[0]) >= 0 || strings.HasPrefix(after, "//") || strings.HasPrefix(after, "/*")
}

// quotedInComment spots the likes of "echo "# title"", where the comment is more likely part of the string.
func quotedInComment(after string, mark byte) bool {
	ahead := parser{rest: after}
	ahead.skip()
	return strings.IndexByte(after[:len(after)-len(ahead.rest)], mark) >= 0
}

// opensPair rules out triple quotes, "a" + "b" and a missing comma.
func opensPair(text string, at int) bool {
	return at > 0 && strings.IndexByte(" ([=", text[at-1]) >= 0 && strings.IndexByte(blanks+`"'+;`, text[at+1]) < 0
}

// escape spells a string's body as JSON does, unless its backslashes could be read in two ways.
func (p *parser) escape(body string, mark byte) (string, bool) {
	var out strings.Builder
	var lone, escapedBreak bool
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '"':
			out.WriteString(`\"`)
		case c < ' ':
			fmt.Fprintf(&out, `\u%04x`, c)
			p.notes.add("raw line breaks or tabs")
		case c != '\\':
			out.WriteByte(c)
		case validEscape().MatchString(body[i:min(i+6, len(body))]):
			out.WriteString(body[i : i+2])
			i++
			escapedBreak = escapedBreak || body[i] == 'n'
		case body[i+1] == mark: // the apostrophe is written next
		case body[i+1] == '\'' || mark == '\'' && (body[i+1] == 'x' || body[i+1] == 'U'): // Python's escape, or a backslash?
			return "", false
		default:
			out.WriteString(`\\`)
			p.notes.add("unescaped backslashes")
			lone = true
		}
	}
	doubtful := lone && doubtfulEscape().MatchString(body) || escapedBreak && strings.Contains(body, "\n")
	return out.String(), !doubtful
}
