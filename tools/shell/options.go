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

// options are the harmless ones of a program.
type options struct {
	flags  string // letters; digits are always allowed
	valued string // letters that take the rest of their word as a value
	long   string // names, with spaces between
}

// reader takes every argument both as a possible option and as a possible path, even a value or one after --.
// So it need not know how each system's version of the program would tell them apart.
func (o options) reader(_ context.Context, in invocation) error {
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
