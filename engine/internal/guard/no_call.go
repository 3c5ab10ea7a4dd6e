package guard

import (
	"fmt"
	"slices"

	"agent/reins/store/journal"
)

var (
	printedCall = pattern(`"name":\s*"([\w-]+)",\s*"(arguments|parameters)":`)
	// aboutCalls matches a message to which a printed call may be the very answer.
	aboutCalls = pattern(`\b(tools?|calls?|json|examples?|samples?|how (do|to|would|can)|would|explain|plan|quote|repeat|format)\b|"name"|工具|调用|示例|如何|怎么|计划`)
	notGiven   = pattern(`(\bnot|n't) (\w+ ){0,2}(provided?|shared?|access to|see)\b.*\b(contents?|files?|code|error)\b|(没有|未)提供.*(内容|文件)|无法(直接)?(访问|读取)`)
)

// neverCalled judges a model that has made no call in the task, and talks as if it had no tools.
func (s *Set) neverCalled(session journal.Session, text string, answer prose) Verdict {
	if s.deeds.called {
		return Verdict{}
	}
	goal := session.Task.Goal
	if call := printedCall().FindStringSubmatch(text); call != nil && session.Prefix.Offers(call[1]) && !aboutCalls().MatchString(goal) {
		return tooSoon(fmt.Sprintf("the model described a call to %s and did not make it", call[1]),
			"A call inside an explanation does not run. If the task needs it, send the call alone, with no other text.")
	}
	if !session.Prefix.Offers("read_file") || !slices.ContainsFunc(answer.sentences, notGiven().MatchString) {
		return Verdict{}
	}
	for _, name := range fileNames(forbidding().ReplaceAllString(goal[:min(len(goal), mostRequest)], "")) {
		if s.deeds.exists(name) {
			return tooSoon(fmt.Sprintf("the model asked for %s, which it can read", name),
				fmt.Sprintf("You can read files here. Call read_file with path %s now.", name))
		}
	}
	return Verdict{}
}
