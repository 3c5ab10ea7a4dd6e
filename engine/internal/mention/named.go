package mention

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"agent/reins/engine/internal/lists"
)

// mostScanned is how many bytes of a message are searched for names.
const mostScanned = 8 << 10

var pathLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w./-]*\w`) })

// Words returns the words at the start of a message that could be a path or a tool's name.
func Words(message string) []string {
	return pathLike().FindAllString(message[:min(len(message), mostScanned)], -1)
}

// Named returns the files that a message names: by their path, or by the last part of a listed one.
func Named(message, workspace string, listed []string) (named []string) {
	message = strings.ReplaceAll(message[:min(len(message), mostScanned)], workspace+"/", "")
	for _, word := range Words(message) {
		if info, err := os.Stat(Path(workspace, word)); err == nil && info.Mode().IsRegular() {
			named = append(named, path.Clean(word))
		} else if !isPlainWord(word) {
			named = append(named, called(word, listed)...)
		}
	}
	for _, file := range listed { // those with spaces, or in a script that has none
		if pathLike().FindString(file) != file && strings.Contains(message, file) {
			named = append(named, file)
		}
	}
	return lists.Distinct(named)
}

// commonExtensions tell the name of a file that is not there yet from code such as os.path.
var commonExtensions = strings.Fields(".txt .md .rst .csv .tsv .json .jsonl .yaml .yml .toml .ini .xml .html .css .svg .sql .sh .py .go .js .ts .jsx .tsx .rs .rb .java .c .h .cpp")

// Absent returns the files that a message names in the workspace, and that are not there. named is those that are.
func Absent(message, workspace string, named []string) (absent []string) {
	for _, word := range Words(strings.ReplaceAll(message, workspace+"/", "")) {
		if extension := path.Ext(word); !slices.Contains(commonExtensions, extension) || word == extension || !filepath.IsLocal(word) {
			continue
		}
		isNamed := slices.ContainsFunc(named, func(file string) bool { return strings.HasSuffix(file, word) })
		if _, err := os.Lstat(Path(workspace, word)); err != nil && !isNamed {
			absent = append(absent, path.Clean(word))
		}
	}
	return lists.Distinct(absent)
}

// isPlainWord keeps "run" or "test" in a sentence from naming a script in some folder.
func isPlainWord(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) })
}

// UnderTest returns the listed files that the named tests are named after.
func UnderTest(named, listed []string) (subjects []string) {
	untested := strings.NewReplacer("test_", "", "_test", "", ".test", "", ".spec", "", "_spec", "", "Test.", ".")
	for _, name := range named {
		if subject := untested.Replace(path.Base(name)); subject != path.Base(name) {
			subjects = append(subjects, called(subject, listed)...)
		}
	}
	return subjects
}

// called returns the one listed file with this last part, if there is only one.
func called(base string, listed []string) []string {
	if same := slices.DeleteFunc(slices.Clone(listed), func(file string) bool { return path.Base(file) != base }); len(same) == 1 {
		return same
	}
	return nil
}

// Path is where a name leads from the workspace.
func Path(workspace, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(workspace, name)
}
