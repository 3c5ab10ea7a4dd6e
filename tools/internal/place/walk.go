package place

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/textfile"
)

// Entry is something met on a walk.
type Entry struct {
	Name  string // like a Place's
	Below string // the path from the start of the walk
	Type  fs.FileMode

	root *os.Root
	path string
}

// Read reads the entry as text. It works only during the visit.
func (e Entry) Read() (textfile.File, error) { return read(e.root, e.path, encoding.Nop) }

// folder is one that waits to be listed, with the ignore rules from above it.
type folder struct {
	path, below string
	rules       []gitignore.Pattern
}

// Walk visits what is under p, shallowest first, until visit returns false or ctx ends. If p is not a folder,
// it visits p. It follows no link, and leaves out .git, what git ignores, and the insides of unreadable folders.
func (p Place) Walk(ctx context.Context, visit func(Entry) bool) error {
	root, start, err := p.root()
	if err != nil {
		return err
	}
	defer root.Close()
	start = filepath.ToSlash(start)
	info, err := root.Stat(start)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		visit(Entry{p.Name, info.Name(), info.Mode().Type(), root, start})
		return nil
	}
	for queue := []folder{{path: start, rules: rulesAbove(root, start)}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		children, err := list(root, at.path)
		if err != nil && at.path == start {
			return err
		}
		rules := slices.Concat(at.rules, rulesIn(root, at.path, ".gitignore"))
		for _, child := range children {
			name, below := path.Join(at.path, child.Name()), path.Join(at.below, child.Name())
			if child.Name() == ".git" || gitignore.NewMatcher(rules).Match(parts(name), child.IsDir()) {
				continue
			}
			if ctx.Err() != nil || !visit(Entry{path.Join(p.Name, below), below, child.Type(), root, name}) {
				return ctx.Err()
			}
			if child.IsDir() {
				queue = append(queue, folder{name, below, rules})
			}
		}
	}
	return ctx.Err()
}

func list(root *os.Root, name string) ([]fs.DirEntry, error) {
	dir, err := open(root, name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	children, err := dir.ReadDir(-1)
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return children, err
}

// rulesAbove gathers the rules that reach down to start. An ignored folder that is asked for by name has none.
func rulesAbove(root *os.Root, start string) []gitignore.Pattern {
	rules, dir := rulesIn(root, ".", ".git/info/exclude"), "."
	for _, part := range parts(start) {
		rules = append(rules, rulesIn(root, dir, ".gitignore")...)
		dir = path.Join(dir, part)
	}
	if gitignore.NewMatcher(rules).Match(parts(start), true) {
		return nil
	}
	return rules
}

func rulesIn(root *os.Root, dir, name string) []gitignore.Pattern {
	file, _ := read(root, path.Join(dir, name), encoding.Nop) // most folders have no rules
	var rules []gitignore.Pattern
	for line := range strings.SplitSeq(file.Text, "\n") {
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			rules = append(rules, gitignore.ParsePattern(line, parts(dir)))
		}
	}
	return rules
}

func parts(name string) []string {
	if name == "." {
		return nil
	}
	return strings.Split(name, "/")
}
