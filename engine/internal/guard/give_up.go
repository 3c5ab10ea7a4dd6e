package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

var notFinding = pattern(`(\bnot|n't|unable to) (\w+ )?(find|found|locate|determine|defined|specified|mentioned)\b|\bno (information|mention)\b|(没有|未能?|无法)找到|找不到`)

// gaveUp presses a guided model once, where a larger one is taken at its word: a small one stops at its
// first refusal, and guesses where one more look would tell it.
func (s *Set) gaveUp(session journal.Session, answer prose) Verdict {
	last := len(answer.sentences) - 1
	if session.Task.Mode != "guided" || s.pressed || last < 0 || isQuestion(answer.sentences[last]) || signingOff().MatchString(answer.sentences[last]) {
		return Verdict{}
	}
	var verdict Verdict
	if name := s.deeds.lastTry; !s.request.onlyAsks() && name != "" && !s.deeds.changed && !s.deeds.denied {
		verdict = tooSoon(fmt.Sprintf("the model stopped with %s unchanged", name),
			"Nothing has changed yet, so the task is not done. Do it yourself now, another way. The task is: "+session.Task.Goal)
	} else if s.onlyRanTheTest(answer) {
		verdict = tooSoon("the model saw the failure and changed nothing",
			"No file has changed yet, so the task is not done. Correct the code with edit_file, then run it again. The task is: "+session.Task.Goal)
	} else if name := s.guessedFile(session, answer); name != "" {
		verdict = tooSoon(fmt.Sprintf("the model's answer rests on %s, which it has not opened", name),
			fmt.Sprintf("You have not looked inside %s, so that is a guess. Check it with search or read_file, then answer.", name))
	} else if s.deeds.called && len(session.Seen) == 0 && !s.deeds.denied && s.request.onlyAsks() && slices.ContainsFunc(answer.sentences, notFinding().MatchString) {
		verdict = tooSoon("the model gave up, having opened no file",
			"It may be there in other words. Open the likeliest file with read_file, then answer.")
	}
	s.pressed = verdict.Guard != ""
	return verdict
}

// onlyRanTheTest reports whether a model that was asked for a fix has merely reported the failure.
func (s *Set) onlyRanTheTest(answer prose) bool {
	failing := s.deeds.run.subject != "" && !s.deeds.run.passed
	return s.request.change && s.request.mends && failing && !s.deeds.changed && !s.deeds.denied &&
		!slices.ContainsFunc(answer.sentences, excusing().MatchString)
}

// guessedFile returns the one file that an answer names, if the model has been reading others and knows only its name.
func (s *Set) guessedFile(session journal.Session, answer prose) string {
	names := slices.Compact(fileNames(strings.Join(answer.sentences, " ")))
	if !s.request.onlyAsks() || len(names) != 1 || len(session.Seen) == 0 || s.deeds.earlierWork || !s.deeds.exists(names[0]) {
		return ""
	}
	base := path.Base(names[0])
	informs := func(step journal.Step) bool {
		return step.Name != "list_files" && step.Result != nil && strings.Contains(step.Arguments+step.Result.Output, base)
	}
	if slices.ContainsFunc(session.Steps, informs) {
		return ""
	}
	return names[0]
}
