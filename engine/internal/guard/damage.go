package guard

import (
	"bytes"
	"fmt"
	"path"
	"slices"

	"agent/reins/engine/internal/check"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/outline"
)

const damageKey = "damage"

// maxBreakages is how often a change to one file is refused for its syntax. Some changes take several edits, and do not parse in between.
const maxBreakages = 2

// damage is the guard that refuses a file tool's change that would lose work or break the file. A small model seldom mends either.
type damage struct {
	objected  map[string]bool // by path
	doubled   map[string]bool
	breakages map[string]int
}

func newDamage() damage {
	return damage{objected: map[string]bool{}, doubled: map[string]bool{}, breakages: map[string]int{}}
}

func guardsDamage(config Config, session journal.Session) bool {
	return config.Damage == "on" || config.Damage == "auto" && session.Task.Mode == "guided"
}

// judgeLoss objects to changing a test, to dropping most of a file, or to an addition that takes a function away.
// It objects once for each file, so a model that means it can go on.
func (d *damage) judgeLoss(session journal.Session, call journal.Call, change tools.Change, request func() journal.Request) Verdict {
	if change.Removed == 0 || d.objected[change.Path] || belongsToTask(session, change.Path) {
		return Verdict{}
	}
	verdict, lost := Verdict{Guard: damageKey}, lostFunction(change)
	switch {
	case check.IsTest(change.Path) && len(check.LostLines(change.Old, change.New)) > 0 && request().KeepsTests():
		verdict.Note = fmt.Sprintf("this would change the test %s, which you did not ask for", change.Path)
		verdict.Hint = fmt.Sprintf("Not done: %s is a test, and the user did not ask you to change it. "+
			"Leave it as it is. Fix the code that it tests.", change.Path)
	case call.Name != "edit_file" && call.Name != "edit_function" && dropsMost(change): // an edit names what it removes
		verdict.Note = fmt.Sprintf("this would drop %d of the %d lines of %s", change.Removed, change.Had, change.Path)
		verdict.Hint = fmt.Sprintf("Not written: this would delete %d of the %d lines in %s. To change a part, use edit_file. "+
			"To add to the end, use write_file with append set to true. If those lines should go, make this call again.", change.Removed, change.Had, change.Path)
	case lost != "" && request().OnlyAdds():
		verdict.Note = fmt.Sprintf("this would remove %s from %s, where you asked for an addition", lost, change.Path)
		verdict.Hint = fmt.Sprintf("Not done: this would remove %s, which must stay. To add a function, use edit_function with the new name.", lost)
	default:
		return Verdict{}
	}
	d.objected[change.Path] = true
	return verdict
}

// judgeCopy objects, once for each file, to an addition that the file already has: the change that has just been made, or the file itself.
func (d *damage) judgeCopy(session journal.Session, call journal.Call, change tools.Change) Verdict {
	if change.Removed > 0 || d.doubled[change.Path] {
		return Verdict{}
	}
	verdict := Verdict{Guard: damageKey, Note: fmt.Sprintf("this would add to %s what it already has", change.Path)}
	switch {
	case hasJustMade(session, call):
		verdict.Hint = "Not done: you have just made that change. Go on with the rest of the request, or answer."
	case appendsItself(change):
		verdict.Hint = fmt.Sprintf("Not written: %s would have its text twice. Append only the new lines, or leave out append to replace the file.", change.Path)
	default:
		return Verdict{}
	}
	d.doubled[change.Path] = true
	return verdict
}

// hasJustMade reports whether the step before a call, for the same message or part, was the same call and changed a file.
func hasJustMade(session journal.Session, call journal.Call) bool {
	for _, step := range slices.Backward(session.Steps[session.JobStart:]) {
		if step.ID != call.ID {
			return step.Changed() && digestOf(step.Call) == digestOf(call)
		}
	}
	return false
}

// appendsItself reports whether what is added at a file's end begins with the file's first line, and repeats at least half of its lines.
func appendsItself(change tools.Change) bool {
	added, isAppended := bytes.CutPrefix(change.New, change.Old)
	firstLine := func(text []byte) []byte {
		line, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
		return line
	}
	return isAppended && change.Had > 1 && bytes.Equal(firstLine(added), firstLine(change.Old)) &&
		2*len(check.LostLines(change.Old, added)) <= len(check.LostLines(change.Old, nil))
}

// belongsToTask reports whether the task made a file, or has a skill that is there to write it.
func belongsToTask(session journal.Session, name string) bool {
	first := slices.IndexFunc(session.Changes, func(change journal.Change) bool { return change.Path == name })
	return first >= 0 && !session.Changes[first].Before.Exists() || slices.ContainsFunc(session.TaskSkills(), func(loaded journal.Skill) bool {
		return slices.ContainsFunc(loaded.Checks.Files, func(file string) bool { return path.Clean(file) == name })
	})
}

// lostFunction names one that the file would no longer define, or is "".
func lostFunction(change tools.Change) string {
	before, err := outline.Parse(change.Path, string(change.Old))
	if err != nil {
		return ""
	}
	after, err := outline.Parse(change.Path, string(change.New))
	if err != nil {
		return ""
	}
	kept := map[string]bool{}
	for _, statement := range after.Statements {
		kept[statement.FullName()] = true
	}
	for _, statement := range before.Statements {
		if statement.Kind == outline.Function && !kept[statement.FullName()] {
			return statement.FullName()
		}
	}
	return ""
}

// dropsMost reports whether most of a file would go, with too little in its place.
func dropsMost(change tools.Change) bool {
	return 2*change.Removed > change.Had && 2*(change.Had-change.Removed+change.Added) <= change.Had
}

// judgeSyntax objects to a change after which the file would not parse, unless the user gave that very content.
func (d *damage) judgeSyntax(session journal.Session, change tools.Change, syntaxError func() string) Verdict {
	if d.breakages[change.Path] >= maxBreakages || check.IsGiven(change.Old, change.New, session.Messages) {
		return Verdict{}
	}
	fault := syntaxError()
	if fault == "" {
		return Verdict{}
	}
	d.breakages[change.Path]++
	advice := "The file is as it was. Make the change again, in as few lines as it takes, and mind the quotes, brackets and indentation."
	if len(change.Old) == 0 {
		advice = "Call write_file again, with nothing in content but complete, working code."
	}
	return Verdict{
		Guard: damageKey, Note: fmt.Sprintf("this would break the syntax of %s", change.Path),
		Hint: fmt.Sprintf("Not written: %s would get a syntax error (%s). %s", change.Path, fault, advice),
	}
}

// needlessTools names the file tools, unless the request surely wants a change: a small model edits whatever it has just read.
// The form may be wrong, so shell stays, and they come back once the model has tried it for more than reading.
func needlessTools(session journal.Session) []string {
	request := session.Request
	if request.Wants == "" || request.Surely(journal.ChangeFiles) || request.Formed < len(session.Messages) ||
		session.Required.Settles() || len(session.TaskSkills()) > 0 || !session.Prefix.Offers("shell") || slices.ContainsFunc(session.Steps, triedToWrite) {
		return nil
	}
	return FileTools
}

func triedToWrite(step journal.Step) bool {
	return hasHiddenEffect(step) || step.Name == "shell" && step.Result != nil && step.Result.Outcome == journal.Denied
}
