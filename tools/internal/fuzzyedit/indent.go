package fuzzyedit

import (
	"cmp"
	"slices"
	"strings"
)

// maxStep is the widest level of indentation, in spaces, that is assumed without evidence.
const maxStep = 4

// indentPair is one line's indentation as it was given, and as the file has it.
type indentPair struct{ given, actual string }

// indents translates indentation from the edit's way of writing it to the file's.
type indents struct {
	known     []indentPair // without repeats, the shallowest first; empty if the edit gives no evidence
	givenStep int          // the width of one level in the edit
	step      string       // one level in the file
}

func (e edit) learnIndents() indents {
	var known []indentPair
	for i := 2; i < len(e.from)-1; i += 2 {
		if hasNewline(e.from[i]) && hasNewline(e.found[i]) {
			known = append(known, indentPair{indentOf(e.from[i]), indentOf(e.found[i])})
		}
	}
	var wanted []string
	for _, token := range e.to.inner() {
		if hasNewline(token) {
			wanted = append(wanted, indentOf(token))
		}
	}
	if e.startsLine {
		known = withFirst(indentPair{indentOf(e.from[0]), indentOf(e.found[0])}, known, wanted)
		wanted = append(wanted, indentOf(e.to[0]))
	}
	slices.SortFunc(known, func(a, b indentPair) int {
		return cmp.Or(len(a.given)-len(b.given), len(a.actual)-len(b.actual), cmp.Compare(a.given+a.actual, b.given+b.actual))
	})
	in := indents{known: slices.Compact(known), step: e.step}
	for _, indent := range wanted {
		if len(known) > 0 {
			in.givenStep = gcd(in.givenStep, distance(indent, known[0].given))
		}
	}
	return in
}

// withFirst adds the first line's pair to the later ones. A first line with no indentation is ambiguous: it may set the
// edit's margin, or the edit may just start at the first word. If that affects a wanted indent, it returns nil.
func withFirst(first indentPair, later []indentPair, wanted []string) []indentPair {
	some := func(is func(indentPair) bool) bool { return slices.ContainsFunc(later, is) }
	switch {
	case first.given != "" || first.actual == "" || some(func(p indentPair) bool { return p.given == "" }):
	case some(func(p indentPair) bool { return len(p.actual) <= len(first.actual) }):
		return later
	case len(later) == 0:
		if len(wanted) > 0 && !slices.ContainsFunc(wanted, func(indent string) bool { return !strings.HasPrefix(indent, first.actual) }) {
			return nil
		}
	case !some(func(p indentPair) bool { return p.given != p.actual }):
		if slices.Contains(wanted, "") {
			return nil
		}
		return later
	}
	return append(later, first)
}

// conflicts reports whether the edit and the file disagree about which lines are indented more.
func (in indents) conflicts() bool {
	for i := 1; i < len(in.known); i++ {
		if a, b := in.known[i-1], in.known[i]; a.given == b.given || len(a.actual) > len(b.actual) {
			return true
		}
	}
	return false
}

// reindent translates the indentation that ends a gap.
func (in indents) reindent(gap string) (string, bool) {
	given := indentOf(gap)
	actual, ok := in.translate(given)
	return strings.TrimSuffix(gap, given) + actual, ok
}

func (in indents) translate(given string) (string, bool) {
	if len(in.known) == 0 {
		return "", false
	}
	exact, givens, actuals := true, given, in.step
	for _, p := range in.known {
		if p.given == given {
			return p.actual, true
		}
		exact, givens, actuals = exact && p.given == p.actual, givens+p.given, actuals+p.actual
	}
	halfSteps := len(in.known) == 1 && 2*in.givenStep == len(in.step)
	switch {
	case exact && !halfSteps && isUniform(given+actuals):
		return given, true
	case !isUniform(givens) || !isUniform(actuals):
		return "", false
	}
	unit := cmp.Or(actuals, givens)[:1]
	base := in.known[0]
	from, to, ok := in.scale(given, givens[:1], unit)
	offset := func(indent string) int { return (len(indent) - len(base.given)) * to }
	if !ok || offset(given)%from != 0 || slices.ContainsFunc(in.known, func(p indentPair) bool { return offset(p.given) != (len(p.actual)-len(base.actual))*from }) {
		return "", false
	}
	width := len(base.actual) + offset(given)/from
	return strings.Repeat(unit, max(width, 0)), width >= 0
}

// scale returns a ratio: from characters of the edit's indentation equal to characters of the file's.
func (in indents) scale(given, givenUnit, unit string) (from, to int, ok bool) {
	shallow, deep := in.known[0], in.known[len(in.known)-1]
	if len(in.known) > 1 {
		from, to = distance(deep.given, shallow.given), distance(deep.actual, shallow.actual)
		return from, to, from > 0 && to > 0
	}
	from = in.givenStep
	if givenUnit == "\t" {
		from = 1
	}
	to = cmp.Or(len(in.step), from)
	// A wrong guess at the width of a level only makes a deeper line deeper, but moves a shallower one to another block.
	confirmed := givenUnit == "\t" || givenUnit == unit && from == to || len(shallow.given)*to == len(shallow.actual)*from
	return from, to, from > 0 && from <= maxStep && (confirmed || len(given) > len(shallow.given))
}

// commonStep returns the indentation that the lines of text most often add to the line above.
func commonStep(text string) string {
	counts, above, best := map[string]int{}, "", ""
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, blanks)
		if content == "" {
			continue
		}
		indent := line[:len(line)-len(content)]
		if step, deeper := strings.CutPrefix(indent, above); deeper && step != "" && step != " " { // one space aligns a comment
			if step[0] == '\t' {
				step = "\t"
			}
			if counts[step]++; counts[step] > counts[best] || counts[step] == counts[best] && len(step) < len(best) {
				best = step
			}
		}
		above = indent
	}
	return best
}

func isUniform(indent string) bool {
	return !strings.Contains(indent, " ") || !strings.Contains(indent, "\t")
}

func distance(a, b string) int { return max(len(a)-len(b), len(b)-len(a)) }

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
