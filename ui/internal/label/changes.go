package label

import (
	"fmt"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
)

// Changed is the size of some changes: "3 files +10 −2, 1 unsure, git". It is empty if there are none to show.
func Changed(tally journal.Tally) string {
	var parts []string
	if tally.Files > 0 {
		files := Plural(tally.Files, "file")
		if tally.Added > 0 {
			files += fmt.Sprintf(" +%d", tally.Added)
		}
		if tally.Removed > 0 {
			files += fmt.Sprintf(" −%d", tally.Removed)
		}
		parts = append(parts, files)
	}
	if tally.Unsure > 0 && tally.Unsure == tally.Files {
		parts = append(parts, "unsure")
	} else if tally.Unsure > 0 {
		parts = append(parts, fmt.Sprintf("%d unsure", tally.Unsure))
	}
	if tally.Git {
		parts = append(parts, "git")
	}
	return strings.Join(parts, ", ")
}

// Beside puts a dot between two notes, of which either may be empty.
func Beside(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + " · " + second
}

var pathBreaks = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// Path is a path on one line, with whatever would not show written as an escape.
func Path(path string) string {
	return pathBreaks.Replace(cells.Reveal(path))
}

// FirstPaths names the first few paths, and counts the rest.
func FirstPaths(paths []string, most int) string {
	const width = 100
	named := make([]string, min(len(paths), most))
	for i := range named {
		named[i] = End(Path(paths[i]), width)
	}
	if more := len(paths) - most; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(named, ", "), more)
	}
	return strings.Join(named, ", ")
}

// Lines counts what a change added and removed: "+2 −1".
func Lines(theme *themes.Theme, added, removed int) string {
	var counts []string
	if added > 0 {
		counts = append(counts, theme.Added.Render(fmt.Sprintf("+%d", added)))
	}
	if removed > 0 {
		counts = append(counts, theme.Removed.Render(fmt.Sprintf("−%d", removed)))
	}
	return strings.Join(counts, " ")
}

// Plural counts things whose plural takes an s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
