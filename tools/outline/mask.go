package outline

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// maxNesting bounds the recursion on strings within strings, and on types within types.
const maxNesting = 20

// unclosed is the end of a string or comment that has none.
const unclosed = -1

type masker struct {
	language Language
	text     string
	code     []byte
	heredocs []string // the closing words of those that start on the next line
	nesting  int
}

// mask returns text with spaces for its comments and quotes for its strings. A line end inside a string is a quote too.
func mask(language Language, text string) (code string, ok bool) {
	m := masker{language: language, text: text, code: []byte(text)}
	if m.scan(0, false) == unclosed {
		return "", false
	}
	return string(m.code), true
}

// scan masks from i to the end of the text or, in an interpolation, to its closing brace.
func (m *masker) scan(i int, interpolated bool) int {
	for depth := 0; i < len(m.text); {
		end := i
		switch m.text[i] {
		case '{':
			depth++
		case '}':
			if depth--; interpolated && depth < 0 {
				return i + 1
			}
		case '/', '#', '=', '"', '\'', '`', '<', '%', '?', '\n':
			filler := byte(' ')
			if end = m.commentEnd(i); end == i {
				filler, end = '"', m.stringEnd(i)
			}
			if end == unclosed {
				return unclosed
			}
			for j := i; j < end; j++ {
				if filler == '"' || m.text[j] != '\n' {
					m.code[j] = filler
				}
			}
		}
		i = max(end, i+1)
	}
	if interpolated {
		return unclosed
	}
	return i
}

func (m *masker) after(i int, closer string) int {
	if gap := strings.Index(m.text[i:], closer); gap >= 0 {
		return i + gap + len(closer)
	}
	return unclosed
}

func (m *masker) lineEnd(i int) int {
	if end := m.after(i, "\n"); end != unclosed {
		return end - 1
	}
	return len(m.text)
}

// commentEnd returns i if no comment starts there.
func (m *masker) commentEnd(i int) int {
	rest, hashes := m.text[i:], m.language == Python || m.language == Ruby
	switch {
	case rest[0] == '#' && (hashes || m.language == PHP && !strings.HasPrefix(rest, "#[")), !hashes && strings.HasPrefix(rest, "//"):
		return m.lineEnd(i)
	case m.language == Ruby && strings.HasPrefix(rest, "=begin") && (i == 0 || m.text[i-1] == '\n'):
		return m.after(i, "\n=end")
	case hashes || !strings.HasPrefix(rest, "/*"):
		return i
	case m.language == Rust:
		return m.paired(i+2, "/*", "*/")
	}
	return m.after(i+2, "*/")
}

// paired finds the closer of something that nests, and is open at i.
func (m *masker) paired(i int, opener, closer string) int {
	for depth := 1; i < len(m.text); i++ {
		switch {
		case m.text[i] == '\\' && m.language == Ruby:
			i++
		case strings.HasPrefix(m.text[i:], closer):
			i += len(closer) - 1
			if depth--; depth == 0 {
				return i + 1
			}
		case strings.HasPrefix(m.text[i:], opener):
			i += len(opener) - 1
			depth++
		}
	}
	return unclosed
}

// stringEnd returns i if no string starts there. A regular expression and a preprocessor's line count as strings.
func (m *masker) stringEnd(i int) int {
	rest := m.text[i:]
	switch c := rest[0]; {
	case m.language == Ruby && i > 0 && m.text[i-1] == '$' && c != '\n': // a variable such as $'
		return i + 1
	case c == '"', c == '\'', c == '`':
		return m.quoteEnd(i)
	case c == '\n':
		return m.heredocsEnd(i)
	case c == '#' && (m.language == C || m.language == CSharp):
		return m.directiveEnd(i)
	case c == '/' && (m.language == JavaScript || m.language == Ruby) && m.expectsValue(i):
		return m.regexpEnd(i)
	case c == '%' && m.language == Ruby:
		return m.percentEnd(i)
	case m.language == Ruby && strings.HasPrefix(rest, "<<"), m.language == PHP && strings.HasPrefix(rest, "<<<"):
		label := strings.TrimLeft(rest[2:min(len(rest), 80)], `<~-'"`)
		if word := firstWord(label); word != "" && (m.language == PHP || rest[2] == '~' || rest[2] == '-' || word[0] >= 'A' && word[0] <= 'Z') {
			m.heredocs = append(m.heredocs, word)
		}
	case m.language == PHP && strings.HasPrefix(rest, "?>"):
		if end := m.after(i, "<?"); end != unclosed {
			return end
		}
		return len(m.text)
	}
	return i
}

func (m *masker) quoteEnd(i int) int {
	rest, before, quote := m.text[i:], m.text[max(0, i-16):i], m.text[i:i+1]
	switch triple := rest[:min(3, len(rest))]; {
	case triple == `"""` && m.language == CSharp && !strings.HasSuffix(before, "@"):
		return m.after(i+3, triple)
	case (triple == `"""` || triple == "'''") && (m.language == Python || m.language == Java):
		return m.escapedEnd(i+3, triple, true)
	case quote == "`" && m.language == Go:
		return m.after(i+1, quote)
	case quote == `"` && m.language == CSharp && strings.HasSuffix(strings.TrimSuffix(before, "$"), "@"):
		end := m.after(i+1, quote)
		for end != unclosed && strings.HasPrefix(m.text[end:], quote) {
			end = m.after(end+1, quote)
		}
		return end
	case quote == `"` && m.language == Rust && among(" r br cr ", lastWord(strings.TrimRight(before, "#"))):
		return m.after(i+1, quote+before[len(strings.TrimRight(before, "#")):])
	case quote == `"` && m.language == C && among(" R LR uR UR u8R ", lastWord(before)):
		return m.after(i+1, ")"+firstWord(rest[1:])+quote)
	case quote == "'" && m.language == Rust && !strings.HasPrefix(rest, `'\`):
		if _, size := utf8.DecodeRuneInString(rest[1:]); !strings.HasPrefix(rest[1+size:], quote) {
			return i // a lifetime
		}
	case quote == "'" && m.language == C && lastWord(before) != "" && !among(" L u U u8 case return ", lastWord(before)):
		return i // as in 1'000
	}
	end := m.escapedEnd(i+1, quote, quote == "`" || m.language == Rust || m.language == Ruby || m.language == PHP)
	if end == unclosed && m.language == JavaScript && quote != "`" {
		return i // an apostrophe in JSX
	}
	return end
}

func (m *masker) escapedEnd(i int, closer string, spansLines bool) int {
	interpolation := ""
	if m.language == JavaScript && closer == "`" {
		interpolation = "${"
	} else if m.language == Ruby && closer != "'" {
		interpolation = "#{"
	}
	for i != unclosed && i < len(m.text) {
		switch c := m.text[i]; {
		case c == '\\':
			i += 2
		case c == closer[0] && strings.HasPrefix(m.text[i:], closer):
			return i + len(closer)
		case c == '\n' && !spansLines, m.nesting > maxNesting:
			return unclosed
		case interpolation != "" && strings.HasPrefix(m.text[i:], interpolation):
			m.nesting++
			i = m.scan(i+2, true)
			m.nesting--
		default:
			i++
		}
	}
	return unclosed
}

// expectsValue tells the start of a literal from an operator, by the code before it.
func (m *masker) expectsValue(i int) bool {
	before := bytes.TrimRight(m.code[max(0, i-200):i], " \t\n")
	return len(before) == 0 || strings.IndexByte("(,=:[!&|?{;~", before[len(before)-1]) >= 0 || bytes.HasSuffix(before, []byte("=>")) ||
		among(" return case when if unless and or ", lastWord(string(before[max(0, len(before)-8):])))
}

func (m *masker) regexpEnd(start int) int {
	inClass := false
	for i := start + 1; i < min(len(m.text), start+2000) && m.text[i] != '\n'; i++ {
		switch c := m.text[i]; {
		case c == '\\':
			i++
		case c == '[', c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return i + 1
		}
	}
	return start
}

// percentEnd reads one of Ruby's literals such as %w(a b).
func (m *masker) percentEnd(start int) int {
	i := start + 1
	if i < len(m.text) && strings.IndexByte("wWiIqQrx", m.text[i]) >= 0 {
		i++
	} else if !m.expectsValue(start) {
		return start
	}
	if i < len(m.text) {
		if kind := strings.IndexByte("([{<|!/", m.text[i]); kind >= 0 {
			return m.paired(i+1, m.text[i:i+1], ")]}>|!/"[kind:kind+1])
		}
	}
	return start
}

func (m *masker) directiveEnd(i int) int {
	end := m.lineEnd(i)
	for end < len(m.text) && m.text[end-1] == '\\' {
		end = m.lineEnd(end + 1)
	}
	if open := strings.LastIndex(m.text[i:end], "/*"); open >= 0 && !strings.Contains(m.text[i+open:end], "*/") {
		return i + open
	}
	return end
}

func (m *masker) heredocsEnd(i int) int {
	for len(m.heredocs) > 0 {
		if i = m.after(i, "\n"); i == unclosed {
			return unclosed
		}
		line, word := m.text[i:m.lineEnd(i)], m.heredocs[0]
		if trimmed := strings.TrimSpace(line); trimmed == word || m.language == PHP && firstWord(trimmed) == word {
			i += len(Indent(line)) + len(word)
			m.heredocs = m.heredocs[1:]
		}
	}
	return i
}
