package mention

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// File is a file that a message names after an @.
type File struct {
	Name  string
	Range string // as typed after the name and a colon, such as 10-20; "" for the whole file
}

// rangeStart takes in more than a range can be, so that a mistyped one is reported and not read as a shorter one.
var rangeStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^:(\d[\w–-]*)`) })

// rangeAt returns the range that follows a name, if any.
func rangeAt(after string) string {
	if !strings.HasPrefix(after, ":") {
		return ""
	}
	if found := rangeStart().FindStringSubmatch(after); found != nil {
		return found[1]
	}
	return ""
}

// Lines returns the first and the last line of the range, or zeros for the whole file.
func (f File) Lines() (first, last int, err error) {
	if f.Range == "" {
		return 0, 0, nil
	}
	from, to, hasEnd := strings.Cut(strings.Replace(f.Range, "–", "-", 1), "-")
	if !hasEnd {
		to = from
	}
	const bits = 31 // so that a count of lines fits an int anywhere
	start, startErr := strconv.ParseUint(from, 10, bits)
	end, endErr := strconv.ParseUint(to, 10, bits)
	if startErr != nil || endErr != nil || start < 1 || end < start {
		return 0, 0, fmt.Errorf("@%s:%.30s names no lines; count from 1 and put the lower number first, as in @%[1]s:10-20 or @%[1]s:10", f.Name, f.Range)
	}
	return int(start), int(end), nil
}
