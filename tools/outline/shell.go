package outline

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxShellBrackets bounds the parser's recursion.
const maxShellBrackets = 20_000

func (f *File) readShell(text string) bool {
	if strings.Count(text, "(")+strings.Count(text, "{") > maxShellBrackets {
		return false
	}
	parsed, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(text), "")
	if err != nil {
		return false
	}
	f.setLines(text, maskShell(parsed, text))
	lineAt := func(at syntax.Pos) int { return min(max(int(at.Line()), 1), len(f.Lines)) }
	for i, statement := range parsed.Stmts {
		head := lineAt(statement.Pos())
		s := Statement{First: head, Head: head, Last: max(head, lineAt(statement.End()))}
		switch command := statement.Cmd.(type) {
		case *syntax.FuncDecl:
			if command.Name == nil {
				break
			}
			s.Kind, s.Name = Function, command.Name.Value
			s.Sure = (i == 0 || lineAt(parsed.Stmts[i-1].End()) < s.First) && (i+1 == len(parsed.Stmts) || lineAt(parsed.Stmts[i+1].Pos()) > s.Last) &&
				(s.Last == len(f.Lines) || !f.InString[s.Last]) && !strings.Contains(f.Code[s.Last-1], "<<")
		case *syntax.CallExpr:
			if len(command.Args) == 0 && len(command.Assigns) == 1 && command.Assigns[0].Name != nil {
				s.Kind, s.Name = Variable, command.Assigns[0].Name.Value
			} else if len(command.Args) == 2 && among(" source . ", command.Args[0].Lit()) {
				s.Kind = Import
			}
		}
		f.add(s)
	}
	return true
}

func maskShell(parsed *syntax.File, text string) string {
	code := []byte(text)
	fill := func(from, to uint, filler byte) {
		for i := from; i < min(to, uint(len(code))); i++ {
			code[i] = filler
		}
	}
	syntax.Walk(parsed, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Comment:
			fill(node.Pos().Offset(), node.End().Offset(), ' ')
		case *syntax.SglQuoted, *syntax.DblQuoted:
			fill(node.Pos().Offset(), node.End().Offset(), '"')
		case *syntax.Redirect:
			if node.Hdoc != nil && len(node.Hdoc.Parts) > 0 {
				fill(node.Hdoc.Pos().Offset()-1, node.Hdoc.End().Offset(), '"')
			}
		}
		return true
	})
	return string(code)
}
