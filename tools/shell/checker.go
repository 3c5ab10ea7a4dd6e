package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"agent/reins/tools/internal/fspath"
)

const (
	maxCheckedLength = 4096   // bytes of command
	maxDirs          = 8      // working folders that a command line may reach with cd
	maxListed        = 20_000 // names that its globs may go through
)

var (
	errTooComplex = errors.New("too complex to check")
	errOutside    = errors.New("reaches outside the workspace")
)

// checker walks a parsed command line. Each error that it returns is a reason why the command is not a plain read.
type checker struct {
	workspace   string
	environ     []string
	dirs        []string     // every folder that the shell may be in by now: any cd may have failed, or been in a subshell
	globbed     int          // how many names its globs have gone through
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
			if _, err := os.Lstat(joinPath(dir, folder) + "/" + name); err == nil && c.resolve(dir, folder).Inside {
				return true
			}
		}
	}
	return false
}

// checkInside requires that each word, taken as a path, stays in the workspace.
func (c *checker) checkInside(words ...word) error {
	for _, w := range words {
		leaves := func(dir string) bool { return !c.resolve(dir, w.text).Inside }
		if w.text != "/dev/null" && slices.ContainsFunc(c.dirs, leaves) {
			return errOutside
		}
	}
	return nil
}

func (c *checker) resolve(dir, path string) fspath.Path {
	return fspath.Resolve(c.workspace, joinPath(dir, path))
}

// joinPath joins without cleaning, since link/.. is not the folder that holds the link.
func joinPath(dir, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(filepath.ToSlash(path), "/") {
		return path
	}
	return dir + "/" + path
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func (c *checker) words(sources []*syntax.Word) (words []word, err error) {
	words = make([]word, len(sources))
	for i, source := range sources {
		if words[i], err = c.word(source); err != nil {
			return nil, err
		}
	}
	return words, nil
}

// word evaluates a word, and checks all that it could match if it is a glob.
func (c *checker) word(source *syntax.Word) (word, error) {
	var s wordBuilder
	if err := s.add(source.Parts, false); err != nil {
		return word{}, err
	}
	w, unquoted := word{text: string(s.text)}, string(s.unquoted)
	switch {
	case strings.HasPrefix(unquoted, "~") || strings.Contains(unquoted, "=~") || strings.Contains(unquoted, ":~"):
		return w, errOutside
	case hasBraces(unquoted):
		return w, errTooComplex
	case !strings.ContainsAny(unquoted, "*?["):
		return w, nil
	case strings.ContainsAny(w.text, `[\`):
		return w, errTooComplex
	}
	w.glob = true
	for _, dir := range c.dirs {
		// The locale decides how much ? takes, so let it take anything.
		if err := c.glob(&w, dir, "", strings.ReplaceAll(w.text, "?", "*")); err != nil {
			return w, err
		}
	}
	return w, nil
}

// glob checks every path that pattern could match below soFar, and adds it to w.matches. It lists no folder outside the
// workspace.
func (c *checker) glob(w *word, dir, soFar, pattern string) error {
	plain := len(pattern)
	if before, _, wild := strings.Cut(pattern, "*"); wild {
		plain = strings.LastIndexByte(before, '/') + 1
	}
	soFar, pattern = soFar+pattern[:plain], pattern[plain:]
	at := c.resolve(dir, soFar)
	switch {
	case !at.Inside:
		return errOutside
	case strings.HasPrefix(soFar, "-"):
		return errors.New("matches a name that looks like an option")
	case pattern == "":
		w.matches = append(w.matches, joinPath(dir, soFar))
		return nil
	}
	part, _, _ := strings.Cut(pattern, "/")
	names := namesIn(at.Abs(), strings.HasPrefix(part, "."))
	if c.globbed += len(names); c.globbed > maxListed {
		return errors.New("matches too many files to check")
	}
	for _, name := range names {
		if matched, _ := path.Match(part, name); matched {
			if err := c.glob(w, dir, soFar+name, pattern[len(part):]); err != nil {
				return err
			}
		}
	}
	return nil
}

// namesIn lists a folder as a glob sees it: hidden names only if asked for, and in some shells .. among them.
func namesIn(folder string, hidden bool) []string {
	var names []string
	if hidden {
		names = []string{".", ".."}
	}
	entries, _ := os.ReadDir(folder) // the shell will find nothing there either
	for _, entry := range entries {
		if hidden || !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}
