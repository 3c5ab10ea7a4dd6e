package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MissingMentions returns the names after an @ in a message that are neither a file nor a folder, so that nothing
// would be read for them. One that is called like a function is taken for code.
func MissingMentions(message, workspace string) (names []string) {
	guesses := 0
	exists := func(name string) bool {
		guesses++
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(name, "~/") {
			name = home + name[1:]
		}
		_, err := os.Stat(inWorkspace(workspace, name))
		return err == nil
	}
	for at := 0; at < len(message) && guesses < mostGuesses; at++ {
		if !OpensMention(message, at) {
			continue
		}
		rest := message[at+1 : min(len(message), at+1+longestMention)]
		readings := readingsOf(rest)
		if slices.ContainsFunc(readings, exists) {
			continue
		}
		slices.Reverse(readings)
		name := readings[max(0, slices.IndexFunc(readings, func(r string) bool { return filepath.Ext(r) != "" }))]
		if !strings.HasPrefix(rest, name+"(") {
			names = append(names, name)
		}
	}
	return distinct(names)
}
