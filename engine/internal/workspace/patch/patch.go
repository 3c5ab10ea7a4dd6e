// Package patch writes a file's change in git's patch format. The patches of several files, joined, are one patch
// that git apply takes, forwards or with -R.
package patch

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// Side is a file before or after a change. The zero Side is a file that does not exist.
type Side struct {
	Path string      // relative, with slashes
	Mode fs.FileMode // with fs.ModeSymlink for a link, whose content is its target
	Size int64
	Open func() (io.ReadCloser, error) // called twice for a file over 16 MB
}

func (s Side) exists() bool { return s.Path != "" }

func (s Side) isLink() bool { return s.Mode&fs.ModeSymlink != 0 }

func (s Side) gitMode() string {
	switch {
	case s.isLink():
		return "120000"
	case s.Mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

// Write writes the change from before to after, or nothing if git would see none.
// After an error, w may hold a part of the patch.
func Write(w io.Writer, before, after Side) error {
	if before.exists() && after.exists() && before.isLink() != after.isLink() {
		// One entry cannot change a file's type.
		if err := Write(w, before, Side{}); err != nil {
			return err
		}
		return Write(w, Side{}, after)
	}
	old, err := load(before)
	if err != nil {
		return err
	}
	next, err := load(after)
	if err != nil {
		return err
	}
	if old.id == next.id && before.Path == after.Path && before.gitMode() == after.gitMode() {
		return nil
	}
	out := bufio.NewWriter(w) // it keeps the first error for Flush
	writeHeader(out, old, next)
	switch {
	case old.id == next.id || old.Size == 0 && next.Size == 0:
	case old.isText() && next.isText():
		fmt.Fprintf(out, "--- %s\n+++ %s\n", label("a/", before), label("b/", after))
		writeHunks(out, splitLines(old.data), splitLines(next.data))
	default:
		if err := writeBinary(out, old, next); err != nil {
			return err
		}
	}
	return out.Flush()
}

func writeHeader(out *bufio.Writer, old, next blob) {
	from, to := old.Path, next.Path
	var modeLines, sameMode string
	switch {
	case !old.exists():
		from, modeLines = to, "new file mode "+next.gitMode()+"\n"
	case !next.exists():
		to, modeLines = from, "deleted file mode "+old.gitMode()+"\n"
	case old.gitMode() != next.gitMode():
		modeLines = "old mode " + old.gitMode() + "\nnew mode " + next.gitMode() + "\n"
	default:
		sameMode = " " + old.gitMode()
	}
	fmt.Fprintf(out, "diff --git %s %s\n%s", quote("a/"+from), quote("b/"+to), modeLines)
	if from != to {
		if old.id == next.id {
			fmt.Fprint(out, "similarity index 100%\n")
		}
		fmt.Fprintf(out, "rename from %s\nrename to %s\n", quote(from), quote(to))
	}
	if old.id != next.id {
		fmt.Fprintf(out, "index %x..%x%s\n", old.id, next.id, sameMode)
	}
}

// label names a side on the --- or +++ line. A tab marks the end of a name that has a space.
func label(prefix string, side Side) string {
	switch {
	case !side.exists():
		return "/dev/null"
	case strings.Contains(side.Path, " "):
		return quote(prefix+side.Path) + "\t"
	}
	return quote(prefix + side.Path)
}

// quote writes a name as git does. strconv.Quote will not do: git reads octal escapes, but not \x or \u.
func quote(name string) string {
	const special, letters = "\a\b\t\n\v\f\r\"\\", `abtnvfr"\`
	var escaped []byte
	for _, c := range []byte(name) {
		switch i := strings.IndexByte(special, c); {
		case i >= 0:
			escaped = append(escaped, '\\', letters[i])
		case c < ' ' || c > '~':
			escaped = fmt.Appendf(escaped, `\%03o`, c)
		default:
			escaped = append(escaped, c)
		}
	}
	if len(escaped) == len(name) {
		return name
	}
	return `"` + string(escaped) + `"`
}
