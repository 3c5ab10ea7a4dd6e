package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"agent/reins/tools/internal/place"
)

const (
	maxJudged = 4096 // bytes of command
	maxDirs   = 8
)

var (
	errUnclear = errors.New("too complex to check")
	errOutside = errors.New("reaches outside the workspace")
)

// judge goes through a command line. Each error is a reason that it is not a plain read.
type judge struct {
	workspace string
	environ   []string
	dirs      []string   // wherever the shell may be by now: any cd may have failed, or been in a subshell
	listed    int        // how many names its globs have gone through
	allowance *allowance // nil passes only reads
}

func (j *judge) script(ctx context.Context, text string) error {
	// Shells and the parser disagree over control characters and joined lines.
	if len(text) > maxJudged || strings.ContainsFunc(text, isOddControl) || strings.Contains(text, "\\\n") || strings.HasSuffix(text, `\`) {
		return errUnclear
	}
	file, err := newParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return errors.New("cannot be parsed")
	}
	for node := range syntax.Preorder(file) {
		if comment, ok := node.(*syntax.Comment); ok && mayBeInWord(comment, text) {
			return errUnclear
		}
	}
	return j.statements(ctx, file.Stmts...)
}

func newParser() *syntax.Parser {
	dialect := syntax.LangPOSIX
	if interpreter() == "bash" {
		dialect = syntax.LangBash
	}
	return syntax.NewParser(syntax.Variant(dialect), syntax.KeepComments(true))
}

func isOddControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// mayBeInWord reports whether a shell could take the comment's # for part of a word.
func mayBeInWord(comment *syntax.Comment, text string) bool {
	at := min(int(comment.Hash.Offset()), len(text))
	return at > 0 && !strings.ContainsAny(text[at-1:at], " \t\n")
}

func (j *judge) statements(ctx context.Context, statements ...*syntax.Stmt) error {
	for _, statement := range statements {
		if statement.Background {
			return errors.New("runs in the background")
		}
		for _, redirect := range statement.Redirs {
			if err := j.redirect(redirect); err != nil {
				return err
			}
		}
		if err := j.command(ctx, statement.Cmd); err != nil {
			return err
		}
	}
	return nil
}

func (j *judge) command(ctx context.Context, command syntax.Command) error {
	switch command := command.(type) {
	case *syntax.CallExpr:
		if j.allowance != nil {
			return j.allowedCall(ctx, command)
		}
		return j.call(ctx, command)
	case *syntax.BinaryCmd:
		return j.statements(ctx, command.X, command.Y)
	case *syntax.Subshell:
		return j.statements(ctx, command.Stmts...)
	case *syntax.Block:
		return j.statements(ctx, command.Stmts...)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return j.statements(ctx, command.Stmt)
		}
	}
	return errUnclear
}

func (j *judge) redirect(redirect *syntax.Redirect) error {
	target, err := j.word(redirect.Word)
	if err != nil {
		return err
	}
	if redirect.N != nil && (len(redirect.N.Value) > 1 || !isNumber(redirect.N.Value)) {
		return errUnclear
	}
	switch redirect.Op {
	case syntax.RdrIn:
		return j.contents(target)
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
		return errUnclear
	}
	return errors.New("writes to a file")
}

func (j *judge) call(ctx context.Context, call *syntax.CallExpr) error {
	if len(call.Assigns) > 0 {
		return errors.New("sets a variable")
	}
	name := call.Args[0].Lit()
	args, err := j.words(call.Args[1:])
	if err != nil && readerNamed(name) != nil {
		return err
	}
	return j.read(ctx, name, args)
}

func (j *judge) read(ctx context.Context, name string, args []word) error {
	check := readerNamed(name)
	if check == nil {
		return fmt.Errorf("runs %.40s", cmp.Or(name, "an unknown program"))
	}
	if j.shadowed(name) {
		return fmt.Errorf("runs the workspace's own %s", name)
	}
	return check(ctx, invocation{j, name, args})
}

// shadowed reports whether PATH could find a program of this name in the workspace.
func (j *judge) shadowed(name string) bool {
	search := ""
	for _, variable := range j.environ {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			search = value
		}
	}
	for folder := range strings.SplitSeq(search, string(os.PathListSeparator)) {
		for _, dir := range j.dirs {
			// Most folders lack the name, and are not worth resolving.
			if _, err := os.Lstat(joined(dir, folder) + "/" + name); err == nil && j.resolve(dir, folder).Inside {
				return true
			}
		}
	}
	return false
}

// paths requires that each word, taken as a path, stays in the workspace.
func (j *judge) paths(words ...word) error {
	for _, w := range words {
		leaves := func(dir string) bool { return !j.resolve(dir, w.text).Inside }
		if w.text != "/dev/null" && slices.ContainsFunc(j.dirs, leaves) {
			return errOutside
		}
	}
	return nil
}

func (j *judge) resolve(dir, path string) place.Place {
	return place.Resolve(j.workspace, joined(dir, path))
}

// joined does not clean, since link/.. is not where it seems.
func joined(dir, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(filepath.ToSlash(path), "/") {
		return path
	}
	return dir + "/" + path
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
