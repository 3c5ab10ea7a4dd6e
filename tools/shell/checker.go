package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

const maxCheckedLength = 4096 // bytes of command

var errTooComplex = errors.New("too complex to check")

// checker walks a parsed command line. Each error that it returns is a reason why the command is not a plain read.
type checker struct {
	*paths
	environ     []string
	ruleMatches *ruleMatches // nil passes only reads
}

func (c *checker) script(ctx context.Context, text string) error {
	// Shells and the parser disagree over control characters and joined lines.
	if len(text) > maxCheckedLength || strings.ContainsFunc(text, isUnusualControl) || strings.Contains(text, "\\\n") || strings.HasSuffix(text, `\`) {
		return errTooComplex
	}
	file, err := newParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return errors.New("cannot be parsed")
	}
	for node := range syntax.Preorder(file) {
		if comment, ok := node.(*syntax.Comment); ok && mayBeInWord(comment, text) {
			return errTooComplex
		}
	}
	return c.statements(ctx, file.Stmts...)
}

func newParser() *syntax.Parser {
	dialect := syntax.LangPOSIX
	if interpreter() == "bash" {
		dialect = syntax.LangBash
	}
	return syntax.NewParser(syntax.Variant(dialect), syntax.KeepComments(true))
}

func isUnusualControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// mayBeInWord reports whether a shell could take the comment's # for part of a word.
func mayBeInWord(comment *syntax.Comment, text string) bool {
	at := min(int(comment.Hash.Offset()), len(text))
	return at > 0 && !strings.ContainsAny(text[at-1:at], " \t\n")
}

func (c *checker) statements(ctx context.Context, statements ...*syntax.Stmt) error {
	for _, statement := range statements {
		if statement.Background {
			return errors.New("runs in the background")
		}
		for _, redirect := range statement.Redirs {
			if err := c.redirect(redirect); err != nil {
				return err
			}
		}
		if err := c.command(ctx, statement.Cmd); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) command(ctx context.Context, command syntax.Command) error {
	switch command := command.(type) {
	case *syntax.CallExpr:
		if c.ruleMatches != nil {
			return c.allowedCall(ctx, command)
		}
		return c.call(ctx, command)
	case *syntax.BinaryCmd:
		return c.statements(ctx, command.X, command.Y)
	case *syntax.Subshell:
		return c.statements(ctx, command.Stmts...)
	case *syntax.Block:
		return c.statements(ctx, command.Stmts...)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return c.statements(ctx, command.Stmt)
		}
	}
	return errTooComplex
}

func (c *checker) redirect(redirect *syntax.Redirect) error {
	target, err := c.word(redirect.Word)
	if err != nil {
		return err
	}
	if redirect.N != nil && (len(redirect.N.Value) > 1 || !isNumber(redirect.N.Value)) {
		return errTooComplex
	}
	switch redirect.Op {
	case syntax.RdrIn:
		return c.checkReadable(target)
	case syntax.WordHdoc:
		return nil
	case syntax.DplOut:
		if target.text == "1" || target.text == "2" {
			return nil
		}
	case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll:
		if target.text == "/dev/null" {
			return nil
		}
	default:
		return errTooComplex
	}
	return errors.New("writes to a file")
}

func (c *checker) call(ctx context.Context, call *syntax.CallExpr) error {
	if len(call.Assigns) > 0 {
		return errors.New("sets a variable")
	}
	name := call.Args[0].Lit()
	args, err := c.words(call.Args[1:])
	if err != nil && readerNamed(name) != nil {
		return err
	}
	return c.read(ctx, name, args)
}

func (c *checker) read(ctx context.Context, name string, args []word) error {
	check := readerNamed(name)
	if check == nil {
		return fmt.Errorf("runs %.40s", cmp.Or(name, "an unknown program"))
	}
	if c.shadowed(name) {
		return fmt.Errorf("runs the workspace's own %s", name)
	}
	return check(ctx, invocation{c, name, args})
}

// shadowed reports whether PATH could find a program of this name in the workspace.
func (c *checker) shadowed(name string) bool {
	search := ""
	for _, variable := range c.environ {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			search = value
		}
	}
	for folder := range strings.SplitSeq(search, string(os.PathListSeparator)) {
		for _, dir := range c.dirs {
			// Most folders lack the name, and are not worth resolving.
			if _, err := os.Lstat(joinPath(dir, folder) + "/" + name); err == nil && c.resolve(dir, folder).IsWithin(c.added) {
				return true
			}
		}
	}
	return false
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
