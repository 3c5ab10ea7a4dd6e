// Package funcedit replaces a function in a source file with code as a small model writes it. Start at [Replace].
//
//	layout.go   fitting a definition to its place: indentation, comments, decorators and the docstring
//	imports.go  adding the imports that are missing
package funcedit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent/reins/tools/outline"
)

const maxNamesShown = 40

// Result is a file after the change.
type Result struct {
	Text     string
	Replaced []outline.Statement // the functions that changed, as they were
	Added    []string            // the names of new definitions
	Dropped  bool                // the code had other statements, which the file neither had nor got
	SameCode bool                // only comments or docstrings changed
}

// splice puts lines in place of the file's, from first up to end. Lines count from 1.
type splice struct {
	first, end int
	lines      []string
}

type merge struct {
	Result
	file, code    *outline.File
	target, given outline.Statement // the named function, in the file and in the code
	splices       []splice
	adds          bool // the code only adds functions, which go below the target
}

// Replace puts code in place of the function of that name. Both texts have LF line ends. Its errors are for the model.
func Replace(path, text, name, code string) (Result, error) {
	m := merge{Result: Result{SameCode: true}}
	var err error
	if m.file, err = outline.Parse(path, text); err != nil {
		return Result{}, fmt.Errorf("Cannot find the functions in %s: %w. Use edit_file.", path, err)
	}
	code = unfenced(code)
	if m.target, m.adds = lastIfAllNew(m.file, path, code); m.adds { // the merge needs a function that both texts have
		code += "\n\n" + strings.Join(m.file.Lines[m.target.First-1:m.target.Last], "\n")
	} else if m.target, err = findTarget(m.file, path, name); err != nil {
		return Result{}, err
	}
	if m.code, err = outline.Parse(path, code); err != nil {
		return Result{}, fmt.Errorf("Nothing was written: code cannot be read, as %w. Send the whole of %s again.", err, m.target.Name)
	}
	if m.given, err = m.findGiven(); err != nil {
		return Result{}, err
	}
	m.addImports()
	m.mergeStatements()
	if m.Text = m.apply(); m.Text == text {
		return Result{}, errors.New("Nothing was written: that is the same code as before. If it is right, answer. If not, send code that works differently.")
	}
	if after, err := outline.Parse(path, m.Text); err != nil || len(after.Find(m.target.FullName())) != 1 {
		return Result{}, fmt.Errorf("Nothing was written: that code does not fit in place of %s. Send only that function, or use edit_file.", m.target.Name)
	}
	return m.Result, nil
}

// lastIfAllNew returns the file's last function, if the code has functions, and the file has none of their names.
// Those of a class are left to edit_file, as their place is not clear.
func lastIfAllNew(file *outline.File, path, code string) (last outline.Statement, allNew bool) {
	given, err := outline.Parse(path, code)
	if err != nil {
		return last, false
	}
	isFunction := func(s outline.Statement) bool { return s.Kind == outline.Function }
	old, functions := file.Select(isFunction), given.Select(isFunction)
	if len(old) == 0 || len(functions) == 0 || slices.ContainsFunc(functions, func(s outline.Statement) bool {
		return !s.Sure || slices.ContainsFunc(old, func(had outline.Statement) bool { return had.Name == s.Name })
	}) || slices.ContainsFunc(old, func(s outline.Statement) bool { return s.Depth > 0 }) {
		return last, false
	}
	return old[len(old)-1], old[len(old)-1].Sure
}

func findTarget(file *outline.File, path, name string) (outline.Statement, error) {
	name, _, _ = strings.Cut(strings.ReplaceAll(name, "::", "."), "(")
	if words := strings.Fields(name); len(words) > 0 { // as in "def total"
		name = words[len(words)-1]
	}
	found, names := file.Find(name), file.Functions()
	switch {
	case len(found) == 1 && found[0].Sure:
		return found[0], nil
	case len(found) == 1:
		return outline.Statement{}, fmt.Errorf("It is not clear where %s ends in %s. Use edit_file.", name, path)
	case len(found) > 1 && found[0].Owner == found[1].Owner:
		return outline.Statement{}, fmt.Errorf("%s defines %s more than once. Use edit_file.", path, name)
	case len(names) == 0:
		return outline.Statement{}, fmt.Errorf("%s has no function that can be replaced. Use edit_file or write_file.", path)
	case len(names) > maxNamesShown:
		names = append(names[:maxNamesShown], "and more")
	}
	return outline.Statement{}, fmt.Errorf("%.80q does not name one function in %s. Its functions are: %s. To add one, use write_file with append set to true.",
		name, path, strings.Join(names, ", "))
}

func unfenced(code string) string {
	if trimmed := strings.TrimSpace(code); strings.HasPrefix(trimmed, "```") {
		_, code, _ = strings.Cut(trimmed, "\n")
		if end := strings.LastIndex(code, "\n```"); end >= 0 {
			code = code[:end]
		}
	}
	return code
}

// findGiven takes the last of several versions, as an interpreter would.
func (m *merge) findGiven() (outline.Statement, error) {
	found := m.code.Find(m.target.FullName())
	if len(found) == 0 {
		found = slices.DeleteFunc(m.code.Find(m.target.Name), func(s outline.Statement) bool { return s.Owner != "" && len(m.file.Find(s.FullName())) > 0 })
	}
	if len(found) == 0 || m.file.Language == outline.Python && !found[len(found)-1].Sure || m.file.Language == outline.Ruby && !m.endsRuby(found[len(found)-1]) {
		return outline.Statement{}, fmt.Errorf("Nothing was written: code has no whole definition of %s. Send all of the function, with its body indented, starting from: %.200s",
			m.target.Name, strings.TrimSpace(m.file.Lines[m.target.Head-1]))
	}
	return found[len(found)-1], nil
}

func (m *merge) endsRuby(s outline.Statement) bool {
	return strings.HasSuffix(strings.TrimSpace(m.code.Code[s.Last-1]), "end")
}

// mergeStatements decides what becomes of each statement in the code.
func (m *merge) mergeStatements() {
	m.replace(m.target, m.given)
	present := map[string]bool{}
	for _, s := range m.file.Statements {
		present[essence(m.file, s.First, s.Last)] = true
	}
	done := 0
	for _, s := range m.code.Statements {
		switch {
		case s.Head <= done, s == m.given, s.Kind == outline.Import, s.Kind == outline.Preamble:
		case s.Kind == outline.Function:
			m.mergeFunction(s)
		case s.Kind == outline.Type:
			if !encloses(s, m.given) && !m.defines(s) {
				m.add(s)
				done = s.Last
			} else if m.file.Language == outline.Go && !present[essence(m.code, s.First, s.Last)] {
				m.Dropped = true
			}
		case present[essence(m.code, s.First, s.Last)]:
		case s.Kind == outline.Variable && !m.defines(s) && m.isNeeded(s):
			m.add(s)
		default:
			m.Dropped = true
		}
	}
}

func encloses(outer, inner outline.Statement) bool {
	return outer.Head <= inner.Head && inner.Last <= outer.Last
}

func (m *merge) defines(given outline.Statement) bool {
	return slices.ContainsFunc(m.file.Statements, func(s outline.Statement) bool { return s.Name == given.Name })
}

// isNeeded tells a constant that the functions use from the data of an example below them.
func (m *merge) isNeeded(variable outline.Statement) bool {
	return (variable.Head < m.given.Head || variable.Name == strings.ToUpper(variable.Name)) && !mentions(m.code, variable, m.given.Name) && m.isUsed(variable.Name)
}

func (m *merge) isUsed(name string) bool {
	return slices.ContainsFunc(m.code.Statements, func(s outline.Statement) bool {
		return s.Kind == outline.Function && s.Name != name && mentions(m.code, s, name)
	})
}

func mentions(f *outline.File, s outline.Statement, name string) bool {
	return slices.ContainsFunc(f.Lines[s.First-1:s.Last], func(line string) bool {
		return strings.Contains(line, name) && slices.ContainsFunc(strings.FieldsFunc(line, func(r rune) bool { return !outline.IsWord(r) }),
			func(word string) bool { return word == name || word == "$"+name })
	})
}

// mergeFunction replaces or adds a function that came beside the named one.
func (m *merge) mergeFunction(s outline.Statement) {
	owner := m.ownerOf(s)
	existing := m.file.Select(func(old outline.Statement) bool {
		return old.Kind == outline.Function && old.Name == s.Name && old.Owner == owner
	})
	switch {
	case slices.ContainsFunc(existing, func(old outline.Statement) bool {
		return essence(m.file, old.Head, old.Last) == essence(m.code, s.Head, s.Last)
	}):
	case len(existing) == 1 && (existing[0] == m.target || isStub(m.code, s)):
	case len(existing) == 1 && existing[0].Sure && s.Sure && !slices.Contains(m.Replaced, existing[0]):
		m.replace(existing[0], s)
	case len(existing) > 0, !s.Sure, slices.Contains(m.Added, s.Name), s.Head > m.given.Head && mentions(m.code, s, m.given.Name) && isDriver(s) && !m.isUsed(s.Name):
		m.Dropped = true
	default:
		m.add(s)
	}
}

// isDriver reports whether a function has the name of one that only tries the others out.
func isDriver(s outline.Statement) bool { return strings.EqualFold(s.Name, "main") }

// ownerOf says which of the file's types a statement of the code belongs in. A method often comes without its class.
func (m *merge) ownerOf(s outline.Statement) string {
	switch {
	case s.Owner != m.given.Owner, m.file.Language == outline.Go:
		return s.Owner
	case s.Owner != "", m.target.Depth == 0, m.file.Language == outline.Java, m.file.Language == outline.CSharp:
		return m.target.Owner
	case s.Kind != outline.Function:
		return ""
	}
	if found := m.file.Find(m.target.Owner + "." + s.Name); len(found) > 0 {
		return m.target.Owner
	}
	text := strings.Join(m.code.Code, "\n")
	if m.file.Language == outline.Ruby || mentions(m.code, outline.Statement{First: s.Head, Last: s.Head}, "self") ||
		slices.ContainsFunc([]string{".", "::", "->"}, func(mark string) bool { return strings.Contains(text, mark+s.Name+"(") }) {
		return m.target.Owner
	}
	return ""
}

func (m *merge) replace(old, given outline.Statement) {
	lines := fit(m.file, old, m.code, given)
	if lines == nil {
		return
	}
	m.SameCode = m.SameCode && behaviour(m.file, old) == behaviour(m.code, given) &&
		(given.First == given.Head || essence(m.file, old.First, old.Head-1) == essence(m.code, given.First, given.Head-1))
	m.splices = append(m.splices, splice{old.Comment, old.Last + 1, lines})
	m.Replaced = append(m.Replaced, old)
}

// add puts a new definition above what will use it: the named function, or its class, or else the first of its own class's methods.
func (m *merge) add(s outline.Statement) {
	owner := m.ownerOf(s)
	places := m.file.Select(func(old outline.Statement) bool {
		return encloses(old, m.target) && (old.Owner == owner || owner == "" && old.Depth == 0 || m.file.Language == outline.Go)
	})
	places = append(places, m.file.Select(func(old outline.Statement) bool { return old.Kind == outline.Function && old.Owner == owner })...)
	if len(places) == 0 {
		m.Dropped = true
		return
	}
	indent := outline.Indent(m.file.Lines[places[0].Head-1])
	lines, gap := reindent(m.code, s, indent, unitOf(m.file, m.target)), []string{""}
	if m.file.Language == outline.Python && indent == "" {
		gap = append(gap, "")
	}
	if below := m.target.Last + 1; m.adds && s.Kind == outline.Function {
		m.splices = append(m.splices, splice{below, below, slices.Concat(gap, lines)})
	} else {
		m.splices = append(m.splices, splice{places[0].Comment, places[0].Comment, slices.Concat(lines, gap)})
	}
	m.Added, m.SameCode = append(m.Added, s.Name), false
}

func (m *merge) apply() string {
	slices.SortStableFunc(m.splices, func(a, b splice) int { return cmp.Or(a.first-b.first, a.end-b.end) })
	var lines []string
	next := 1
	for _, s := range m.splices {
		lines = append(append(lines, m.file.Lines[next-1:max(s.first, next)-1]...), s.lines...)
		next = max(next, s.end)
	}
	return strings.Join(append(lines, m.file.Lines[next-1:]...), "\n")
}
