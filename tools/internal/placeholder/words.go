package placeholder

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// words is the kinds of word that a line holds. A placeholder is made of few kinds, and says nothing of its own.
type words struct {
	rest, others, part, same, here bool
	unknown                        int
	startsUnknown                  bool
}

// phrases gives one word for each phrase, and for Chinese, which has no spaces to part its words.
var phrases = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for _, group := range [][2]string{
		{"rest", "everything else,其余,剩余,余下,剩下,其餘"},
		{"rest code", "existing code"},
		{"unchanged", "as before,as is,as-is,as above,as it was,as it is,no changes,no change,not changed,not shown,not modified," +
			"不变,不變,不动,省略,从略,同上,同前,原样,照旧,未改动,未修改,未变,无变化,无需修改,不做修改,相同,一致"},
		{"other", "其他,其它,原有,现有,原来,已有,之前,以下,以上,后面,前面,后续"},
		{"code", "代码,代碼,内容,內容,部分,函数,方法,配置,文件,逻辑,实现,章节"},
		{"here", "此处,这里"},
		{"the", "保持,保留,的,均,都,与,和,已"},
	} {
		for phrase := range strings.SplitSeq(group[1], ",") {
			pairs = append(pairs, phrase, " "+group[0]+" ")
		}
	}
	return strings.NewReplacer(pairs...)
})

func tally(line string) (w words) {
	for i, word := range strings.FieldsFunc(phrases().Replace(strings.ToLower(line)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
		switch strings.Trim(word, "_") {
		case "rest", "remainder":
			w.rest = true
		case "remaining", "other", "others", "existing", "previous", "original", "more", "earlier":
			w.others = true
		case "code", "file", "content", "contents", "function", "functions", "method", "methods", "class", "classes", "imports", "implementation",
			"lines", "tests", "config", "configuration", "settings", "document", "section", "sections", "text", "logic", "script", "body", "module", "component":
			w.part = true
		case "unchanged", "unmodified", "untouched", "same", "omitted", "elided", "truncated", "snip", "brevity", "略":
			w.same = true
		case "here":
			w.here = true
		case "", "the", "of", "is", "are", "all", "and", "as", "for", "your", "this", "in", "from", "to", "be", "above", "below", "exactly", "rem",
			"remain", "remains", "stay", "stays", "keep", "kept", "leave", "left", "go", "goes", "continue", "continues", "follows":
		default:
			w.startsUnknown = w.startsUnknown || i == 0
			w.unknown += 1 + (len(word)-utf8.RuneCountInString(word))/6 // three Chinese characters make about a word
		}
	}
	return w
}
