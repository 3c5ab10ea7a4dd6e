package guard

import (
	"fmt"
	"path"
	"slices"

	"agent/reins/engine/internal/check"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

const damageKey = "damage"

// Damage judges a file tool's change once it is prepared. With a Hint, that is its Refused result, unless the user lets it through.
// It objects once for each file, so a model that means it can go on. The form is asked for only if it matters.
func (s *Set) Damage(session journal.Session, call journal.Call, change *tools.Change, request func() journal.Request) Verdict {
	if change == nil || change.Removed == 0 || !s.guardsDamage(session) || s.raised["damage "+change.Path] || isTasksOwn(session, change.Path) {
		return Verdict{}
	}
	verdict := Verdict{Guard: damageKey}
	switch {
	case check.IsTest(change.Path) && len(check.LostLines(change.Old, change.New)) > 0:
		if !request().KeepsTests() {
			return Verdict{}
		}
		verdict.Note = fmt.Sprintf("this would change the test %s, which you did not ask for", change.Path)
		verdict.Hint = fmt.Sprintf("Not done: %s is a test, and the user did not ask you to change it. "+
			"Leave it as it is. Fix the code that it tests, with edit_file.", change.Path)
	case call.Name != "edit_file" && dropsMost(*change): // an edit spells out what it removes
		verdict.Note = fmt.Sprintf("this would drop %d of the %d lines of %s", change.Removed, change.Had, change.Path)
		verdict.Hint = fmt.Sprintf("Not written: this would delete %d of the %d lines in %s. To change a part, use edit_file. "+
			"To add to the end, use write_file with append set to true. If those lines should go, make this call again.", change.Removed, change.Had, change.Path)
	default:
		return Verdict{}
	}
	s.raised["damage "+change.Path] = true
	return verdict
}

func (s *Set) guardsDamage(session journal.Session) bool {
	return s.config.Damage == "on" || s.config.Damage == "auto" && session.Task.Mode == "guided"
}

// isTasksOwn reports whether the task made a file, or has a skill that is there to write it.
func isTasksOwn(session journal.Session, name string) bool {
	first := slices.IndexFunc(session.Changes, func(change journal.Change) bool { return change.Path == name })
	return first >= 0 && !session.Changes[first].Before.Exists() || slices.ContainsFunc(session.TaskSkills(), func(loaded journal.Skill) bool {
		return slices.ContainsFunc(loaded.Checks.Files, func(file string) bool { return path.Clean(file) == name })
	})
}

// dropsMost reports whether most of a file would go, with too little in its place.
func dropsMost(change tools.Change) bool {
	return 2*change.Removed > change.Had && 2*(change.Had-change.Removed+change.Added) <= change.Had
}
