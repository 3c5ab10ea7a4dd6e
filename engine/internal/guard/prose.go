package guard

import (
	"regexp"
	"strings"
	"sync"
)

const (
	sourceExtensions = `go|py|[cm]?[jt]sx?|rb|rs|java|kt|scala|swift|c|cc|cpp|h|hpp|cs|php|sh|lua|pl|exs?|dart`
	extension        = `\.(` + sourceExtensions + `|md|txt|rst|jsonl?|ya?ml|toml|ini|cfg|conf|xml|html?|css|[ct]sv|sql|log|pdf|png|svg)\b`
	namedFile        = `[\w./~\\:-]*\w` + extension

	// workNouns are things that are found in a workspace, and seldom in a chat.
	workNouns = extension + `|\b(files?|bugs?|code|functions?|methods?|tests?|scripts?|config\w*|imports?|readme|issue|changes|fix)\b` +
		`|文件|代码|函数|脚本|配置|测试|问题`
)

var (
	fileName    = pattern(namedFile)
	workNoun    = pattern(workNouns)
	colon       = pattern(`:\s|：`)
	sentenceEnd = pattern(`[.!?;]+(\s+|$)|[。！？；]`)
	// noise is what is not the writer's own saying, or only looks like a file: quotations, addresses, products, emphasis.
	noise    = pattern(`["“][^"“”]* [^"“”]*["”]|“\p{Han}+”|https?://\S+|\b(node|vue|next|nuxt|react|three|d3|express|chart)\.js\b|\*\*|` + "`")
	listMark = pattern(`^([-*+#•✅✓]+|\d+[.)])\s*`)
)

// pattern is a regular expression that ignores case, and is compiled when first used.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + expression) })
}

// prose is a text as sentences, without its code blocks and quotations.
type prose struct {
	sentences        []string
	code, endsInCode bool
}

func readProse(text string) prose {
	var p prose
	fenced := false
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
			fenced, p.code, p.endsInCode = !fenced, true, true
		case !fenced && strings.HasPrefix(line, `{"`): // a call's arguments, printed in place of the call
			p.code, p.endsInCode = true, true
		case !fenced && line != "" && line[0] != '>':
			p.endsInCode = false
			p.addLine(line)
		}
	}
	return p
}

func (p *prose) addLine(line string) {
	line = noise().ReplaceAllString(strings.ReplaceAll(line, "’", "'"), "")
	line = listMark().ReplaceAllString(line, "")
	for sentence := range strings.Lines(sentenceEnd().ReplaceAllString(line, "$0\n")) {
		if sentence = strings.TrimSpace(sentence); sentence != "" {
			p.sentences = append(p.sentences, sentence)
		}
	}
}

func fileNames(text string) []string { return fileName().FindAllString(text, -1) }

// before returns the text up to the first match.
func before(text string, stop *regexp.Regexp) string {
	if at := stop.FindStringIndex(text); at != nil {
		return text[:at[0]]
	}
	return text
}

func isQuestion(sentence string) bool {
	return strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？")
}

func endsInColon(sentence string) bool {
	return strings.HasSuffix(sentence, ":") || strings.HasSuffix(sentence, "：")
}
