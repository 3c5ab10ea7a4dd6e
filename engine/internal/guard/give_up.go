package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

const notRunSince = "the model has not run the code since it changed it"

var notFinding = pattern(`(\bnot|n't|unable to) (\w+ )?(find|found|locate|determine|defined|specified|mentioned)\b|\bno (information|mention)\b|(没有|未能?|无法)找到|找不到`)

// gaveUp presses a guided model, once for each reason, where a larger one is taken at its word: a small one stops
// at its first refusal, and guesses where one more look would tell it.
func (s *Set) gaveUp(session journal.Session, answer prose) Verdict {
	last := len(answer.sentences) - 1
	if !isGuided(session) || s.deeds.denied || last < 0 || isQuestion(answer.sentences[last]) || signingOff().MatchString(answer.sentences[last]) {
		return Verdict{}
	}
	for _, verdict := range []Verdict{s.changedNothing(session, answer), s.leftBroken(session, answer), s.guessed(session, answer)} {
		if verdict.Guard != "" && s.firstTime(verdict.Note) {
			if verdict.Note == notRunSince && s.request.run {
				s.runs.commandNext = session.Task.Spent.Rounds + 1
			}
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

// leftBroken wants to see code run well, if the model has changed it in order that it should.
func (s *Set) leftBroken(session journal.Session, answer prose) Verdict {
	switch run := s.deeds.run; {
	case !s.deeds.changedCode || !s.request.broken && !s.request.run || s.request.noRun || !session.Prefix.Offers("shell"):
	case run.subject == "" || run.outdated:
		return tooSoon(notRunSince, "You have not run it since your change. Run it now with shell, to see whether it works.")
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
