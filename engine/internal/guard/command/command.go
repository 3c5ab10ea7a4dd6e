// Package command reads what a command line obviously does. It is no defence: a program may write anywhere.
package command

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

var inPlace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(-[a-z]{0,3}i|--in-place)`) })

// Line is a command line. Its paths allow for a cd earlier in the line.
type Line struct {
	Calls      []string // each program, without its folder, and then its arguments
	Redirects  []string // the files that output is sent to
	Targets    []string // the paths and globs that it writes, moves or removes
	Overwrites []Overwrite
	Invalid    bool // it is not valid shell, and so the rest is empty
}

// Overwrite is a file that is replaced by a text which the line spells out.
type Overwrite struct{ Path, Text string }

// Parse reads a line as bash would.
func Parse(text string) Line {
	var line Line
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return Line{Invalid: true}
	}
	folder := ""
	for node := range syntax.Preorder(file) {
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			continue
		}
		line.addRedirects(folder, statement)
		if program, args := wordsOf(statement); program == "cd" && len(args) == 1 {
			folder = within(folder, args[0])
		} else if program != "" {
			line.Calls = append(line.Calls, program+" "+strings.Join(args, " "))
			line.Targets = appendPaths(line.Targets, folder, targetsOf(program, args)...)
		}
	}
	line.Targets = append(line.Targets, line.Redirects...)
	return line
}

func (l *Line) addRedirects(folder string, statement *syntax.Stmt) {
	for _, redirect := range statement.Redirs {
		replaces := slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.RdrClob, syntax.RdrAll}, redirect.Op)
		if !replaces && redirect.Op != syntax.AppOut && redirect.Op != syntax.AppAll {
			continue
		}
		name := literal(redirect.Word.Parts)
		l.Redirects = appendPaths(l.Redirects, folder, name)
		if text, known := printed(statement); known && replaces && name != "" && (redirect.N == nil || redirect.N.Value == "1") {
			l.Overwrites = append(l.Overwrites, Overwrite{within(folder, name), text})
		}
	}
}

// printed is roughly the output of an echo, a printf or a here-document.
func printed(statement *syntax.Stmt) (text string, known bool) {
	program, args := wordsOf(statement)
	if program == "echo" || program == "printf" {
		return strings.ReplaceAll(strings.Join(args, " "), `\n`, "\n"), true
	}
	for _, redirect := range statement.Redirs {
		if program == "cat" && len(args) == 0 && redirect.Hdoc != nil {
			for _, part := range redirect.Hdoc.Parts {
				text += literal([]syntax.WordPart{part})
			}
			return text, true
		}
	}
	return "", false
}

func appendPaths(paths []string, folder string, names ...string) []string {
	for _, name := range names {
		if name != "" && name != "/dev/null" {
			paths = append(paths, within(folder, name))
		}
	}
	return paths
}

func operandsOf(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
}

func wordsOf(statement *syntax.Stmt) (program string, args []string) {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return "", nil
	}
	for _, word := range call.Args[1:] {
		args = append(args, literal(word.Parts))
	}
	return path.Base(literal(call.Args[0].Parts)), args
}

func targetsOf(program string, args []string) []string {
	operands := operandsOf(args)
	if len(operands) == 0 {
		return nil
	}
	switch program {
	case "rm", "unlink", "tee", "truncate":
		return operands
	case "sed", "perl":
		if slices.ContainsFunc(args, inPlace().MatchString) {
			return operands
		}
	case "cp", "mv":
		sources, last := operands[:len(operands)-1], operands[len(operands)-1]
		var targets []string
		if program == "mv" {
			targets = slices.Clone(sources)
		}
		for _, source := range sources {
			targets = append(targets, path.Join(last, path.Base(source))) // if last is a folder
		}
		if path.Ext(last) != "" {
			targets = append(targets, last)
		}
		return targets
	case "git":
		return targetsOf(operands[0], operands[1:])
	}
	return nil
}

// literal is a word without its quotes, or empty if only the shell can know it.
func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts))
		default:
			return ""
		}
	}
	return text.String()
}

func within(folder, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(folder, name)
}
