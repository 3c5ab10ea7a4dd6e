package outline

import "strings"

// line is a line of code, joined with those that its strings and backslashes run on to.
type line struct {
	first, last int // as in Statement
	start, end  int // in the masked text, without the white space around it
	indent      int
	open        int // how many brackets are open at its start
}

type reader struct {
	*File
	code string
}

func (f *File) readCode(text string) bool {
	code, ok := mask(f.Language, text)
	if !ok {
		return false
	}
	f.setLines(text, code)
	r := reader{f, code}
	lines, ok := r.lines()
	if ok {
		r.readBlock(lines, "", 0)
	}
	return ok
}

// lines returns the lines that hold code, if their brackets pair up.
func (r reader) lines() (lines []line, ok bool) {
	var closers []byte
	lines = make([]line, 0, len(r.Code))
	next := 0
	for i, code := range r.Code {
		at, trimmed := next, strings.TrimSpace(code)
		next += len(code) + 1
		end := at + len(strings.TrimRight(code, " \t\r"))
		switch n := len(lines); {
		case n > 0 && (r.InString[i] || lines[n-1].last == i && r.code[lines[n-1].end-1] == '\\'):
			lines[n-1].last, lines[n-1].end = i+1, end
		case trimmed != "":
			indent := Indent(code)
			lines = append(lines, line{i + 1, i + 1, at + len(indent), end, len(indent) + 7*strings.Count(indent, "\t"), len(closers)})
		}
		for j := range len(trimmed) {
			switch c := trimmed[j]; c {
			case '(':
				closers = append(closers, ')')
			case '[', '{':
				closers = append(closers, c+2)
			case ')', ']', '}':
				if len(closers) == 0 || closers[len(closers)-1] != c {
					return nil, false
				}
				closers = closers[:len(closers)-1]
			}
		}
	}
	return lines, len(closers) == 0
}

func (r reader) text(lines ...line) string { return r.code[lines[0].start:lines[len(lines)-1].end] }

// readBlock records the statements in lines, and those in any type among them.
func (r reader) readBlock(lines []line, owner string, depth int) {
	decorated := 0
	for len(lines) > 0 {
		n := 1
		for n < len(lines) && (lines[n].open > lines[0].open || r.continues(lines[0], lines[n-1], lines[n])) {
			n++
		}
		own := lines[:n]
		lines = lines[n:]
		s := Statement{Owner: owner, Depth: depth, First: own[0].first, Head: own[0].first, Last: own[n-1].last}
		if decorated > 0 {
			s.First = decorated
		}
		if decorated = 0; r.undecorated(r.text(own...)) == "" {
			decorated = s.First
			continue
		}
		members := r.classify(&s, own)
		r.add(s)
		if s.Kind == Type && depth < maxNesting {
			r.readBlock(members, s.Name, depth+1)
		}
	}
}

// add records a statement with the comment above it. It is not Sure if it shares a line with a comment that runs beyond it.
func (f *File) add(s Statement) {
	s.Comment = s.First
	for i := s.First - 2; i >= 0 && f.isComment(i); i-- {
		s.Comment = i + 1
	}
	if s.Comment < s.First && !f.opensComment(s.Comment-1) { // it is the end of a longer one
		s.Comment = s.First
	}
	if s.Sure && f.Language != Python && f.Language != Ruby && f.Language != Shell {
		tail := f.Lines[s.Last-1][len(strings.TrimRight(f.Code[s.Last-1], " \t")):]
		s.Sure = Indent(f.Lines[s.First-1]) == Indent(f.Code[s.First-1]) && strings.Count(tail, "/*") == strings.Count(tail, "*/")
	}
	f.Statements = append(f.Statements, s)
}

func (f *File) isComment(i int) bool {
	text := strings.TrimSpace(f.Lines[i])
	return text != "" && strings.TrimSpace(f.Code[i]) == "" && !strings.HasPrefix(text, "#!")
}

func (f *File) opensComment(i int) bool {
	text := strings.TrimSpace(f.Lines[i])
	return text[0] == '#' || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*")
}

// continues reports whether next belongs to the statement that runs from head to last, though no bracket is open.
func (r reader) continues(head, last, next line) bool {
	ended, starts := r.text(last), r.text(next)
	if ended == "" || starts == "" {
		return false
	}
	word, final := firstWord(starts), ended[len(ended)-1]
	switch {
	case r.Language == Python:
		return next.indent > head.indent && r.code[head.start] != '@' || among(" else elif except finally ", word)
	case r.Language == Ruby:
		return next.indent > head.indent || next.indent == head.indent && among(" end rescue ensure else elsif when ", word)
	case final == ';', r.isDirective(last), r.isDirective(next), r.isPreamble(ended), r.Language == C && final == ':' && last == head && !strings.Contains(ended, "("):
		return false
	case strings.IndexByte("{.?:,=|&", starts[0]) >= 0, among(" else catch finally where throws extends implements ", word):
		return true
	case final == '}', r.undecorated(r.text(head, last)) == "":
		return false
	case next.indent > head.indent, strings.IndexByte(",=|&.?", final) >= 0:
		return true
	}
	// A return type or a template may have a line of its own.
	return r.Language != Go && r.Language != JavaScript && final != ')' && next.first == last.last+1
}

func (r reader) isDirective(l line) bool {
	return (r.Language == C || r.Language == CSharp) && strings.HasPrefix(strings.TrimSpace(r.Lines[l.first-1]), "#")
}

func (r reader) isPreamble(code string) bool {
	return r.Language == PHP && (strings.HasPrefix(code, "<?") || firstWord(code) == "declare") ||
		(r.Language == Go || r.Language == Java) && firstWord(code) == "package" ||
		r.Language == PHP && firstWord(code) == "namespace" && strings.HasSuffix(code, ";") || strings.HasPrefix(code, "#![")
}

// undecorated removes the decorators, annotations and attributes at the start of code.
func (r reader) undecorated(code string) string {
	for {
		switch {
		case r.Language == Python && strings.HasPrefix(code, "@"):
			return ""
		case (r.Language == Java || r.Language == JavaScript) && strings.HasPrefix(code, "@") && !strings.HasPrefix(code, "@interface"):
			if code = strings.TrimLeftFunc(code[1:], func(c rune) bool { return IsWord(c) || c == '.' }); strings.HasPrefix(code, "(") {
				code = code[groupEnd(code, 0):]
			}
		case strings.HasPrefix(code, "#["), r.Language == CSharp && strings.HasPrefix(code, "["):
			code = code[groupEnd(code, strings.IndexByte(code, '[')):]
		default:
			return code
		}
		code = strings.TrimSpace(code)
	}
}

// groupEnd returns the position after the bracket that closes the one at i.
func groupEnd(code string, i int) int {
	for depth := 0; i < len(code); i++ {
		switch code[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(code)
}

// flatten empties the brackets in code, so that "f(a) { b }" is "f() {}".
func flatten(code string) string {
	var flat strings.Builder
	for i := 0; i < len(code); i++ {
		flat.WriteByte(code[i])
		if c := code[i]; c == '(' || c == '[' || c == '{' {
			i = groupEnd(code, i) - 1
			flat.WriteByte(code[i])
		}
	}
	return flat.String()
}
