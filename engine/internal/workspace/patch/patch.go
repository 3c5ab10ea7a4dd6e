// Package patch writes a file's change in git's patch format. The patches of several files, joined, are one patch
// that git apply takes, forwards or with -R. Start at [Write] and [Count].
//
// The format is written here so that a large file can be streamed: a snapshot covers files of up to 512 MB.
package patch

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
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

// maxHeld is the size of the largest file that is read into memory. A larger one is streamed, as a binary.
const maxHeld = 16 << 20

// objectID is git's name for some content. It is zero for a file that does not exist.
type objectID [sha1.Size]byte

// blob is a side whose content has been read once.
type blob struct {
	Side
	id       objectID
	data     []byte
	streamed bool // data is not held
}

// IsText reports whether content can be shown as lines: it has no NUL byte. It need not be UTF-8.
func IsText(content []byte) bool { return bytes.IndexByte(content, 0) < 0 }

func (b blob) isText() bool { return !b.streamed && IsText(b.data) }

func load(side Side) (blob, error) {
	b := blob{Side: side, streamed: side.Size > maxHeld}
	if !side.exists() {
		return blob{}, nil
	}
	var err error
	if b.streamed {
		b.id, err = side.copyTo(io.Discard)
		return b, err
	}
	var held bytes.Buffer
	held.Grow(int(side.Size))
	b.id, err = side.copyTo(&held)
	b.data = held.Bytes()
	return b, err
}

// writeTo writes the content that id names.
func (b blob) writeTo(w io.Writer) error {
	if !b.streamed {
		_, err := w.Write(b.data)
		return err
	}
	id, err := b.copyTo(w)
	if err == nil && id != b.id {
		return b.errChanged()
	}
	return err
}

func (s Side) copyTo(w io.Writer) (objectID, error) {
	file, err := s.Open()
	if err != nil {
		return objectID{}, fmt.Errorf("%s: %w", s.Path, err)
	}
	defer file.Close()
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", s.Size)
	size, err := io.Copy(io.MultiWriter(hash, w), io.LimitReader(file, s.Size+1))
	switch {
	case err != nil:
		return objectID{}, fmt.Errorf("%s: %w", s.Path, err)
	case size != s.Size:
		return objectID{}, s.errChanged()
	}
	return objectID(hash.Sum(nil)), nil
}

func (s Side) errChanged() error {
	return fmt.Errorf("%s changed while its patch was being written", s.Path)
}

const contextLines = 3

// writeHunks does not use udiff.ToUnified, which counts lines from the top of the file for each change.
func writeHunks(out *bufio.Writer, old, next []string) {
	for changes := diffLines(old, next); len(changes) > 0; {
		n := 1
		for n < len(changes) && changes[n].Start-changes[n-1].End <= 2*contextLines {
			n++
		}
		writeHunk(out, old, next, changes[:n])
		changes = changes[n:]
	}
}

func writeHunk(out *bufio.Writer, old, next []string, changes []lcs.Diff) {
	first, last := changes[0], changes[len(changes)-1]
	above, below := min(contextLines, first.Start), min(contextLines, len(old)-last.End)
	fmt.Fprintf(out, "@@ -%s +%s @@\n", lineRange(first.Start-above, last.End+below), lineRange(first.ReplStart-above, last.ReplEnd+below))
	at := first.Start - above
	for _, change := range changes {
		writeLines(out, ' ', old[at:change.Start])
		writeLines(out, '-', old[change.Start:change.End])
		writeLines(out, '+', next[change.ReplStart:change.ReplEnd])
		at = change.End
	}
	writeLines(out, ' ', old[at:at+below])
}

// lineRange counts from 1. An empty range is named by the line before it.
func lineRange(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return strconv.Itoa(end)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

// writeLines leaves errors to out's Flush.
func writeLines(out *bufio.Writer, mark byte, lines []string) {
	for _, line := range lines {
		_ = out.WriteByte(mark)
		_, _ = out.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			_, _ = out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
