package guard

import (
	"cmp"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

const stepVerbs = `fix|patch|edit|change|update|modify|write|rewrite|create|add|append|remove|delete|rename|move|replace|correct|apply|implement|save|` +
	`make (the|that|this|these|those|a)|do (that|this|it|so)|run|re-?run|execute|install|test|verify|check|read|open|look|take a look|` +
	`search|find|list|inspect|examine|investigate|try|call|use the \w+ (tool|command)`

var (
	announcing = pattern(`\b(let me|let's|let us|i'll|i will|i('m| am) (now )?(going|about) to|i (now )?need to|we('ll| will) now)` +
		`( (now|first|next|then|also|just|quickly|go ahead and|proceed (to|and)))* (` + stepVerbs + `|(start|begin|proceed) (by|with))\b` +
		`|^(now,? )?i('m| am) (now )?(fixing|editing|updating|writing|creating|running|reading|checking)\b` +
		`|(让我|我来|我将|我会|我现在|现在我|接下来我?|下面我|我先|我马上|我需要)[，来先将要再去会]*(修|改|创建|写|编写|运行|执行|查看|看|检查|读取|添加|删除|更新|搜索)`)
	// deferring matches what makes an announcement an offer, a promise for later, or something done on the spot.
	deferring = pattern(`\b(if|once|when|whenever|unless|as soon as|after you|tomorrow|later|next time|from now on|in (the )?future|always|let me know|` +
		`approv\w+|permission|but)\b|[:：]\s*\S|如果|的话|以后|下次|告诉我|批准|但|了。?$`)
	// imminent tells a step from a description of what the model does, when the user only asks.
	imminent = pattern(`\b(let me|now|first|next|need to|the file)\b|[:：]$|让我|我来|现在|我先|` + extension)
	holdOn   = pattern(`^(please (wait|hold)|hold on|(just )?(one|a) (moment|second)|请?稍[等候])`)

	unreachable = pattern(`\b(cannot|can't|can not|unable to|not able to|(don't|do not) have( the)?|have no) (\w+ ){0,2}` +
		`(access|ability|capability|open|read|edit|modify|create|write|run|execute)\b.*\b(files?|filesystem|system|commands?|code|scripts?|computer|machine|directly)\b` +
		`|(无法|不能|没有权限)(直接)?(访问|读取|修改|编辑|创建|运行|执行)`)
	sayingNotRun = pattern(`(\bnot|n't) (\w+ ){0,2}(run|execute)|\b(does not|doesn't) exist|\bthere is no\b|(没有?|未|不会)(运行|执行)|不存在`)
	excusing     = pattern(`\b(already|unnecessary|unchanged|cannot|unable|nothing|as it is|(is|looks|seems) (correct|fine|up to date|missing|empty)|` +
		`no (\w+ )?(need|changes?|such|bugs?|errors?|typos?)|there (is|are) no)\b|` +
		`(\bnot|n't) (\w+ )?(need|necessary|required|exist|f[io]u?nd|writ|sav|creat|chang|delet|remov|renam)|\b(ca|could|wo|will)( ?not|n't)\b|已经|无需|不需要|无法|不能|不存在`)
	signingOff = pattern(`^(all )?(done|finished)\W*$`)
)

// Answer judges a reply that has no calls. With a Hint, the model is asked again.
func (s *Set) Answer(session journal.Session, reply journal.Reply) Verdict {
	if s.config.EarlyStop <= 0 {
		return Verdict{}
	}
	s.catchUp(session)
	verdict := noAnswer(reply)
	switch {
	case s.earlyHints < s.config.EarlyStop:
		if verdict.Guard == "" {
			answer := readProse(reply.Text)
			verdict = cmp.Or(s.loadedAndLeft(session, answer), s.falseClaim(answer), s.stepNotTaken(answer),
				s.workNotDone(session, answer), s.neverCalled(session, reply.Text, answer))
			if verdict.Guard == "" { // not in cmp.Or: asking uses up a press
				verdict = s.gaveUp(session, answer)
			}
		}
		if verdict.Guard != "" {
			s.earlyHints++
		}
	default: // an answer that the journal refutes never completes a task
		if verdict.Guard == "" {
			verdict = s.falseClaim(readProse(reply.Text))
		}
		verdict.Hint, verdict.Pause = "", verdict.Guard != ""
	}
	return verdict
}

func tooSoon(note, hint string) Verdict { return Verdict{Guard: "early_stop", Note: note, Hint: hint} }

func noAnswer(reply journal.Reply) Verdict {
	switch {
	case reply.CutOff:
		return tooSoon("the reply was cut off by the output limit or the context window",
			"Your reply was too long, and was cut off. Make your next tool call, or give the whole answer in fewer words.")
	case strings.TrimSpace(reply.Text) == "":
		return tooSoon("the model's reply was empty", "Your reply was empty. Make your next tool call, or give your answer.")
	}
	return Verdict{}
}

func (s *Set) stepNotTaken(answer prose) Verdict {
	sentences := slices.DeleteFunc(slices.Clone(answer.sentences), holdOn().MatchString)
	codeIsTheAnswer := answer.endsInCode && !s.request.file && !s.request.run && (!s.deeds.called || s.request.onlyAsks())
	if len(sentences) == 0 || s.request.plan && !s.request.file || codeIsTheAnswer {
		return Verdict{}
	}
	last := sentences[len(sentences)-1]
	chat := s.request.onlyAsks() && !s.deeds.called && !imminent().MatchString(last)
	if chat || !announcing().MatchString(last) || isQuestion(last) || deferring().MatchString(last) {
		return Verdict{}
	}
	return tooSoon("the model announced a step and did not take it",
		"You said what you would do, but made no tool call. Make that call now.")
}

// workNotDone holds an answer against what the user clearly asked for. A model that has tried, and failed, is left to say so.
func (s *Set) workNotDone(session journal.Session, answer prose) Verdict {
	says := func(match func(string) bool) bool { return slices.ContainsFunc(answer.sentences, match) }
	refuses := says(unreachable().MatchString)
	untouched := !s.deeds.changed && s.deeds.lastTry == ""
	ordered := s.request.file || len(s.request.targets) > 0 || s.request.work && s.request.mends && s.deeds.called && len(session.Seen) > 0
	// After a write that failed, code in the answer is the same work handed back.
	handedBack := !s.deeds.changed && !s.deeds.denied && s.deeds.lastTry != "" && !says(excusing().MatchString)
	printed := answer.code && !s.deeds.triedCommand && (untouched || handedBack)
	if ordered && session.Prefix.Offers("write_file") && (printed || untouched && refuses && !s.deeds.called) {
		return tooSoon("the model was asked to change a file and only talked",
			"No file has changed: text in a reply is not saved. You can change files here. Call edit_file or write_file now.")
	}
	// These pretend nothing: the evidence beside the answer shows that nothing was done.
	claimsNothing := says(isQuestion) || len(answer.sentences) == 1 && says(signingOff().MatchString)
	candid := claimsNothing || says(sayingNotRun().MatchString)
	if s.request.run && !s.deeds.triedCommand && session.Prefix.Offers("shell") && (refuses || answer.code || !candid) {
		return tooSoon("the model was asked to run something and ran nothing",
			"The user asked you to run something, and no command has run. You can run commands here. Call shell now.")
	}
	if !session.Prefix.Offers("write_file") || claimsNothing || says(excusing().MatchString) {
		return Verdict{}
	}
	return s.targetMissed()
}
