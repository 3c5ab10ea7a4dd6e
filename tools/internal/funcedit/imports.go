package funcedit

import (
	"path"
	"slices"
	"strings"

	"agent/reins/tools/outline"
)

// addImports adds the code's imports that the file lacks, after the first run of its own.
func (m *merge) addImports() {
	existing := m.file.Select(func(s outline.Statement) bool { return s.Kind == outline.Import })
	var missing []string
	for _, s := range m.code.Select(func(s outline.Statement) bool { return s.Kind == outline.Import }) {
		words := importWords(m.code, s)
		has := slices.ContainsFunc(existing, func(old outline.Statement) bool { return covers(importWords(m.file, old), words) })
		widened := slices.IndexFunc(existing, func(old outline.Statement) bool { return old.Depth == 0 && covers(words, importWords(m.file, old)) })
		switch {
		case m.file.Language == outline.Go:
			missing = append(missing, m.missingPackages(s, existing)...)
		case has:
		case s.Head > m.given.Head && slices.Contains(words, m.given.Name): // an example's import of this very function
			m.Dropped = true
		case widened >= 0: // to import a name twice is an error in some languages
			m.splices = append(m.splices, splice{existing[widened].Head, existing[widened].Last + 1, m.importLines(s)})
			existing, m.SameCode = slices.Delete(existing, widened, widened+1), false
		default:
			missing = append(missing, m.importLines(s)...)
		}
	}
	if len(missing) == 0 {
		return
	}
	last := m.topOfFile()
	switch {
	case last.Kind == outline.Import && m.file.Language == outline.Go && m.file.Lines[last.Last-1] == ")":
		for i, line := range missing {
			missing[i] = "\t" + strings.TrimPrefix(line, "import ")
		}
		last.Last--
	case last.Kind == outline.Preamble:
		missing = slices.Insert(missing, 0, "")
	case last.Kind != outline.Import && m.file.Lines[last.Last] != "":
		missing = append(missing, "")
	}
	m.splices, m.SameCode = append(m.splices, splice{last.Last + 1, last.Last + 1, missing}), false
}

func (m *merge) importLines(s outline.Statement) []string {
	s.Comment = s.First
	return reindent(m.code, s, "", "")
}

// topOfFile returns the statement that new imports follow. With none, its Last is the end of the file's opening comments.
func (m *merge) topOfFile() (last outline.Statement) {
	for i, s := range m.file.Statements {
		isText := s.Kind == outline.Other && strings.HasPrefix(strings.TrimLeft(m.file.Code[s.Head-1], "ru"), `"`) // a docstring, "use strict" or a directive
		switch {
		case s.Kind == outline.Import, s.Kind == outline.Preamble, isText && (i == 0 || i == 1 && m.file.Language == outline.C && last.Kind == outline.Other):
			last = s
		case i == 0:
			return outline.Statement{Last: s.Comment - 1}
		default:
			return last
		}
	}
	return last
}

// missingPackages returns a line for each Go package that is imported anew. One that is not used would not compile.
func (m *merge) missingPackages(s outline.Statement, existing []outline.Statement) (lines []string) {
	for spec := range strings.FieldsFuncSeq(strings.TrimPrefix(essence(m.code, s.Head, s.Last), "import"), func(r rune) bool { return strings.ContainsRune("\n;()", r) }) {
		alias, quoted, found := strings.Cut(strings.TrimSpace(spec), `"`)
		name := path.Base(strings.TrimSuffix(quoted, `"`))
		if alias != "" {
			name = strings.TrimSpace(alias)
		}
		isPlain := !strings.Contains(quoted, ".") && !strings.ContainsAny(name, "_0123456789") // so its name is known
		if found && (!isPlain || strings.Contains(strings.Join(m.code.Code, "\n"), name+".")) &&
			!slices.ContainsFunc(existing, func(old outline.Statement) bool {
				return strings.Contains(essence(m.file, old.Head, old.Last), `"`+quoted)
			}) {
			lines = append(lines, "import "+strings.TrimSpace(spec))
		}
	}
	return lines
}

func importWords(f *outline.File, s outline.Statement) []string {
	return strings.FieldsFunc(essence(f, s.Head, s.Last), func(r rune) bool { return !outline.IsWord(r) && !strings.ContainsRune("./*-@", r) })
}

// covers reports whether one import brings all that another does.
func covers(all, some []string) bool {
	return len(all) > 1 && len(some) > 1 && all[0] == some[0] && slices.Contains(all, "as") == slices.Contains(some, "as") &&
		(all[0] != "from" || all[1] == some[1]) && (all[0] != "use" || len(all) == len(some) || all[len(all)-1] == some[len(some)-1] || len(some) > 3) &&
		!slices.ContainsFunc(some, func(word string) bool { return !slices.Contains(all, word) })
}
