package guard

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// Advice is what a guided model should hear before its next round, or "". Each piece is given once.
// A small model seldom recovers from a wrong first step, so this comes before the step and not after it.
func (s *Set) Advice(session journal.Session) string {
	if !isGuided(session) || s.config.EarlyStop <= 0 {
		return ""
	}
	s.catchUp(session)
	pieces := []string{s.noSuchSource(session), s.leaveTheTest(session), s.useACommand(session)}
	return strings.Join(slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" }), "\n")
}

func isGuided(session journal.Session) bool { return session.Task.Mode == "guided" }

// firstTime reports whether this is the first time that a thing has come up in the task.
func (s *Set) firstTime(thing string) bool {
	first := !s.raised[thing]
	s.raised[thing] = true
	return first
}

func (s *Set) noSuchSource(session journal.Session) string {
	if session.Task.Spent.Rounds > 0 || !s.firstTime("source") || !s.lacksSource() {
		return ""
	}
	return fmt.Sprintf("There is no %s here. Do not make it up, or use another file in its place. If the task needs it, answer that it is missing.", s.request.source)
}

// leaveTheTest steers a model that is to fix something, and has been shown a test beside the code.
func (s *Set) leaveTheTest(session journal.Session) string {
	if session.Task.Spent.Rounds > 0 || !s.request.broken || !s.request.change || !s.guardsDamage(session) {
		return ""
	}
	seen := slices.Sorted(maps.Keys(session.Seen))
	test := slices.IndexFunc(seen, s.protects)
	code := slices.DeleteFunc(slices.Clone(seen), func(name string) bool { return s.protects(name) || !sourceFile().MatchString(name) })
	if test < 0 || len(code) != 1 || !s.firstTime("test") {
		return ""
	}
	return fmt.Sprintf("%s is the test: leave it as it is. Run it to see what goes wrong, then correct the line in %s that causes it.", seen[test], code[0])
}

// lacksSource reports whether the file that the user wants read or mended has never been there.
func (s *Set) lacksSource() bool {
	return s.request.source != "" && !s.deeds.ranRisky && s.deeds.lacks(s.request.source)
}
