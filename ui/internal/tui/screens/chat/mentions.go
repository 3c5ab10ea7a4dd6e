package chat

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/spelling"
)

// mentionAtEnd returns the @ and the name that a line ends in, or "". Only an open quote lets it hold spaces.
func mentionAtEnd(line string) string {
	const longest = 1024
	for at := len(line) - 1; at >= max(0, len(line)-longest); at-- {
		if !engine.OpensMention(line, at) {
			continue
		}
		if name, quoted := strings.CutPrefix(line[at+1:], `"`); quoted && strings.Contains(name, `"`) || !quoted && strings.Contains(name, " ") {
			return ""
		}
		return line[at:]
	}
	return ""
}

func fileSuggestions(names []string) (items []suggestion) {
	for _, name := range names {
		quote, folder := "", strings.HasSuffix(name, "/")
		if strings.ContainsAny(name, ` '"`) {
			if quote = `"`; strings.Contains(name, quote) {
				quote = "'"
			}
		}
		text := "@" + quote + name
		if !folder {
			text += quote + " "
		}
		items = append(items, suggestion{text: text, label: name, isFolder: folder})
	}
	return items
}

const (
	maxExtension = len(".swift")
	maxNameWidth = 60 // cells

	// These bound the work, which is done between two keys.
	maxMissing       = 20
	maxFolderEntries = 2000
)

// mentionWarning questions the first @name that is no file, yet has an extension or is spelt nearly like a file. Any other may be a person or a package.
func mentionWarning(text, workspace string) string {
	missing := engine.MissingMentions(text, workspace)
	for _, name := range missing[:min(len(missing), maxMissing)] {
		none := fmt.Sprintf("There is no file %s", cells.Cut(cells.Line(name), maxNameWidth))
		if near := similarFile(name, workspace); near != "" {
			return fmt.Sprintf("%s. Did you mean %s?", none, cells.Line(near))
		}
		if n := utf8.RuneCountInString(filepath.Ext(name)); n > len(".") && n <= maxExtension {
			return fmt.Sprintf("%s; %s.", none, completeKey.Hint("after a name completes it"))
		}
	}
	return ""
}

// similarFile looks for a near miss in the name's own folder.
func similarFile(name, workspace string) string {
	folder, base := filepath.Split(name)
	place := folder
	if !filepath.IsAbs(place) {
		place = filepath.Join(workspace, folder)
	}
	dir, err := os.Open(place + string(filepath.Separator) + ".") // which fails for a pipe, where opening would wait
	if err != nil {
		return ""
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(maxFolderEntries) // what it could read will do
	entries = slices.DeleteFunc(entries, os.DirEntry.IsDir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	if near := spelling.Nearest(base, names); near != "" {
		return folder + near
	}
	return ""
}
