package guard

import (
	"slices"

	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
)

// askingFact matches a whole message that is one plain question.
var askingFact = pattern(`^\s*((who|whose|which|what|when|where|how (many|much|long|old))\b[^?!\n]*\?|[^。，？\n]*(是谁|多少|哪|什么)[^。，？\n]*？)\s*$`)

// Narrow says what the next reply can do without, if a schema holds it. Told what not to do, a small model
// does it again; so it is left no way to.
func (s *Set) Narrow(session journal.Session) model.Narrowed {
	s.catchUp(session)
	round := session.Task.Spent.Rounds
	narrowed := model.Narrowed{Append: s.runs.appendNext > 0 && s.runs.appendNext == round}
	for name, first := range s.runs.spared {
		if !s.deeds.free[name] && (first == "" || !s.deeds.exists(first)) {
			narrowed.Spared = append(narrowed.Spared, name)
		}
	}
	switch {
	case narrowed.Append && !s.deeds.denied: // after a denial, the next step is for the user to say
		narrowed.Needless = []string{"read_file", "list_files", "search", "answer"}
	case s.runs.commandNext > 0 && s.runs.commandNext == round && !s.deeds.denied:
		narrowed.Needless = []string{"read_file", "list_files", "search", "edit_file", "write_file", "answer"}
	case !s.guardsDamage(session) || len(session.Required.Files)+len(session.Required.Commands) > 0:
	case s.lacksSource() && !slices.ContainsFunc(s.request.named, s.deeds.exists):
		narrowed.Needless = []string{"edit_file", "write_file", "shell"}
	case len(session.Messages) == 1 && s.request.onlyAsks() && askingFact().MatchString(session.Messages[0]):
		narrowed.Needless = []string{"edit_file", "write_file"}
	}
	return narrowed
}
