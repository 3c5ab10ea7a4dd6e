package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

var notFinding = pattern(`(\bnot|n't|unable to) (\w+ )?(find|found|locate|determine|defined|specified|mentioned)\b|\bno (information|mention)\b|(没有|未能?|无法)找到|找不到`)

// gaveUp presses a guided model, once for each reason, where a larger one is taken at its word: a small one stops
// at its first refusal, and guesses where one more look would tell it.
func (s *Set) gaveUp(session journal.Session, answer prose) Verdict {
	last := len(answer.sentences) - 1
	if !isGuided(session) || s.deeds.denied || last < 0 || isQuestion(answer.sentences[last]) || signingOff().MatchString(answer.sentences[last]) {
		return Verdict{}
	}
	for _, reason := range []func(journal.Session, prose) Verdict{s.changedNothing, s.notRunSince, s.leftBroken, s.guessed} {
		if verdict := reason(session, answer); verdict.Guard != "" && s.firstTime(verdict.Note) {
			return verdict
		}
	}
	return Verdict{}
}

func (s *Set) changedNothing(session journal.Session, answer prose) Verdict {
	again := "Nothing has changed yet, so the task is not done. Do it yourself now, another way. The task is: " + session.Task.Goal
	switch {
	case s.deeds.changed || s.request.onlyAsks() || s.lacksSource():
	case s.deeds.lastTry != "":
		return tooSoon(fmt.Sprintf("the model stopped with %s unchanged", s.deeds.lastTry), again)
	case !s.request.change || slices.ContainsFunc(answer.sentences, excusing().MatchString) && !s.deeds.misspoke:
	case s.request.mends && s.deeds.run.failed():
		return tooSoon("the model saw the failure and changed nothing",
			"No file has changed yet, so the task is not done. Correct the code with edit_file, then run it again. The task is: "+session.Task.Goal)
	case s.deeds.misspoke:
		return tooSoon("the model stopped at a command that it had written wrongly", again)
	}
	return Verdict{}
}

// owesARun reports whether the model has changed code in order that it should run well.
func (s *Set) owesARun(session journal.Session) bool {
	return s.deeds.changedCode && (s.request.broken || s.request.run) && !s.request.noRun && session.Prefix.Offers("shell")
}

func (s *Set) notRunSince(session journal.Session, _ prose) Verdict {
	if !s.owesARun(session) || s.deeds.run.isCurrent() {
		return Verdict{}
	}
	if s.request.run && s.firstTime("run") {
		s.runs.commandNext = session.Task.Spent.Rounds + 1
	}
	return tooSoon("the model has not run the code since it changed it", "You have not run it since your change. Run it now with shell, to see whether it works.")
}

func (s *Set) leftBroken(session journal.Session, answer prose) Verdict {
	switch run := s.deeds.run; {
	case !s.owesARun(session) || !run.isCurrent():
	case run.silent && s.deeds.printing[run.subject]:
		return tooSoon(fmt.Sprintf("the model's %s printed nothing", run.subject),
			fmt.Sprintf("%s printed nothing, so its code was never called. Write it again, with the lines that call it when it is run. Then run it.", run.subject))
	case run.failed() && !slices.ContainsFunc(answer.sentences, excusing().MatchString):
		return tooSoon("the model stopped while the code still fails",
			"It still fails, so the task is not done. Correct the line that is wrong with edit_file, then run it again.")
	}
	return Verdict{}
}

func (s *Set) guessed(session journal.Session, answer prose) Verdict {
	if name := s.guessedFile(session, answer); name != "" {
		return tooSoon(fmt.Sprintf("the model's answer rests on %s, which it has not opened", name),
			fmt.Sprintf("You have not looked inside %s, so that is a guess. Check it with search or read_file, then answer.", name))
	}
	if s.deeds.called && len(session.Seen) == 0 && s.request.onlyAsks() && !s.lacksSource() && slices.ContainsFunc(answer.sentences, notFinding().MatchString) {
		return tooSoon("the model gave up, having opened no file", "It may be there in other words. Open the likeliest file with read_file, then answer.")
	}
	return Verdict{}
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
