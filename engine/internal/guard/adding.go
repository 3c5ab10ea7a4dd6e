package guard

import (
	"fmt"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

var definition = pattern(`(?m)^[ \t]*(?:export |pub |async )*(?:def|class|func|function|fn) +(\w+)`)

func (r request) onlyAdds() bool { return r.extend && !r.alter }

// lostDefinition objects when the user only wants more, and a change would take a function or a class away.
func (s *Set) lostDefinition(session journal.Session, change tools.Change) Verdict {
	if !s.request.onlyAdds() || s.request.mayRewrite(change.Path) {
		return Verdict{}
	}
	stays := map[string]bool{}
	for _, found := range definition().FindAllStringSubmatch(string(change.New), -1) {
		stays[found[1]] = true
	}
	for _, found := range definition().FindAllStringSubmatch(string(change.Old), -1) {
		if name := strings.TrimSpace(found[0]); !stays[found[1]] {
			s.appendNext = session.Task.Spent.Rounds + 1
			return Verdict{
				Guard: "damage", Note: fmt.Sprintf("this would remove %q from %s", name, change.Path),
				Hint: fmt.Sprintf("Not written: this would remove %q, which must stay. To add to %s, use write_file with append set to true, and only the new part as content.", name, change.Path),
			}
		}
	}
	return Verdict{}
}
