package acp

import (
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agent/reins/ui/internal/cells"
)

const noNewline = `\ No newline at end of file`

// hunk is one changed part of a file, with the lines around it.
type hunk struct {
	line          int64 // where it starts, after the change
	before, after []string
}

func isCreation(unified string) bool { return strings.HasPrefix(unified, "--- /dev/null\n") }

// addDiff sends each hunk as an old and a new text. The files themselves are not sent, since only the diff is masked.
func (c *toolCall) addDiff(path, unified string, isNew bool) {
	hunks, remarks := parseDiff(unified)
	for _, h := range hunks {
		diff := sdk.ToolDiffContent(path, strings.Join(h.after, ""), strings.Join(h.before, ""))
		if isNew {
			diff.Diff.OldText = nil
		}
		c.content = append(c.content, diff)
		c.locations = append(c.locations, sdk.ToolCallLocation{Path: path, Line: &h.line})
	}
	for _, remark := range remarks {
		c.addText(cells.Reveal(path + ": " + remark))
	}
}

// parseDiff reads one file's unified diff. A remark says what no line can, such as that the rest is left out.
func parseDiff(unified string) (hunks []*hunk, remarks []string) {
	var h *hunk
	var sides []*[]string // those that took the last line
	for line := range strings.Lines(unified) {
		switch {
		case strings.HasPrefix(line, "@@"):
			h = &hunk{}
			_, after, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(after, "%d", &h.line) // it is 0 too for a file that is left empty
			h.line, hunks = max(h.line, 1), append(hunks, h)
			continue
		case strings.TrimSpace(line) == noNewline && line[0] == '\\':
			for _, side := range sides {
				last := &(*side)[len(*side)-1]
				*last = strings.TrimSuffix(*last, "\n")
			}
			continue
		case line[0] == '\\':
			remarks = append(remarks, strings.TrimSpace(line[1:]))
			continue
		case h == nil: // the header
			continue
		case line[0] == '-':
			sides = []*[]string{&h.before}
		case line[0] == '+':
			sides = []*[]string{&h.after}
		default:
			sides = []*[]string{&h.before, &h.after}
		}
		for _, side := range sides {
			*side = append(*side, revealLine(line[1:]))
		}
	}
	return hunks, remarks
}

// revealLine writes out what would not show, but leaves a Windows line end to the editor.
func revealLine(line string) string {
	if text, found := strings.CutSuffix(line, "\r\n"); found {
		return cells.Reveal(text) + "\r\n"
	}
	return cells.Reveal(line)
}
