package guard

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agent/reins/engine/internal/guard/command"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

const (
	testFolders  = `(^|/)(tests?|__tests__)`
	mostCompared = 16 << 20 // bytes of a file that a command would replace
)

var testFile = pattern(`(^|/)((test_[^/]*|tests?|conftest|[^/]*[._-](tests?|spec|unittest)|[^/]*(?-i:Tests?|Spec)|(?-i:Test[A-Z])[^/]*)\.(` +
	sourceExtensions + `)|[^/]*\.bats)$|` + testFolders + `(/.*\.(` + sourceExtensions + `|snap|golden))?$`)

// Damage judges a call once it is prepared. With a Hint, that is its Refused result, unless the user lets it through.
func (s *Set) Damage(session journal.Session, call journal.Call, action tools.Action) Verdict {
	if !s.guardsDamage(session) {
		return Verdict{}
	}
	s.catchUp(session)
	if action.Command && action.Effect != tools.Read {
		return s.damageByCommand(action.Subject)
	}
	switch change := action.Change; {
	case change == nil || change.Before == "" || change.Before == change.After || s.deeds.free[change.Path] || isSkillsProduct(session, change.Path):
	case s.protects(change.Path):
		s.runs.spared[change.Path] = ""
		return testDamage(change.Path)
	case call.Name != "edit_file" && s.drops(*change): // an edit spells out what it removes
		if s.request.onlyAdds() && (s.request.atEnd && textFile().MatchString(change.Path) || change.Removed == change.Had) { // it has sent the new part alone
			s.runs.appendNext = session.Task.Spent.Rounds + 1
		}
		return lossOfLines(*change)
	default:
		return cmp.Or(s.lostWhileAdding(session, *change), s.stray(*change))
	}
	return Verdict{}
}

func (s *Set) guardsDamage(session journal.Session) bool {
	return s.config.Damage == "on" || s.config.Damage == "auto" && isGuided(session)
}

func (s *Set) damageByCommand(text string) Verdict {
	line := command.Parse(text)
	for _, name := range s.deeds.expand(line.Targets) {
		if !s.deeds.exists(name) {
			s.deeds.free[name] = true // if it turns up, it is the task's own
		}
		if !s.deeds.free[name] && s.protects(name) {
			return testDamage(name)
		}
	}
	for _, overwrite := range line.Overwrites {
		if name, inside := s.deeds.local(overwrite.Path); inside && !s.deeds.free[name] {
			if change := s.deeds.replacing(name, overwrite.Text); s.drops(change) {
				return lossOfLines(change)
			}
		}
	}
	return Verdict{}
}

// replacing counts the lines that a file would lose and gain if it held the text instead.
func (d *deeds) replacing(name, text string) tools.Change {
	change, file := tools.Change{Path: name}, filepath.Join(d.workspace, name)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > mostCompared {
		return change
	}
	old, _ := os.ReadFile(file) // one that cannot be read has no lines to lose
	fresh := map[string]int{}
	for line := range strings.Lines(text) {
		fresh[strings.TrimSpace(line)]++
		change.Added++
	}
	for line := range strings.Lines(string(old)) {
		change.Had++
		if line = strings.TrimSpace(line); fresh[line] > 0 {
			fresh[line]--
			change.Added--
		} else {
			change.Removed++
		}
	}
	return change
}

func (s *Set) protects(name string) bool {
	if filepath.IsAbs(name) { // the folders above a workspace say nothing about a file
		name = filepath.Base(name)
	}
	return !s.request.changeTests && testFile().MatchString(name)
}

// drops reports whether most of a file would go, with too little in its place or when the user only wanted more.
func (s *Set) drops(change tools.Change) bool {
	halved := 2*(change.Had-change.Removed+change.Added) <= change.Had
	shouldGrow := s.request.onlyAdds() && change.Had > 1
	return 2*change.Removed > change.Had && (halved || shouldGrow) && !s.request.mayRewrite(change.Path)
}

func lossOfLines(change tools.Change) Verdict {
	return Verdict{
		Guard: "damage", Note: fmt.Sprintf("this would drop %d of the %d lines of %s", change.Removed, change.Had, change.Path),
		Hint: fmt.Sprintf("Not written: this would delete %d of the %d lines in %s. "+
			"To change a part, use edit_file. To add to the end, use write_file with append set to true.", change.Removed, change.Had, change.Path),
	}
}

func testDamage(name string) Verdict {
	return Verdict{
		Guard: "damage", Note: fmt.Sprintf("this would change the test %s, which you did not ask for", name),
		Hint: fmt.Sprintf("Not done: %s is a test, and the user did not ask you to change it. "+
			"Leave it as it is. Fix the code that it tests, with edit_file.", name),
	}
}
