package worktree

import (
	"strings"
)

// longestDiff is how many bytes of one file's diff are kept for reading. All of it is applied.
const longestDiff = 1 << 20

// File is the change to one file.
type File struct {
	Path           string
	Diff           string // its hunks
	Note           string // what they do not show
	Added, Removed int
}

// filesIn splits git's patch. names are its files in order, each ended by a NUL.
func filesIn(patch, names string) (files []File) {
	var path, lastTitle string
	for _, section := range strings.Split("\n"+patch, "\ndiff --git ")[1:] {
		head, hunks, hasHunks := strings.Cut(section, "\n@@")
		if title, _, _ := strings.Cut(head, "\n"); title != lastTitle { // a file that changes its kind has two sections
			path, names, _ = strings.Cut(names, "\x00")
			lastTitle = title
		}
		file, notes := File{Path: path, Added: strings.Count(hunks, "\n+"), Removed: strings.Count(hunks, "\n-")}, notesIn(head)
		if len(hunks) > longestDiff {
			notes = append(notes, "too long to show")
		} else if hasHunks {
			file.Diff = "@@" + strings.TrimSuffix(hunks, "\n") + "\n"
		}
		file.Note = strings.Join(notes, ", ")
		files = append(files, file)
	}
	return files
}

func notesIn(head string) (notes []string) {
	for line := range strings.SplitSeq(head, "\n") {
		switch {
		case line == "new file mode 120000":
			notes = append(notes, "new link")
		case strings.HasSuffix(line, " 160000"):
			notes = append(notes, "a repository of its own, whose files are neither applied nor kept")
		case strings.HasPrefix(line, "new file"):
			notes = append(notes, "new")
		case strings.HasPrefix(line, "deleted file"):
			notes = append(notes, "deleted")
		case strings.HasPrefix(line, "rename from "):
			notes = append(notes, "renamed"+strings.TrimPrefix(line, "rename"))
		case strings.HasPrefix(line, "new mode"):
			notes = append(notes, line)
		case strings.HasPrefix(line, "Binary files"):
			notes = append(notes, "binary")
		}
	}
	return notes
}
