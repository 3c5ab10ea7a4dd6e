// Package outline finds the definitions in a source file, and the lines that each takes. Start at [Parse].
//
//	mask.go        blanking comments and strings, so that only code is looked at
//	statements.go  cutting the code into statements, by brackets and indentation
//	classify.go    what a statement defines, and whether its extent is sure
//	docs.go        a function's docstring, and a text without the body that it describes
//	shell.go       the same for shell, which has a parser of its own
//
// It is not a parser of any one language, since it must also read a lone method, and thousands of files in a second.
package outline

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// MaxSize is the size of the largest text that is outlined, in bytes.
const MaxSize = 1 << 20

// The reasons that a text has no outline.
var (
	ErrLanguage = errors.New("it is not in a language whose functions reins can find")
	ErrTooLarge = errors.New("it is over 1 MB")
	ErrSyntax   = errors.New("its brackets, quotes or blocks do not pair up")
)

// Language is a family of syntax.
type Language int

// The languages. JavaScript includes TypeScript, and C includes C++.
const (
	Unknown Language = iota
	Python
	Go
	JavaScript
	Rust
	Java
	C
	CSharp
	Ruby
	PHP
	Shell
)

// LanguageOf goes by a file's extension.
func LanguageOf(name string) Language {
	switch strings.ToLower(path.Ext(name)) {
	case ".py", ".pyi", ".pyw":
		return Python
	case ".go":
		return Go
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return JavaScript
	case ".rs":
		return Rust
	case ".java":
		return Java
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp":
		return C
	case ".cs":
		return CSharp
	case ".rb", ".rake":
		return Ruby
	case ".php":
		return PHP
	case ".sh", ".bash":
		return Shell
	}
	return Unknown
}

// Kind is what a statement does.
type Kind int

// The kinds of statement.
const (
	Other    Kind = iota
	Function      // or a method
	Type          // a class, or anything else that has members, such as a namespace
	Variable
	Import
	Preamble // it must stay above the imports, as "package main" must
)

// Statement is a run of whole lines, at the top of a file or in a type. Lines count from 1.
type Statement struct {
	Kind  Kind
	Name  string
	Owner string // the type that it belongs to
	Depth int    // how many types enclose it; 0 for a method in Go

	Comment int // the first line of the comment just above it, or First
	First   int // the first line of its decorators, or Head
	Head    int
	Body    int // in Python, the first line of code after the signature; otherwise 0
	Last    int

	Sure bool // it is a function, and these lines hold all of it and nothing else
}

// FullName is the name with its owner's, as in Cart.total.
func (s Statement) FullName() string {
	if s.Owner == "" {
		return s.Name
	}
	return s.Owner + "." + s.Name
}

// File is the outline of a text.
type File struct {
	Language   Language
	Lines      []string    // without their line ends
	Code       []string    // Lines with a space for each byte of a comment, and a quote for each byte of a string
	InString   []bool      // the line begins inside a string, so its indentation is content
	Statements []Statement // in order, each type before its members; what is inside a function is left out
}

// Parse outlines a text, in the language that its file's name implies.
func Parse(name, text string) (*File, error) {
	f := &File{Language: LanguageOf(name)}
	switch {
	case f.Language == Unknown:
		return nil, ErrLanguage
	case len(text) > MaxSize:
		return nil, ErrTooLarge
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	read := f.readCode
	if f.Language == Shell {
		read = f.readShell
	}
	if !read(text) {
		return nil, ErrSyntax
	}
	return f, nil
}

// setLines cuts the text and its masked copy at the text's line ends.
func (f *File) setLines(text, code string) {
	f.Lines = strings.Split(text, "\n")
	f.Code, f.InString = make([]string, len(f.Lines)), make([]bool, len(f.Lines))
	at := 0
	for i, line := range f.Lines {
		f.Code[i], f.InString[i] = code[at:at+len(line)], at > 0 && code[at-1] == '"'
		at += len(line) + 1
	}
}

// Functions returns the names by which a file's functions can be replaced, or nil if it has no outline.
func Functions(path, text string) []string {
	f, err := Parse(path, text)
	if err != nil {
		return nil
	}
	return f.Functions()
}

// Functions names a method with its owner only if its own name clashes. It leaves out overloads, and what is not Sure.
func (f *File) Functions() (names []string) {
	short, full := map[string]int{}, map[string]int{}
	for _, s := range f.Statements {
		if s.Kind == Function {
			short[s.Name]++
			full[s.FullName()]++
		}
	}
	for _, s := range f.Statements {
		switch {
		case !s.Sure:
		case short[s.Name] == 1:
			names = append(names, s.Name)
		case full[s.FullName()] == 1:
			names = append(names, s.FullName())
		}
	}
	return names
}

// Find returns the functions that a name can mean, with or without its owner.
func (f *File) Find(name string) []Statement {
	if found := f.Select(func(s Statement) bool { return s.Kind == Function && s.FullName() == name }); len(found) > 0 {
		return found
	}
	return f.Select(func(s Statement) bool { return s.Kind == Function && s.Name == name })
}

// Select returns the statements for which keep holds.
func (f *File) Select(keep func(Statement) bool) []Statement {
	return slices.DeleteFunc(slices.Clone(f.Statements), func(s Statement) bool { return !keep(s) })
}

// Indent returns the white space that a line starts with.
func Indent(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// IsWord reports whether a character can be part of a name.
func IsWord(r rune) bool {
	return r == '_' || r == '$' || r >= 0x80 || r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z'
}

func firstWord(text string) string {
	end := 0
	for end < len(text) && IsWord(rune(text[end])) {
		end++
	}
	return text[:end]
}

func lastWord(text string) string {
	start := len(text)
	for start > 0 && IsWord(rune(text[start-1])) {
		start--
	}
	return text[start:]
}

// among reports whether word is in a list whose every word has a space on each side.
func among(list, word string) bool {
	return word != "" && len(word) < 16 && strings.Contains(list, " "+word+" ")
}
