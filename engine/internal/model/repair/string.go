package repair

import (
	"fmt"
	"strings"
)

var (
	validEscape = lazily(`^\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})`)

	// A writer who left one backslash unescaped may have meant these as a backslash and a letter too.
	// That leaves \n and \t trusted only where they look like the layout of code.
	doubtfulEscape = lazily(`\\[\\/bf]|\\r[^\\]` + // rare as escapes, common in patterns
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
