package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// reader checks that one use of a program only reads.
type reader func(context.Context, invocation) error

// readerNamed returns the check for a known read-only program, or nil. No listed option writes, runs a program, follows
// links while recursing, or takes a file as its value.
func readerNamed(name string) reader {
	switch name {
	case "echo", "true", "false", "pwd", "tr", "seq", "basename", "dirname", "uname", "whoami":
		return func(context.Context, invocation) error { return nil } // they open nothing
	case "cat":
		return options{flags: "AbeEnstTuv", long: "number"}.reader
	case "head", "tail":
		return options{flags: "qv", valued: "nc", long: "lines bytes"}.reader
	case "ls":
		return options{flags: "aAcCdfFghiklmnopqrRsStuUvxX", long: "all almost-all color group-directories-first human-readable recursive sort"}.lister
	case "wc":
		return options{flags: "clLmw", long: "bytes chars lines words"}.lister
	case "cut":
		return options{flags: "s", valued: "bcdf", long: "complement delimiter fields"}.reader
	case "sort":
		return options{flags: "bdfghMnrsuV", valued: "kt", long: "key numeric-sort reverse unique"}.reader
	case "du":
		return options{flags: "abchkmsx", valued: "d", long: "apparent-size max-depth"}.lister
	case "stat":
		return options{valued: "c", long: "format"}.lister
	case "file":
		return options{flags: "bi", long: "mime mime-type"}.lister
	case "nl":
		return options{valued: "bw"}.reader
	case "cmp", "tac":
		return options{}.reader
	case "realpath", "md5sum", "sha1sum", "sha256sum":
		return options{}.lister
	case "grep", "egrep", "fgrep":
		return options{flags: "abcEFhHiIlLnoPqrsvwx", valued: "ABCem", long: searchOptions + " exclude exclude-dir extended-regexp include recursive"}.searcher
	case "rg":
		return options{flags: "cFHiIlnNoPqsSuvwx", valued: "ABCegmtT", long: searchOptions + " files glob hidden no-heading no-ignore type"}.searcher
	}
	return map[string]reader{"cd": cd, "date": date, "diff": diff, "find": find, "git": git, "sed": sed, "uniq": uniq}[name]
}

const searchOptions = "color context count files-with-matches fixed-strings ignore-case invert-match line-number max-count only-matching word-regexp"

// searcher checks grep and rg. Their pattern may look like a path, so the first operand is not checked as one unless an
// option gives the pattern.
func (o options) searcher(ctx context.Context, in invocation) error {
	if in.name == "rg" && len(in.args) > 0 && in.args[0].text == "--files" {
		return o.lister(ctx, in)
	}
	whole := in
	patternIsOption := hasWord(in.args, "--") || hasWord(in.args, "--files") || hasOption(in.args, "e")
	first := slices.IndexFunc(in.args, func(arg word) bool { return !arg.isOption() })
	if first >= 0 && !patternIsOption && len(in.args[first].matches) == 0 {
		in.args = slices.Concat(in.args[:first], in.args[first+1:])
	}
	if err := o.reader(ctx, in); err != nil || in.name != "rg" && !hasOption(in.args, "r") && !hasWord(in.args, "--recursive") {
		return err
	}
	if !o.namesFile(whole.args) {
		in.args = append(slices.Clip(in.args), word{text: "."})
	}
	return in.checkNoSecretsUnder(ctx, in.args, searchScopeOf(whole))
}

// namesFile reports whether a search surely has an operand besides its pattern.
func (o options) namesFile(args []word) bool {
	values := wrapper{valued: o.valued, long: "color context exclude exclude-dir glob include max-count type"}
	operands := 0
	for i, arg := range args {
		if !arg.isOption() && (i == 0 || !args[i-1].isOption() || !values.takesNext(args[i-1].text)) {
			operands++
		}
	}
	return operands > 1
}

func cd(_ context.Context, in invocation) error {
	if len(in.args) != 1 {
		return errOutside
	}
	target := in.args[0]
	if target.glob || strings.HasPrefix(target.text, "-") || len(in.dirs) >= maxDirs {
		return errTooComplex
	}
	if err := in.checkInside(target); err != nil {
		return err
	}
	// cd takes .. by the name that it came through, not by where that led.
	if slices.Contains(strings.Split(target.text, "/"), "..") {
		return errTooComplex
	}
	for _, dir := range in.dirs {
		if next := in.resolve(dir, target.text).Abs(); !slices.Contains(in.dirs, next) {
			in.dirs = append(in.dirs, next)
		}
	}
	return nil
}

// date allows only a format, since any other operand sets the clock.
func date(_ context.Context, in invocation) error {
	for _, arg := range in.args {
		if arg.text != "-u" && !strings.HasPrefix(arg.text, "+") {
			return in.unknown(arg)
		}
	}
	return nil
}

// diff refuses folders, since diff follows the links in them.
func diff(ctx context.Context, in invocation) error {
	if err := (options{flags: "bBiquwy", valued: "U", long: "brief unified"}).reader(ctx, in); err != nil {
		return err
	}
	for _, arg := range in.args {
		for _, dir := range in.dirs {
			if info, err := os.Stat(in.resolve(dir, arg.text).Abs()); arg.glob || err == nil && info.IsDir() {
				return errors.New("diff of folders follows links")
			}
		}
	}
	return nil
}

func find(_ context.Context, in invocation) error {
	const known = "-name -iname -path -ipath -regex -iregex -type -size -empty -mtime -mmin -newer -perm " +
		"-maxdepth -mindepth -prune -not -a -and -o -or -print -print0 -printf -ls -quit"
	for _, arg := range in.args {
		if arg.isOption() && !inList(known, arg.text) && !isNumber(strings.TrimRight(arg.text[1:], "ckMG")) {
			return in.unknown(arg)
		}
	}
	return in.checkInside(in.args...)
}

// sed allows only the form that prints a range of lines.
func sed(_ context.Context, in invocation) error {
	printsLines := regexp.MustCompile(`^(\d+|\$)(,(\d+|\$))?p$`)
	if len(in.args) < 2 || in.args[0].text != "-n" || !printsLines.MatchString(in.args[1].text) || slices.ContainsFunc(in.args[2:], word.isOption) {
		return errors.New("runs a sed script")
	}
	return in.checkReadable(in.args[2:]...)
}

// uniq refuses a second operand, which uniq would write to.
func uniq(ctx context.Context, in invocation) error {
	for i, arg := range in.args {
		if arg.glob || arg.text == "--" || !arg.isOption() && i < len(in.args)-1 {
			return errors.New("uniq may write to a file")
		}
	}
	return options{flags: "cdiu", long: "count"}.reader(ctx, in)
}

// invocation is a program with its arguments, and the checker that is checking it.
type invocation struct {
	*checker
	name string
	args []word
}

func (in invocation) unknown(arg word) error {
	return fmt.Errorf("runs %s with %.40s", in.name, arg.text)
}

// options lists the harmless options of a program.
type options struct {
	flags  string // letters; digits are always allowed
	valued string // letters that take the rest of their word as a value
	long   string // names, with spaces between
}

// reader checks a program that prints the contents of files.
func (o options) reader(ctx context.Context, in invocation) error {
	if err := o.lister(ctx, in); err != nil {
		return err
	}
	return in.checkNoSecrets(in.args...)
}

// lister checks a program that prints only names, sizes and the like. It treats every argument as both a possible option and
// a possible path, so that it need not know how each system's version of the program parses them.
func (o options) lister(_ context.Context, in invocation) error {
	for _, arg := range in.args {
		if arg.isOption() && !o.allow(arg.text) {
			return in.unknown(arg)
		}
	}
	return in.checkInside(in.args...)
}

func (o options) allow(option string) bool {
	if long, ok := strings.CutPrefix(option, "--"); ok {
		name, _, _ := strings.Cut(long, "=")
		return long == "" || inList(o.long, name)
	}
	for _, letter := range option[1:] {
		if strings.ContainsRune(o.valued, letter) {
			return true
		}
		if !strings.ContainsRune(o.flags+"0123456789", letter) {
			return false
		}
	}
	return true
}

// inList reports whether name is in a space-separated list.
func inList(list, name string) bool { return slices.Contains(strings.Fields(list), name) }
