package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxCarried  = 12     // how deep commands may lie in wrappers and in each other's arguments
	maxBrackets = 10_000 // the parser is slow with a great many inside each other
)

// Line is every command that a command line could run, wherever it stands and whatever is put in front of it.
// What a script file or a program goes on to run is not in it.
type Line struct {
	parts    [][]word // each is a program and its arguments
	files    [][]word // the same, for script files given to a shell
	unknown  bool     // it also runs something whose name cannot be known
	scripted bool     // some argument is itself a command line

	quotesCode, rereads bool // a shell runs even a quoted $(…) where it reads a text twice, as in a sum
}

// ReadLine takes any text. What it cannot read counts as a command of unknown name.
func ReadLine(text string) *Line {
	l := &Line{}
	l.addText(text, 0)
	l.unknown = l.unknown || l.quotesCode && l.rereads
	return l
}

func (l *Line) addText(text string, depth int) {
	if strings.Count(text, "(") > maxBrackets {
		l.unknown = true
		return
	}
	l.unknown = l.unknown || strings.ContainsFunc(text, isOddControl)
	// A shell runs the lines that come before one that it cannot parse. A here-document is filled in after its statement.
	var statements []*syntax.Stmt
	for statement, err := range newParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			l.unknown = true
		} else {
			statements = append(statements, statement)
		}
	}
	for _, statement := range statements {
		for node := range syntax.Preorder(statement) {
			l.addNode(node, text, depth)
		}
	}
	for line := range strings.Lines(text) { // the parser joins the next line to such a comment, and a shell does not
		l.unknown = l.unknown || strings.Contains(line, "#") && strings.HasSuffix(line, "\\\n")
	}
}

func (l *Line) addNode(node syntax.Node, text string, depth int) {
	switch node := node.(type) {
	case *syntax.CallExpr:
		words := make([]word, len(node.Args))
		for i, arg := range node.Args {
			words[i] = sketch(arg)
		}
		l.add(words, depth)
	case *syntax.DeclClause:
		l.add([]word{{text: node.Variant.Value}, anyWords()}, depth)
		l.rereads = true
	case *syntax.ArithmCmd, *syntax.ArithmExp, *syntax.LetClause, *syntax.TestClause, *syntax.CStyleLoop:
		l.rereads = true
	case *syntax.ParamExp:
		l.rereads = l.rereads || !node.Short
	case *syntax.SglQuoted:
		l.quotesCode = l.quotesCode || strings.Contains(node.Value, "$(") || strings.Contains(node.Value, "`")
	case *syntax.Comment:
		l.unknown = l.unknown || mayBeInWord(node, text)
	case *syntax.ExtGlob:
		l.unknown = l.unknown || strings.ContainsAny(node.Pattern.Value, "(`")
	}
}

func (l *Line) add(words []word, depth int) {
	switch {
	case len(words) == 0:
	case depth > maxCarried || words[0].unknown || words[0].glob && strings.Contains(path.Base(words[0].text), "*"):
		l.unknown = true
	default:
		l.parts = append(l.parts, words)
		l.addCarried(programName(words[0].text), words[1:], depth+1)
	}
}

// addScript takes words that a shell will join and read as a command line.
func (l *Line) addScript(words []word, depth int) {
	l.scripted = true
	l.unknown = l.unknown || slices.ContainsFunc(words, word.isVague)
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	l.addText(strings.Join(texts, " "), depth)
}

// programName is the same for rm, /bin/rm and, as some systems have it, RM.exe.
func programName(text string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(text)), ".exe")
}

func anyWords() word { return word{text: "*", unknown: true} }

func (w word) isVague() bool { return w.unknown || w.glob }

// sketch gives what can be known of a word without running anything, with a * for the rest.
func sketch(source *syntax.Word) (w word) {
	var s spelling
	for _, part := range source.Parts {
		parts, inQuotes := []syntax.WordPart{part}, false
		if quoted, ok := part.(*syntax.DblQuoted); ok && !quoted.Dollar {
			parts, inQuotes = quoted.Parts, true
		}
		for i, part := range parts {
			if s.add(parts[i:i+1], inQuotes) != nil {
				s.literal("*", false)
				w.unknown = w.unknown || !inQuotes || isList(part)
			}
		}
	}
	bare := string(s.bare)
	w.text, w.glob, w.unknown = string(s.text), strings.Contains(bare, "*"), w.unknown || hasBraces(bare)
	if at := strings.IndexAny(bare, "?["); at >= 0 && w.text != "[" {
		w.text, w.glob = w.text[:at]+"*", true
	}
	return w
}

// isList reports whether an expansion can give several words even in quotes, as "$@" does.
func isList(part syntax.WordPart) bool {
	variable, ok := part.(*syntax.ParamExp)
	return ok && (!variable.Short || variable.Param.Value == "@")
}
