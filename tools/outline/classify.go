package outline

import (
	"slices"
	"strings"
)

const (
	typeWords    = " class struct interface enum trait impl mod namespace module record union "
	controlWords = " if else for foreach while do switch try catch with using lock return new await throw match loop function synchronized "
)

// classify fills in what a statement is, and returns the lines of its members.
func (r reader) classify(s *Statement, own []line) (members []line) {
	code := r.undecorated(r.text(own...))
	flat := flatten(code)
	switch {
	case r.isPreamble(code):
		s.Kind = Preamble
	case r.isImport(s, flat):
		s.Kind = Import
	case r.Language == Python:
		members = r.classifyPython(s, own, flat)
	case r.Language == Ruby:
		members = r.classifyRuby(s, own, flat)
	default:
		members = r.classifyBraced(s, own, code, flat)
	}
	if left, _, assigns := strings.Cut(flat, "="); s.Kind == Other && assigns && !strings.ContainsAny(left, "(.{\n") && !among(controlWords+"assert ", firstWord(left)) {
		left, _, _ = strings.Cut(left, ":")
		if s.Name = lastWord(strings.TrimRight(left, " []")); s.Name != "" {
			s.Kind = Variable
		}
	}
	return members
}

func (r reader) isImport(s *Statement, flat string) bool {
	word := firstWord(flat)
	switch r.Language {
	case Python:
		return word == "import" || word == "from"
	case C:
		return strings.HasPrefix(strings.TrimSpace(r.Lines[s.Head-1]), "#include") || word == "using"
	case CSharp:
		return word == "using" && !strings.Contains(flat, "(")
	case Ruby, PHP, Rust:
		return s.Depth == 0 && among(" use require require_once require_relative ", word)
	}
	return word == "import" || r.Language == JavaScript && strings.Contains(flat, "= require()")
}

func (r reader) classifyPython(s *Statement, own []line, flat string) (members []line) {
	flat = strings.TrimPrefix(flat, "async ")
	word := firstWord(flat)
	if word != "def" && word != "class" {
		return nil
	}
	s.Name = firstWord(strings.TrimSpace(flat[len(word):]))
	if body := slices.IndexFunc(own[1:], func(l line) bool { return l.open == own[0].open }); body >= 0 {
		members = own[1+body:]
		s.Body = members[0].first
	}
	if word == "class" {
		s.Kind = Type
		return members
	}
	// A body that has lost its indentation, or has too little, cannot be told from what follows it.
	s.Kind, s.Sure = Function, s.Name != "" && !strings.HasSuffix(flat, ":") &&
		!slices.ContainsFunc(members, func(l line) bool { return l.open == own[0].open && l.indent < members[0].indent })
	for i := s.Last; i < len(r.Lines) && r.isComment(i) && len(Indent(r.Lines[i])) > len(Indent(r.Lines[s.Head-1])); i++ {
		s.Last = i + 1
	}
	return nil
}

func (r reader) classifyRuby(s *Statement, own []line, flat string) (members []line) {
	for _, modifier := range []string{"private ", "protected ", "public "} {
		flat = strings.TrimPrefix(flat, modifier)
	}
	word, last := firstWord(flat), own[len(own)-1]
	rest, closed := strings.TrimSpace(flat[len(word):]), len(own) > 1 && r.text(last) == "end" && last.indent == own[0].indent
	switch {
	case word == "def":
		rest = strings.TrimPrefix(rest, "self.")
		s.Kind, s.Name = Function, rest[:strings.IndexAny(rest+" ", " (;\n")]
		oneLine := len(own) == 1 && strings.HasSuffix(flat, " end") && strings.Count(flat, "def ") == 1
		s.Sure = s.Name != "" && (oneLine || closed && !slices.ContainsFunc(own[1:len(own)-1], func(l line) bool {
			return firstWord(r.text(l)) == "def" || r.text(l) == "end" && l.indent == last.indent
		}))
	case (word == "class" || word == "module") && closed:
		s.Kind, s.Name = Type, lastWord(rest[:strings.IndexAny(rest+" ", " ;\n")])
		if s.Name == "" { // class << self
			s.Name = s.Owner
		}
		return own[1 : len(own)-1]
	}
	return nil
}

func (r reader) classifyBraced(s *Statement, own []line, code, flat string) (members []line) {
	header, hasBody := strings.CutSuffix(strings.TrimRight(flat, "; "), "{}")
	last := own[len(own)-1]
	if strings.Contains(header, ";") {
		return nil
	}
	if name := r.typeName(header, hasBody); name != "" {
		s.Kind, s.Name = Type, name
		if body := slices.IndexFunc(own, func(l line) bool { return l.open > own[0].open }); body > 0 && r.Language != Go &&
			strings.HasSuffix(r.text(own[body-1]), "{") && own[body].open == own[0].open+1 && strings.HasPrefix(r.text(last), "}") {
			return own[body : len(own)-1]
		}
		return nil
	}
	arrow := strings.Contains(header, "=>") && (r.Language == JavaScript || r.Language == CSharp)
	if !hasBody && !arrow {
		return nil
	}
	if s.Name = r.functionName(s, code, header); s.Name == "" {
		return nil
	}
	// The indentation must agree with the braces, in case a string was misread. A second body is a second function.
	aligned := len(own) == 1 || last.indent == own[0].indent || !hasBody && strings.HasSuffix(flat, ";")
	s.Kind, s.Sure = Function, aligned && !strings.Contains(strings.Join(strings.Fields(header), ""), "(){}")
	return nil
}

func (r reader) typeName(header string, hasBody bool) string {
	if r.Language == Go {
		if rest, isType := strings.CutPrefix(header, "type "); isType {
			return firstWord(rest)
		}
		return ""
	}
	header, _, _ = strings.Cut(withoutGenerics(header), "where")
	words := strings.FieldsFunc(header, func(c rune) bool { return !IsWord(c) })
	i := slices.IndexFunc(words, func(word string) bool { return among(typeWords, word) })
	switch {
	case !hasBody || i < 0 || i == len(words)-1 || strings.Contains(header, "="):
		return ""
	case r.Language == Rust && words[i] == "impl" && !slices.Contains(words, "fn"):
		return words[len(words)-1]
	case strings.Contains(strings.TrimPrefix(header, "pub()"), "(") && (r.Language == C || slices.Contains(words, "fn") || strings.Contains(header, words[i]+"(") || i > 3):
		return "" // a function that returns a struct, or has such a name
	}
	return words[i+1]
}

// functionName reads the flattened header of something that has a body. It sets the owner, if the header names one.
func (r reader) functionName(s *Statement, code, header string) string {
	switch r.Language {
	case Go:
		rest, isFunction := strings.CutPrefix(code, "func ")
		if !isFunction {
			return ""
		}
		if strings.HasPrefix(rest, "(") {
			end := groupEnd(rest, 0)
			receiver, _, _ := strings.Cut(rest[:end-1], "[")
			s.Owner, rest = lastWord(strings.TrimSpace(receiver)), rest[end:]
		}
		return firstWord(strings.TrimSpace(rest))
	case Rust:
		_, rest, _ := strings.Cut(" "+header, " fn ")
		return firstWord(rest)
	}
	before, _, hasParameters := strings.Cut(withoutGenerics(header), "(")
	if left, right, assigns := strings.Cut(header, "="); r.Language == JavaScript && assigns && !strings.Contains(left, "(") {
		value := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(withoutGenerics(right)), "async"))
		isArrow := strings.HasPrefix(strings.TrimSpace(value[len(firstWord(value)):]), "=>") || strings.HasPrefix(value, "()") && strings.Contains(value, "=>")
		if left, _, _ = strings.Cut(left, ":"); (isArrow || firstWord(value) == "function") && !slices.Contains(strings.Fields(left), "type") {
			return lastWord(strings.TrimSpace(left))
		}
		return ""
	}
	before = strings.TrimSpace(before)
	name := lastWord(before)
	if !hasParameters || strings.Contains(before, "=") || among(controlWords, name) || among(" else return new ", firstWord(before)) || strings.HasSuffix(before, "."+name) {
		return ""
	}
	if before = strings.TrimSuffix(before, name); strings.HasSuffix(before, "~") {
		before, name = before[:len(before)-1], "~"+name
	}
	if owner, qualified := strings.CutSuffix(before, "::"); qualified {
		s.Owner = lastWord(owner)
	}
	return name
}

// withoutGenerics removes what stands between angle brackets.
func withoutGenerics(header string) string {
	var kept strings.Builder
	depth := 0
	for i := range len(header) {
		switch c := header[i]; {
		case c == '<':
			depth++
		case c == '>' && depth > 0 && header[i-1] != '-' && header[i-1] != '=':
			depth--
		case depth == 0:
			kept.WriteByte(c)
		}
	}
	return kept.String()
}
