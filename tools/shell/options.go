package shell

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// invocation is a program with its arguments, before a judge.
type invocation struct {
	*judge
	name string
	args []word
}

func (in invocation) unknown(arg word) error {
	return fmt.Errorf("runs %s with %.40s", in.name, arg.text)
}

func (w word) isOption() bool { return len(w.text) > 1 && w.text[0] == '-' }

func (w word) isShortOption() bool { return w.isOption() && w.text[1] != '-' }

// hasOption looks for any of the letters, alone or among other short options.
func hasOption(args []word, letters string) bool {
	return slices.ContainsFunc(args, func(w word) bool { return w.isShortOption() && strings.ContainsAny(w.text[1:], letters) })
}

func hasStart(args []word, start string) bool {
	return slices.ContainsFunc(args, func(w word) bool { return strings.HasPrefix(w.text, start) })
}

func hasWord(args []word, text string) bool {
	return slices.ContainsFunc(args, func(w word) bool { return w.text == text })
}

// options are the harmless ones of a program.
type options struct {
	flags  string // letters; digits are always allowed
	valued string // letters that take the rest of their word as a value
	long   string // names, with spaces between
}

// reader is for a program that shows what is in files.
func (o options) reader(ctx context.Context, in invocation) error {
	if err := o.lister(ctx, in); err != nil {
		return err
	}
	return in.secrets(in.args...)
}

// lister is for one that shows only their names, sizes and the like.
// It takes every argument both as a possible option and as a possible path, even a value or one after --.
// So it need not know how each system's version of the program would tell them apart.
func (o options) lister(_ context.Context, in invocation) error {
	for _, arg := range in.args {
		if arg.isOption() && !o.allow(arg.text) {
			return in.unknown(arg)
		}
	}
	return in.paths(in.args...)
}

func (o options) allow(option string) bool {
	if long, ok := strings.CutPrefix(option, "--"); ok {
		name, _, _ := strings.Cut(long, "=")
		return long == "" || listed(o.long, name)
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

func listed(list, name string) bool { return slices.Contains(strings.Fields(list), name) }
