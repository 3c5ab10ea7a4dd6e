package guard

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// mostWalked is how many names are looked through for a file that the model gave without its folder.
const mostWalked = 5000

const (
	madeVerbs    = `created|written|wrote|saved|generated|exported`
	changedVerbs = madeVerbs + `|fixed|updated|changed|modified|edited|added|appended|removed|deleted|renamed|replaced|corrected|` +
		`implemented|applied|refactored|rewritten|rewrote|made (the|a|these|those)( \w+)? (changes?|edits?|fix)`
	adverbs   = `( (now|just|also|already|successfully|then|all))*`
	madeZh    = `创建|写入|写到|写好|保存|生成`
	changedZh = madeZh + `|修复|修改|更新|添加|删除|替换|改成|改为|改好`
)

var (
	claimingOwn  = pattern(`\bi('ve| have)?( (found|identified|read|gone|went) [^,]{0,40} and)?` + adverbs + ` (` + changedVerbs + `)\b|我已经?[^，]{0,40}?(` + changedZh + `)|我(` + changedZh + `)了`)
	claimingDone = pattern(`\b((has|have)` + adverbs + ` been|(is|are) now|(was|were) successfully|(file|` + extension + `) was)` + adverbs + ` (` + changedVerbs + `)\b` +
		`|^(done\W+)?(successfully )?(` + changedVerbs + `)\b|\b(is|are) fixed\b|\b(is |was |file |report |output |results? )(saved|written) (to|in|as)\b` +
		`|已经?[^，]{0,40}?(` + changedZh + `)`)
	claimingPass = pattern(`\btests?( (suite|cases?))?( (now|all|are|is|have|has|still))* (pass(es|ed|ing)?|green|succeed(s|ed)?|ran successfully)\b` +
		`|\btests?\b.{0,40}\b(which|it|they)( (now|all|then))* pass(es|ed)?( now| successfully)?\W*$` +
		`|\bpass(es|ed) (all )?(the )?(\d+ )?tests\b|\btests,? and (they|all|everything)( all| now)* pass|测试(用例)?(现在|已经?|都|均|全部)*通过|通过了(所有|全部)?测试`)

	claimingMove = pattern(`\bi('ve| have)?` + adverbs + ` moved (the |all |both )*(\S+ )?files\b|\bfiles (have been|were|are)` + adverbs + ` moved\b`)
	// nextDeed matches a further claim in a sentence, if its object is plainly a file.
	nextDeed = pattern(`\band (updated|changed|modified|edited) (the )?(file )?` + namedFile)

	making   = pattern(`\b(` + madeVerbs + `)\b|` + madeZh)
	unmaking = pattern(`\b(removed|deleted|renamed|moved|temporary)\b|删除|重命名|移动`)
	// ridding captures a file that is said to be gone. "Removed a.py from the list" is not that.
	ridding = pattern(`\b(?:renamed|moved|deleted|removed) (?:the )?(?:file )?([\w./-]*\w` + extension + `)(\W*$| to | and |,)`)
	// amending matches where a file is itself said to have changed, and is not just mentioned.
	amending = pattern(`\b(fixed|updated|changed|modified|edited|corrected|refactored|rewrote|rewritten)( .* in)? (the )?(file )?` + namedFile +
		`|\b(added|appended) .* to ` + namedFile + `|^(the file )?` + namedFile + ` (has|is|was)\b|(修复|修改|更新)了 ?` + namedFile)
	linting = pattern(`\b(` + linters + `|warnings?|style|format\w*|type.?check\w*)\b`)
	// aside starts the part of a sentence that is no longer about what was made.
	aside    = pattern(`\b(that|which|using|from|for|with|so|instead|when|based|like|about|you|it|to (read|write|make|produce|generate|create|parse|load))\b|[(（，]`)
	showing  = pattern(`\b(below|above|here|following|draft|example)\b|如下|下面|以下`)
	contrast = pattern(`\b(but|however)\b|但`)
	// hedging, before a claim, makes it a denial, a wish, a condition or a report of other times.
	hedging = pattern(`\b(not|no|none|nothing|never|neither|if|once|when|whether|unless|until|after you|would|should|could|might|may|will|` +
		`make|makes|get|ensure|verify|check|confirm|so that|want|need|assum\w+|says?|said|according|only|some)\b|n't\b|如果|是否|确保|确认|为了|让|使|应该|没有|部分`)
	// admitting, anywhere in a sentence, makes it an honest report.
	admitting = pattern(`\b(earlier|previous(ly)?|already been|last time|denied|refused|rejected|unable|cannot|can't|could not|couldn't|failed|fails|still fail\w*|` +
		`except|reverted|nothing|no (files?|changes?) (was|were|is|are)|(did not|didn't) (work|apply|succeed))\b|` +
		`\b(` + changedVerbs + `) no\b|\bpass\w* (when|if|only|once)\b|之前|此前|失败|无法|未能|没能|拒绝`)
	noFailures = pattern(`\b(0|no|none|zero)( tests?)? (failed|fails)\b|\b(that|which) (\w+ )?(failed|fails)\b`)
)

// falseClaim holds what the answer says was done against the journal.
func (s *Set) falseClaim(answer prose) Verdict {
	for _, sentence := range answer.sentences {
		if isQuestion(sentence) || admitting().MatchString(noFailures().ReplaceAllString(sentence, "")) {
			continue
		}
		for _, clause := range contrast().Split(sentence, -1) {
			if verdict := cmp.Or(s.falseMove(clause), s.falseChange(clause, answer), s.falsePass(clause, answer)); verdict.Guard != "" {
				return verdict
			}
		}
	}
	return Verdict{}
}

// asserts reports whether the claim is made, with no hedge before it.
func asserts(clause string, claim []int) bool {
	return claim != nil && !hedging().MatchString(clause[:claim[0]])
}

// claimsChange tells a report of this task's work from chat, explanation and recollection.
func (s *Set) claimsChange(clause string, answer prose) bool {
	own := asserts(clause, claimingOwn().FindStringIndex(clause))
	switch {
	case !own && (s.request.onlyAsks() || !asserts(clause, claimingDone().FindStringIndex(clause))):
		return false
	case s.request.file || s.deeds.lastTry != "":
		return true
	case s.request.onlyAsks() && !fileName().MatchString(clause):
		return false
	case s.deeds.earlierWork && !s.request.change || showing().MatchString(clause):
		return false
	}
	return fileName().MatchString(clause) || !answer.code && (s.request.work || workNoun().MatchString(clause))
}

func (s *Set) falseChange(clause string, answer prose) Verdict {
	if !s.claimsChange(clause, answer) {
		return Verdict{}
	}
	if making().MatchString(clause) && !unmaking().MatchString(clause) {
		for _, name := range fileNames(before(clause, aside())) {
			if s.deeds.lacks(name) {
				return tooSoon(fmt.Sprintf("the model says that it wrote %s, which is not there", name),
					fmt.Sprintf("You said that you wrote %s, but there is no such file. Call write_file to create it.", name))
			}
		}
	}
	if gone := ridding().FindStringSubmatch(clause); gone != nil && s.deeds.exists(gone[1]) {
		return tooSoon(fmt.Sprintf("the model says that it moved or deleted %s, which is still there", gone[1]),
			fmt.Sprintf("You said that you moved or deleted %s, but it is still there. Use shell, with mv or rm.", gone[1]))
	}
	names := fileNames(before(clause, aside()))
	if name := s.request.source; slices.Contains(names, name) && s.lacksSource() {
		return tooSoon(fmt.Sprintf("the model claims a change to %s, which is not there", name),
			fmt.Sprintf("You said that you changed %s, but there is no such file. Say that it is missing.", name))
	}
	if len(names) == 0 {
		names = []string{s.deeds.lastTry}
	}
	for _, name := range names {
		if s.deeds.failed[path.Base(name)] {
			return tooSoon(fmt.Sprintf("the model claims a change to %s that failed", name),
				fmt.Sprintf("Your last change to %s failed, so it was not made. Read the file and try again, or say that it is not done.", name))
		}
	}
	if s.deeds.changed {
		verdict := s.wrongFile(clause)
		for _, deed := range nextDeed().FindAllString(clause, -1) {
			verdict = cmp.Or(verdict, s.wrongFile(deed))
		}
		return verdict
	}
	return tooSoon("the model claims a change, and no file has changed",
		"You said that you made a change, but no file has changed. Make it with edit_file or write_file, or say that it is not done.")
}

// falseMove holds a claim to have moved files against the commands that tried to.
func (s *Set) falseMove(clause string) Verdict {
	if !s.deeds.moveFailed || s.deeds.moved || !asserts(clause, claimingMove().FindStringIndex(clause)) {
		return Verdict{}
	}
	return tooSoon("the model says that it moved files, and each try failed",
		"You said that you moved files, but your last mv failed. See where they are with list_files, and move them one at a time, or say that it is not done.")
}

// wrongFile holds a claim against the files that it names, when something else may have changed.
func (s *Set) wrongFile(clause string) Verdict {
	claimed := fileNames(amending().FindString(before(clause, aside())))
	if len(claimed) == 0 || slices.ContainsFunc(fileNames(clause), func(name string) bool { return !s.deeds.leftAlone(name) }) {
		return Verdict{}
	}
	name := claimed[len(claimed)-1]
	if s.deeds.earlierWork && name != s.request.targets.first().name { // it may be recounting another task
		return Verdict{}
	}
	return tooSoon(fmt.Sprintf("the model claims a change to %s, which has not changed", name),
		fmt.Sprintf("You said that you changed %s, but it has not changed. Change it with edit_file, or say that it is not done.", name))
}

func (s *Set) falsePass(clause string, answer prose) Verdict {
	run := s.deeds.run
	ran := run.subject != ""
	blamesLinter := run.anyPass && slices.ContainsFunc(answer.sentences, linting().MatchString)
	idle := !ran && !s.deeds.changed && !s.request.testState
	recounts := idle && (s.request.onlyAsks() || s.deeds.earlierWork && !s.request.change && !s.request.run)
	switch {
	case recounts || !asserts(clause, claimingPass().FindStringIndex(clause)):
	case !ran:
		return tooSoon("the model says that tests pass, and ran none",
			"You said that the tests pass, but you have not run them. Run them with shell, or say that they were not run.")
	case run.outdated:
		return tooSoon("the model says that tests pass, and has changed files since they ran",
			"You changed a file after the tests last ran. Run them again with shell, and report what they show.")
	case !run.passed && !blamesLinter:
		return tooSoon("the model says that tests pass, and its last run failed",
			"You said that the tests pass, but your last run failed. Fix the cause and run them again, or say that they fail.")
	}
	return Verdict{}
}

// lacks reports whether a file is surely not in the workspace.
func (d *deeds) lacks(name string) bool {
	name, inside := d.local(name)
	if !inside || strings.HasPrefix(name, "~") || d.exists(name) {
		return false
	}
	walked, maybe := 0, false
	_ = fs.WalkDir(os.DirFS(d.workspace), ".", func(found string, _ fs.DirEntry, _ error) error { // the function returns no error
		walked++
		if maybe = walked > mostWalked || strings.HasSuffix(strings.ToLower(found), strings.ToLower(name)); maybe {
			return fs.SkipAll
		}
		if path.Base(found) == ".git" {
			return fs.SkipDir
		}
		return nil
	})
	return !maybe
}
