package funcedit

import (
	"slices"
	"strings"

	"agent/reins/tools/outline"
)

// fit returns the lines that take the place of old, from its comment on. It keeps the comment, the decorators and the
// docstring that the new version leaves out. It returns nil if that version brings nothing new.
func fit(file *outline.File, old outline.Statement, code *outline.File, given outline.Statement) []string {
	fitted := reindent(code, given, outline.Indent(file.Lines[old.Head-1]), unitOf(file, old))
	first, head := given.First-given.Comment, given.Head-given.Comment
	comment, decorators, function := fitted[:first], fitted[first:head], fitted[head:]
	if first == 0 {
		comment = file.Lines[old.Comment-1 : old.First-1]
	}
	if head == first {
		decorators = file.Lines[old.First-1 : old.Head-1]
	}
	if last := file.DocstringEnd(old); last > 0 && given.Body > 0 && code.DocstringEnd(given) == 0 {
		at := given.Body - given.Head
		kept := slices.Clone(file.Lines[old.Body-1 : last])
		kept[0] = outline.Indent(function[at]) + strings.TrimLeft(kept[0], " \t")
		for strings.TrimSpace(code.Code[given.Head+at-2]) == "" { // it goes above the body's first comments
			at--
		}
		function = slices.Concat(function[:at], kept, function[at:])
	}
	lines := slices.Concat(comment, decorators, function)
	if slices.Equal(filled(lines), filled(file.Lines[old.Comment-1:old.Last])) && strings.Count(behaviour(file, old), "\n") == strings.Count(behaviour(code, given), "\n") {
		return nil
	}
	return lines
}

// filled returns the lines that are not blank, without white space at their ends.
func filled(lines []string) (kept []string) {
	for _, line := range lines {
		if line = strings.TrimRight(line, " \t"); line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}

// essence returns some lines without comments, blank lines or indentation.
func essence(f *outline.File, first, last int) string {
	var text strings.Builder
	for i := first - 1; i < last; i++ {
		line := f.Lines[i][:len(strings.TrimRight(f.Code[i], " \t"))]
		if line = strings.TrimSpace(line); line != "" || f.InString[i] {
			text.WriteString(line + "\n")
		}
	}
	if f.Language == outline.Python { // where indentation is code
		for i := first; i < last; i++ {
			if strings.TrimSpace(f.Code[i]) != "" && !f.InString[i] {
				text.WriteString(strings.TrimPrefix(outline.Indent(f.Lines[i]), outline.Indent(f.Lines[first-1])) + ";")
			}
		}
	}
	return text.String()
}

// behaviour is the essence of a function, without its docstring.
func behaviour(f *outline.File, s outline.Statement) string {
	if s.Body == 0 {
		return essence(f, s.Head, s.Last)
	}
	body := max(s.Body, f.DocstringEnd(s)+1)
	for body <= s.Last && strings.TrimSpace(f.Code[body-1]) == "" {
		body++
	}
	return essence(f, s.Head, s.Body-1) + essence(f, body, s.Last)
}

// isStub reports whether a function is only named, with nothing for a body.
func isStub(f *outline.File, s outline.Statement) bool {
	text := strings.Join(strings.Fields(strings.Join(f.Code[s.Head-1:s.Last], " ")), "")
	text = strings.ReplaceAll(text, `"`, "")
	return slices.ContainsFunc([]string{":", ":pass", ":...", "{}", "{...}"}, func(end string) bool { return strings.HasSuffix(text, end) }) &&
		!strings.Contains(text, "return") && strings.Count(text, "(") == 1
}

// unitOf returns one step of indentation as a definition has it, or "" if it has none.
func unitOf(f *outline.File, s outline.Statement) string {
	base, unit := outline.Indent(f.Lines[s.Head-1]), ""
	for i := max(s.Head, s.Body-1); i < s.Last; i++ {
		step, deeper := strings.CutPrefix(outline.Indent(f.Lines[i]), base)
		if deeper && step != "" && (unit == "" || len(step) < len(unit)) && !f.InString[i] && strings.TrimSpace(f.Code[i]) != "" {
			if unit = step; s.Body > 0 {
				break
			}
		}
	}
	return unit
}

// reindent returns a definition's lines, from its comment on, moved to indent and with unit for each step.
func reindent(f *outline.File, s outline.Statement, indent, unit string) []string {
	lines := slices.Clone(f.Lines[s.Comment-1 : s.Last])
	base, own := outline.Indent(f.Lines[s.Head-1]), unitOf(f, s)
	if base == "" && indent != "" && (s.Body > 0 && own == indent+unit || isCloser(f, s, indent)) {
		base, own = indent, unit // only its first line has lost its indentation
	}
	if unit == "" || own == "" || !hasWholeSteps(f, s, base, own) {
		own, unit = "", ""
	}
	for i, line := range lines {
		number := s.Comment + i
		switch steps, deeper := strings.CutPrefix(outline.Indent(line), base); {
		case f.InString[number-1] && (number > f.DocstringEnd(s) || !deeper), base == indent && own == unit && deeper:
		case strings.TrimSpace(line) == "":
			lines[i] = ""
		case !deeper && number > s.Head: // a label, or a directive
		case !deeper:
			lines[i] = indent + strings.TrimLeft(line, " \t")
		default:
			lines[i] = indent + strings.ReplaceAll(steps, own, unit) + strings.TrimLeft(line, " \t")
		}
	}
	return lines
}

func isCloser(f *outline.File, s outline.Statement, indent string) bool {
	return f.Language != outline.Python && outline.Indent(f.Lines[s.Last-1]) == indent
}

// hasWholeSteps reports whether a change of unit would keep the order of the lines' depths.
func hasWholeSteps(f *outline.File, s outline.Statement, base, unit string) bool {
	for i := s.Head; i < s.Last; i++ {
		if steps := strings.TrimPrefix(outline.Indent(f.Lines[i]), base); !f.InString[i] && strings.TrimSpace(f.Code[i]) != "" && strings.ReplaceAll(steps, unit, "") != "" {
			return false
		}
	}
	return true
}
