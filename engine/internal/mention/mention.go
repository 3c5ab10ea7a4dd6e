// Package mention finds the files that a message names: after an @ (mention.go), perhaps with a range
// of lines (lines.go), or by a plain path (named.go).
package mention

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agent/reins/engine/internal/lists"
	"agent/reins/engine/internal/model/fence"
	"agent/reins/tools"
)

const (
	longestMention = 1024   // bytes
	mostGuesses    = 20_000 // at the names in one message, each of which costs a system call
)

// Attached returns the files that a message names after an @, in order. A name with spaces is in quotes,
// or has a backslash before each, as a terminal writes a file that is dropped on it.
func Attached(message, workspace string) []File {
	files, _ := findMentions(message, workspace, func(info fs.FileInfo) bool { return info.Mode().IsRegular() })
	return files
}

// Missing returns the names after an @ in a message that are neither a file nor a folder, so that nothing
// would be read for them. One that is called like a function is taken for code.
func Missing(message, workspace string) []string {
	_, missing := findMentions(message, workspace, func(fs.FileInfo) bool { return true })
	return missing
}

// findMentions sorts the names after an @ by whether something wanted is there.
func findMentions(message, workspace string, wanted func(fs.FileInfo) bool) (found []File, missing []string) {
	message = withoutCodeBlocks(message)
	guesses := 0
	isThere := func(file File) bool {
		guesses++
		info, err := os.Stat(Path(workspace, tools.ExpandHome(file.Name)))
		return err == nil && wanted(info)
	}
	for at := 0; at < len(message) && guesses < mostGuesses; at++ {
		if !Opens(message, at) {
			continue
		}
		guesses++
		rest := message[at+1 : min(len(message), at+1+longestMention)]
		readings := readingsOf(rest)
		if i := slices.IndexFunc(readings, isThere); i >= 0 {
			found = append(found, readings[i])
		} else if name := likeliest(readings); !strings.HasPrefix(rest, name+"(") {
			missing = append(missing, name)
		}
	}
	return lists.Distinct(found), lists.Distinct(missing)
}

// withoutCodeBlocks leaves out what stands between Markdown fences: it is quoted, so an @ in it is not the user's.
func withoutCodeBlocks(message string) string {
	var outside strings.Builder
	open := 0 // the length of the fence that opened the block
	for line := range strings.Lines(message) {
		switch _, ticks, language := fence.Parse(line); {
		case open == 0 && ticks > 0:
			open = ticks
		case open == 0:
			outside.WriteString(line)
		case ticks >= open && language == "":
			open = 0
		}
	}
	return outside.String()
}

// likeliest is the shortest reading that has an extension, or else the shortest.
func likeliest(readings []File) string {
	for _, file := range slices.Backward(readings) {
		if filepath.Ext(file.Name) != "" {
			return file.Name
		}
	}
	return readings[len(readings)-1].Name
}

// Opens reports whether text[at] is an @ that may name a file for the model: not one inside an address or a path.
func Opens(text string, at int) bool {
	return text[at] == '@' && (at == 0 || !isWordPart(rune(text[at-1])) && !strings.ContainsRune(`@/\`, rune(text[at-1])))
}

// readingsOf lists the names that a text may begin with, longest first, so that one that only looks like a name with a range
// wins. Punctuation may follow one, or a script with no spaces.
func readingsOf(text string) (names []File) {
	for _, quote := range []string{`"`, "'"} {
		if rest, quoted := strings.CutPrefix(text, quote); quoted {
			name, after, _ := strings.Cut(rest, quote)
			names = []File{{name, rangeAt(after)}}
			if colon := strings.LastIndexByte(name, ':'); colon > 0 && rangeAt(name[colon:]) == name[colon+1:] && colon+1 < len(name) {
				names = append(names, File{name[:colon], name[colon+1:]})
			}
			return names
		}
	}
	var name strings.Builder
	for i, r := range text {
		if r == '\\' && strings.HasPrefix(text[i+1:], " ") {
			continue
		}
		if r <= ' ' && !strings.HasSuffix(text[:i], `\`) {
			break
		}
		if !isWordPart(r) && name.Len() > 0 && (i+1 == len(text) || !strings.ContainsRune("./-", r) || !isWordPart(rune(text[i+1]))) {
			names = append(names, File{name.String(), rangeAt(text[i:])})
		}
		name.WriteRune(r)
	}
	names = append(names, File{Name: name.String()})
	slices.Reverse(names)
	return names
}

func isWordPart(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_')
}
