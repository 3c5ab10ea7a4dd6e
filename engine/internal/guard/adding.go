package guard

import (
	"fmt"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

var (
	textFile   = pattern(`\.(md|txt|rst|[ct]sv|log)$`)
	definition = pattern(`(?m)^[ \t]*(?:export |pub |async )*(?:def|class|func|function|fn) +(\w+)`)
)

func (r request) onlyAdds() bool { return r.extend && !r.alter }

// lostWhileAdding objects when the user only wants more, and a change would take a function, a class or a line of text away.
func (s *Set) lostWhileAdding(session journal.Session, change tools.Change) Verdict {
	if !s.request.onlyAdds() || s.request.mayRewrite(change.Path) {
		return Verdict{}
	}
	lost := lostDefinition(change)
	if lost == "" && s.request.atEnd && textFile().MatchString(change.Path) {
		lost = lostLine(change)
	}
	if lost == "" {
		return Verdict{}
	}
	s.runs.appendNext = session.Task.Spent.Rounds + 1
	return Verdict{
		Guard: "damage", Note: fmt.Sprintf("this would remove %.80q from %s", lost, change.Path),
		Hint: fmt.Sprintf("Not written: this would remove %.80q, which must stay. To add to %s, use write_file with append set to true, and only the new part as content.", lost, change.Path),
	}
}

func lostDefinition(change tools.Change) string {
	stays := map[string]bool{}
	for _, found := range definition().FindAllStringSubmatch(string(change.New), -1) {
		stays[found[1]] = true
	}
	for _, found := range definition().FindAllStringSubmatch(string(change.Old), -1) {
		if !stays[found[1]] {
			return strings.TrimSpace(found[0])
		}
	}
	return ""
}

// lostLine returns the first line that is not in the new text, even as the start of a longer one.
func lostLine(change tools.Change) string {
	rest := string(change.New)
	for line := range strings.Lines(string(change.Old)) {
		line = strings.TrimRight(strings.TrimSpace(line), ".")
		var found bool
		if _, rest, found = strings.Cut(rest, line); !found {
			return line
		}
	}
	return ""
}
