package dialect

import (
	"regexp"
	"sync"
)

// What a model says around a call, in lower case.
var (
	// intends finds it saying that it is about to act.
	intends = wording(`\b(i['’]ll|i will|i(['’]m| am) going to|i(['’]d| would) like to|i need to|i must|we['’]ll|we need to|let me|let['’]s)\b|` +
		`(^|\bso |i['’]m |i am )\w+ing\b.* now\W*$|^(making|sending) (a|the) (\w+ )?call\W*$`)
	// hastens finds that the act is this very one.
	hastens = wording(`\bnow\b`)
	// shows finds that the act is only to show something.
	shows = wording(`\b(show you|(show|explain|illustrate|demonstrate) (how|what|it|this|that|with|the (format|syntax))|give( you)? an example|` +
		`(will|['’]ll|must) not)\b|\ban example( of an?)?(( \w+)? call)?\W*$`)
	// disowns finds it saying outright, before the call or after it, that this is not one.
	disowns = wording(`\b(here|this|that|it|below|above)(['’]s| is| was) (just |only )?an? (\w+ )?(example|sample|illustration)\b|` +
		`\b(have not|haven['’]t|did not|didn['’]t) (run|called|executed?) (it|this|that)\b|只是(一个)?(示例|例子)`)
	// explains finds it going on to talk about the call's form.
	explains = wording(`^(that|this)(['’]s| is) (how|what|.*\b(form|format|syntax))\b`)
	// introduces finds words that present an example or a quotation.
	introduces = wording(`\b(for (example|instance)\b|e\.g\.|such as\b|an? (\w+ )?(example|sample)\.?([\s:,]|$)|examples?( \w+)?\W*:|` +
		`looks? like( this| so| the following)?\W*$|like (this|so)\W*$|(you|one)(['’]d| would| can| could| might) (send|call|write|use)\b|` +
		`here(['’]s| is) (how|the (json|xml))\b|(model|assistant) (writes|sends|emits|outputs)\b|` +
		`(format|syntax|template)( is| for\b.*)?\W*:|(do not|don['’]t|won['’]t|never) (run|call|execute)|` +
		`por ejemplo|zum beispiel)|например|例如|比如|示例[:：]|例えば`)
	// hedges finds words that lead in to examples and to real calls alike.
	hedges      = wording(`\b(would|(you|one) (can|could|might)|a (tool |function )?call)\b`)
	sentenceEnd = wording(`\w\w[.!?]\s+|\n`)
)

// What a user says.
var (
	// orders finds them asking for what they are about to spell out.
	orders = wording(`(?i)(^|[.!\n]\s*|please |now |just |(can|could|will) you )(run|call|execute|invoke|use|make)\b`)
	// wantsWords finds them asking what a call looks like, or that nothing be run.
	wantsWords = wording(`(?i)\b((what|how)\b[^.?\n]*\bcalls?\b[^.?\n]*\blooks?\b|(example|format|syntax) of an? (\w+ )?tool.call|` +
		`(do not|don['’]t|never|without) (actually )?(run|call|execut|us)\w* (anything|any (tool|command)))`)
)

func wording(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
