package guard

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var inPlace = pattern(`^(-[a-zA-Z]{0,3}i|--in-place)`)

// command is what a command line obviously does. It is no defence: a program may write anywhere.
type command struct {
	programs []string
	targets  []string // the paths and globs that it writes, moves or removes
}

func parseCommand(text string) command {
	var c command
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return c
	}
	folder := ""
	for node := range syntax.Preorder(file) {
		var targets []string
		switch node := node.(type) {
		case *syntax.Redirect:
			if slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll}, node.Op) {
				targets = []string{literal(node.Word.Parts)}
			}
		case *syntax.CallExpr:
			if len(node.Args) == 0 {
				continue
			}
			program, args := wordsOf(node)
			if program == "cd" && len(args) == 1 {
				folder = within(folder, args[0])
				continue
			}
			c.programs, targets = append(c.programs, program), targetsOf(program, args)
		}
		for _, target := range targets {
			if target != "" && target != "/dev/null" {
				c.targets = append(c.targets, within(folder, target))
			}
		}
	}
	return c
}

func wordsOf(call *syntax.CallExpr) (program string, args []string) {
	for _, word := range call.Args[1:] {
		args = append(args, literal(word.Parts))
	}
	return path.Base(literal(call.Args[0].Parts)), args
}

func targetsOf(program string, args []string) []string {
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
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
