package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"agent/reins/tools"
	"agent/reins/tools/internal/document"
	"agent/reins/tools/internal/textfile"
)

type writeArguments struct {
	Path    string `json:"path"`
	Content string `json:"content" jsonschema:"The whole content"`
	Append  bool   `json:"append,omitempty" jsonschema:"Add content to the end instead"`
}

func prepareWrite(ctx context.Context, env callEnv, args writeArguments) (tools.Action, error) {
	return prepareChange(ctx, env, args.Path, false, func(old original) (revision, error) {
		next, err := applyWrite(old, args)
		next.whole = !args.Append
		if err == nil && next.whole {
			err = old.checkSeen(env, next)
		}
		return next, err
	})
}

// applyWrite returns the file with the call's content, in the file's own encoding and line endings.
func applyWrite(old original, args writeArguments) (revision, error) {
	switch {
	case len(args.Content) > maxChangeSize, args.Append && len(old.Text)+len(args.Content) > maxChangeSize:
		return revision{}, tooLargeError(old.target)
	case args.Append && args.Content == "":
		return revision{}, errors.New("content is empty, so nothing was added. Put the text to add in content.")
	case len(old.Bytes()) == 0:
		return revision{File: textfile.New(args.Content)}, nil
	}
	content := textfile.LF(strings.TrimPrefix(args.Content, "\uFEFF"))
	if !args.Append {
		content = unnumberCopy(old.Text, content)
	}
	if err := old.checkEncodable(content); err != nil {
		return revision{}, err
	}
	if args.Append {
		return old.apply(slices.Values([]udiff.Edit{appendEdit(old.Text, content)}))
	}
	return old.apply(slices.Values(udiff.Lines(old.Text, content)))
}

// appendEdit adds content after text, starting on a new line. If text ended with a newline, the result does too.
func appendEdit(text, content string) udiff.Edit {
	switch ended := strings.HasSuffix(text, "\n"); {
	case text == "" || content == "":
	case !ended && !strings.HasPrefix(content, "\n"):
		content = "\n" + content
	case ended && !strings.HasSuffix(content, "\n"):
		content += "\n"
	}
	return udiff.Edit{Start: len(text), End: len(text), New: content}
}

// seenContent is how much the model has seen of one version of a file.
type seenContent struct {
	hash  string
	whole bool
	reads []tools.Shown
}

// seenContentOf adds up what the model has seen of the latest version of a file that it was shown.
func seenContentOf(path string, history []tools.Shown) (known seenContent) {
	for _, shown := range history {
		switch {
		case shown.Path != path:
		case shown.From != "":
			known = seenContent{hash: shown.Hash, whole: known.whole && known.hash == shown.From}
		case shown.First == 0:
			known = seenContent{hash: shown.Hash, whole: true}
		default:
			if known.hash != shown.Hash {
				known = seenContent{hash: shown.Hash}
			}
			known.reads = append(known.reads, shown)
			known.whole = known.whole || known.firstUnread() > shown.Lines
		}
	}
	return known
}

func (k seenContent) firstUnread() int {
	line := 1
	for _, read := range slices.SortedFunc(slices.Values(k.reads), func(a, b tools.Shown) int { return cmp.Compare(a.First, b.First) }) {
		if read.First <= line {
			line = max(line, read.Last+1)
		}
	}
	return line
}

// checkSeen refuses to replace a whole file if that would drop content that the model has not seen.
func (o original) checkSeen(env callEnv, next revision) error {
	if env.Shown == nil || keepsLines(o.Text, next.Text) {
		return nil
	}
	known := seenContentOf(o.target.Name, env.Shown())
	changed := known.hash != o.hash && (known.whole || len(known.reads) > 0)
	if known.hash != o.hash {
		known = seenContent{}
	}
	if known.whole {
		return nil
	}
	var needs []string
	problem, way := "you have not read it", "first read it with read_file"
	switch {
	case document.IsPDF(o.Bytes()):
		return fmt.Errorf("Nothing was written: %s is a PDF, and all but its text would be lost. Write to another path.", o.target.Name)
	case document.IsNotebook(o.Bytes()) && strings.Contains(o.Text, `"nbformat"`):
		return fmt.Errorf("Nothing was written: %s is a notebook, and its outputs and metadata would be lost. "+
			"To change a cell, use edit_file. Otherwise write to another path.", o.target.Name)
	case o.secret: // the other cases tell something of its content
		problem = "you have not read all of it as it is now"
	case hasUnreadableLine(o.Text, known.firstUnread(), env.TextLimit()):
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
		"To change a part, use edit_file. To add to the end, use write_file with append set to true. To replace it all, %s.", o.target.Name, problem, way)
	return tools.Refusal{Err: err, Needs: needs}
}

// keepsLines reports whether each line of old that is not blank is a line of next, in the same order.
func keepsLines(old, next string) bool {
	rest := strings.Split(next, "\n")
	for line := range strings.SplitSeq(old, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		i := slices.Index(rest, line)
		if i < 0 {
			return false
		}
		rest = rest[i+1:]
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
