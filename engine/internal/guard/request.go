package guard

import (
	"path"
	"strings"
)

// mostRequest is how much of a message is read, in bytes. What follows is pasted material.
const mostRequest = 16 << 10

const (
	extendVerbs  = `add|append|insert|extend`
	rewriteVerbs = `re-?write|replace|overwrite|shorten|empty|clear|truncate|trim|condense|simplify|reset|regenerate|redo|` +
		`remove|delete|drop|strip|cut|dedup\w*|minify|reformat|convert|translate|split|move|extract`
	alterVerbs  = `change|edit|modify|update|rename|refactor|adjust|improve|port|migrate|sort|format`
	amendVerbs  = `fix|correct|change|edit|modify|update|replace|rename|delete|remove`
	tuneVerbs   = `set (the|\S+ to)|raise|lower|increase|decrease|reduce|bump|enable|disable`
	changeVerbs = extendVerbs + `|` + rewriteVerbs + `|` + alterVerbs + `|write|create`

	extendZh  = `添加|增加|追加|新增|加上|加一|补充`
	rewriteZh = `重写|改写|替换|覆盖|清空|精简|缩短|简化|删除|删掉|去掉|重新生成`
	changeZh  = extendZh + `|` + rewriteZh + `|修改|更新|改成|改为|重构|编写|写|创建|新建`

	// opening is what comes before the verb of an order.
	opening = `(^|[,:] |\b(and|then|please|can you|could you|would you|want you to|need you to) )((please|now|first|also|just|then) )*`
)

var (
	forbidding = pattern(`(\b(not|never|without|no need|avoid|leave|instead of|rather than)\b|n't\b|\bdont\b).*?(\bbut\b|,|$)` +
		`|(不要|不得|不能|不许|不用|无需|勿|(^|[，请也但])别)[^，]*`)
	inquiring = pattern(`^(please )?(what|why|how|where|when|which|who|explain|describe|summari[sz]e|tell|show|list|review|compare|proofread|` +
		`read|look|find|search|count|check|give|hi|hello|thanks?)\b` +
		`|^translate (this|the following|to|into)\b|^请?(解释|总结|介绍|说明|列出|告诉|翻译)|什么|怎么|如何|是谁`)
	// composing matches an order for a text, which is for the chat unless a file is its destination.
	composing = pattern(`^(please )?(write|make|create|draft) (me )?an? (\w+ )?(poem|haiku|story|joke|essay|e-?mail|letter|message|summary|list|explanation)\b` +
		`|^(please )?(draft|compose|(write|generate|prepare) (me )?((an?|the|some) )?(release notes|changelog|commit message))\b`)
	source      = pattern(`\b(of|for|about|from) .*?` + extension)
	destination = pattern(`\b(to|into|as) (\S*` + extension + `|(an?|the) file)`)
	polite      = pattern(`^(can|could|would|will) you\b|帮我`)
	furtherStep = pattern(`(,|\band|\bthen) (fix|` + changeVerbs + `|save|put|run)\b.*|(并|然后).*`)
	mending     = pattern(`\b(fix|change|edit|modify|update)\b|修复|修改`)
	howTo       = pattern(`\bhow\b|\bexample\b|\bsample\b|示例`)
	planning    = pattern(`\b(a|your) plan\b|^plan\b|\b(how|what) (would|will) you\b|计划|方案`)
	doTestsPass = pattern(`^(do|does|are|is)\b.*\btests?\b|测试.*(通过|过了)[吗没]`)

	ordersChange = pattern(opening + `(` + changeVerbs + `|fix|correct|implement|save|make|set|put)\b|` + changeZh + `|修复|保存|实现`)
	ordersFile   = pattern(extension + `|\b(create|write|edit|change|update|fix|to|in) (a|an|the|this|that)( new)? file\b|(到|创建|新建|修改).{0,4}文件`)
	ordersRun    = pattern(opening + `(re-?)?(run|execute) |(^|[，请并后再我])(运行|执行|跑一?下)`)
	figurative   = pattern(`\brun (times?|me|us|through|over|down|by|that by|a (game|quiz|session|thought))\b|\bin your head\b|\bexecute (the|this|my) (task|plan)\b` +
		`|执行.{0,2}(任务|计划)|运行时`)
	runWord = pattern(`\b(run|running|execute)\b|运行|执行`)

	appending = pattern(`\bappend\b|\b(to|at) the (end|bottom)\b|末尾|追加`)
	extending = pattern(`\b(` + extendVerbs + `)\b|` + extendZh)
	altering  = pattern(`\b(` + alterVerbs + `|fix)\b|修|改`)
	rewriting = pattern(`\b(` + rewriteVerbs + `|shorter|from scratch|(contains?|holds?|keep) only|only (contains?|holds?|keep))\b|` + rewriteZh)
	// describing matches a verb's word where it is no verb: "an empty list", "a remove function".
	describing = pattern(`\b(an?|the|is|are|on|for|if|when) (` + rewriteVerbs + `)\b|\w\(`)

	// purpose ends the part of a sentence that a verb's object can be in.
	purpose = pattern(`\btests? ((should|must|will|can|to|still|all|are|is) )*(pass|fail|green)\w*|测试(都|能|全部)?(通过|失败)` +
		`|\S*test\S* (needs?|expects?|requires?|calls?|uses?|imports?|wants?)\b|\b(as|is) (needed|required|expected|used|shown|described|in)\b` +
		`|\b(so|since|that|which|until|because|when|for|against|according|mak(e|es|ing)|pass\w*|satisfy|match|run|check|verify|see|fix)\b|[,，让使]|通过|运行`)
	// listing matches a comma that ends no clause.
	listing       = pattern(`, (with|and|including|plus)\b|(, ` + namedFile + `)+(,? and |\W*$)`)
	changingTests = pattern(`\b(` + changeVerbs + `)\b.*(\b|_)(tests?|specs?|assertions?|(?-i:\w+Tests?))(\b|_)|\brename\b.*\b(everywhere|all files)\b` +
		`|(` + changeZh + `).*(测试|test)|测试.*(改成|改为|删掉|更新)`)
	faultyTest = pattern(`\btests?\b[^,]*\b(is|are) (wrong|outdated|out of date|incorrect|obsolete)\b|\btypos? in \S*( )?\S*test|测试(写错|有误|过时)`)
)

// request is what the user's messages clearly ask for.
type request struct {
	change     bool // of anything, perhaps only of a text in the chat
	work       bool // a change to something that a workspace holds
	file       bool // a change to a file
	run, noRun bool
	targets    targets

	inquiry   bool // something is to be told, or looked up
	plan      bool // what the model would do
	testState bool // whether the tests pass

	subject

	placed, dotfile string // see addProduct
	mends           bool   // something that is there already is to change

	extend, alter bool
	atEnd         bool // something is to be added to the end
	changeTests   bool
	rewrites      map[string]bool // by base name; "" is any file
}

func (r *request) add(message string) {
	message = message[:min(len(message), mostRequest)]
	r.targets.loosen()
	for _, sentence := range readProse(message).sentences {
		r.addLeave(forbidding().ReplaceAllString(sentence, ""))
	}
	lead, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(message), "\r", ""), "\n\n")
	sentences := readProse(lead).sentences
	r.subject.add(strings.Join(sentences, " "))
	for _, sentence := range sentences {
		if asks := r.addQuestion(sentence); !asks {
			r.addOrder(sentence)
		} else if endsInColon(sentence) {
			return // the rest is what it asks about
		} else if !isQuestion(sentence) {
			r.addFurtherStep(before(before(sentence, howTo()), colon()))
		}
	}
}

func (r *request) addQuestion(sentence string) bool {
	r.plan = r.plan || planning().MatchString(sentence)
	r.testState = r.testState || doTestsPass().MatchString(sentence)
	forChat := composing().MatchString(sentence) && !destination().MatchString(sentence) &&
		!fileName().MatchString(source().ReplaceAllString(sentence, ""))
	asks := forChat || inquiring().MatchString(sentence) || isQuestion(sentence) && !polite().MatchString(sentence)
	r.inquiry = r.inquiry || asks
	return asks
}

func (r *request) addOrder(sentence string) {
	forbidden := forbidding().FindString(sentence)
	if runWord().MatchString(forbidden) {
		r.run, r.noRun = false, true
	}
	order := before(forbidding().ReplaceAllString(sentence, ""), howTo())
	r.addProduct(order)
	r.run = r.run || ordersRun().MatchString(order) && !figurative().MatchString(order)
	if ordersChange().MatchString(order) {
		r.change = true
		r.work = r.work || workNoun().MatchString(order)
		r.file = r.file || ordersFile().MatchString(order)
	}
	r.targets.add(order, forbidden)
}

// addFurtherStep takes the order from a sentence such as "read a.py and fix it".
func (r *request) addFurtherStep(sentence string) {
	step := furtherStep().FindString(forbidding().ReplaceAllString(sentence, ""))
	r.addOrder(step)
	r.file = r.file || mending().MatchString(step) && fileName().MatchString(sentence)
}

// addLeave notes what a sentence allows that would otherwise be damage.
func (r *request) addLeave(sentence string) {
	r.extend = r.extend || extending().MatchString(sentence)
	r.atEnd = r.atEnd || appending().MatchString(sentence)
	r.alter = r.alter || altering().MatchString(sentence)
	r.changeTests = r.changeTests || faultyTest().MatchString(sentence)
	joined := listing().ReplaceAllStringFunc(sentence, func(list string) string { return strings.ReplaceAll(list, ",", "") })
	for _, part := range purpose().Split(joined, -1) {
		r.changeTests = r.changeTests || changingTests().MatchString(part)
	}
	if !rewriting().MatchString(describing().ReplaceAllString(sentence, "")) {
		return
	}
	names := fileNames(sentence)
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		r.rewrites[name[strings.LastIndexAny(name, `/\`)+1:]] = true
	}
}

func (r *request) mayRewrite(name string) bool { return r.rewrites[""] || r.rewrites[path.Base(name)] }

// onlyAsks reports whether the user wants to be told something, and nothing done.
func (r *request) onlyAsks() bool { return r.inquiry && !r.change && !r.run }
