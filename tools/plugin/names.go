package plugin

import (
	"cmp"
	"strconv"
	"strings"

	"agent/reins/tools/internal/clip"
)

const (
	longestName   = 64
	longestPrefix = 20
)

// prefixFor ends in the only two underscores in a row that it has, so no two plugins can make the same name.
func prefixFor(plugin string, taken map[string]bool) string {
	name := cmp.Or(safe(plugin), "plugin")
	if name[0] < 'A' { // some servers want a letter first
		name = "p" + name
	}
	return claim(name, longestPrefix, taken) + "__"
}

// toolNames has a name for each of a server's. Those that need no change are served first, so that they get none.
func toolNames(prefix string, theirs []string) []string {
	ours, taken, room := make([]string, len(theirs)), map[string]bool{}, longestName-len(prefix)
	for _, unchanged := range []bool{true, false} {
		for i, name := range theirs {
			if made := cmp.Or(safe(name), "tool"); unchanged == (made == name && len(name) <= room) {
				ours[i] = prefix + claim(made, room, taken)
			}
		}
	}
	return ours
}

// safe joins the runs of letters, digits and hyphens with single underscores.
func safe(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}), "_")
}

// claim cuts a name to fit, and numbers it if it is taken.
func claim(name string, room int, taken map[string]bool) string {
	for n, suffix := 2, ""; ; n++ {
		if candidate := strings.TrimRight(clip.Head(name, room-len(suffix)), "_") + suffix; !taken[candidate] {
			taken[candidate] = true
			return candidate
		}
		suffix = "_" + strconv.Itoa(n)
	}
}
