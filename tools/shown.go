package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"agent/reins/tools/internal/document"
)

// Shown is what one call let the model know of a file's content: lines that it read, a change that it made, or all of it.
type Shown struct {
	Path  string // as in Change.Path
	Hash  string // of the content
	From  string // for a change to a part, the hash before it; the model knows the new content only if it knew that one
	First int    // for a read, the first and the last line that came whole; else 0
	Last  int
	Lines int // for a read, all that the file has
}

// knowledge is how much of one content of a file the model knows.
type knowledge struct {
	hash  string
	whole bool
	reads []Shown
}

// knowledgeOf adds up what has been shown of a file since its content was last another.
func knowledgeOf(path string, history []Shown) (known knowledge) {
	for _, shown := range history {
		switch {
		case shown.Path != path:
		case shown.From != "":
			known = knowledge{hash: shown.Hash, whole: known.whole && known.hash == shown.From}
		case shown.First == 0:
			known = knowledge{hash: shown.Hash, whole: true}
		default:
			if known.hash != shown.Hash {
				known = knowledge{hash: shown.Hash}
			}
			known.reads = append(known.reads, shown)
			known.whole = known.whole || known.firstUnread() > shown.Lines
		}
	}
	return known
}

func (k knowledge) firstUnread() int {
	line := 1
	for _, read := range slices.SortedFunc(slices.Values(k.reads), func(a, b Shown) int { return cmp.Compare(a.First, b.First) }) {
		if read.First <= line {
			line = max(line, read.Last+1)
		}
	}
	return line
}

// keptUnseen refuses whole new content that would take the place of any that the model has not seen.
func (o original) keptUnseen(env Env, next revision) error {
	if env.Shown == nil || keepsLines(o.Text, next.Text) {
		return nil
	}
	known := knowledgeOf(o.at.Name, env.Shown())
	changed := known.hash != o.hash && (known.whole || len(known.reads) > 0)
	if known.hash != o.hash {
		known = knowledge{}
	}
	if known.whole {
		return nil
	}
	var needs []string
	problem, way := "you have not read it", "first read it with read_file"
	switch {
	case document.IsPDF(o.Bytes()):
		return fmt.Errorf("Nothing was written: %s is a PDF, and all but its text would be lost. Write to another path.", o.at.Name)
	case o.secret: // the other cases tell something of its content
		problem = "you have not read all of it as it is now"
	case hasUnreadableLine(o.Text, known.firstUnread(), env.room()):
		problem, way = "it has a line too long for read_file to show", "use shell"
	case !utf8.ValidString(o.Text):
		problem, way = "it is not UTF-8", "first read it with its encoding, such as gbk or windows-1252"
		needs = []string{"encoding"}
	case changed:
		problem, way = "it has changed since you last read it", "first read it again with read_file"
	case len(known.reads) > 0:
		problem, way = "you have read only part of it", fmt.Sprintf("first read the rest with read_file, from offset %d", known.firstUnread())
		needs = []string{"offset"}
	}
	err := fmt.Errorf("Nothing was written: this would replace all of %s, and %s. "+
		"To change a part, use edit_file. To add to the end, use write_file with append set to true. To replace it all, %s.", o.at.Name, problem, way)
	return refusal{error: err, needs: needs}
}

// keepsLines reports whether each line of old that is not blank is a line of next, in the same order.
func keepsLines(old, next string) bool {
	rest := strings.Split(next, "\n")
	for line := range strings.SplitSeq(old, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		at := slices.Index(rest, line)
		if at < 0 {
			return false
		}
		rest = rest[at+1:]
	}
	return true
}

// hasUnreadableLine reports whether a line from first on is one that read_file would cut.
func hasUnreadableLine(text string, first, room int) bool {
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		if number++; number >= first && len(line) >= room {
			return true
		}
	}
	return false
}
