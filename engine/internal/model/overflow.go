package model

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"agent/reins/store/journal"
)

const (
	// leastSuspect is the smallest prompt, in tokens, for which a mere sign is taken for an overflow: few windows are under 4,096.
	leastSuspect = 3500
	// shortReply is less than any server's own limit on a reply, in tokens.
	shortReply = 256
	// worstGuess is how many times larger than its estimate a request can be: a token for each character.
	worstGuess = 4
)

// Overflow is the error of a question that did not fit. If it showed the window to be smaller than was thought,
// a new Prefix has the smaller one.
type Overflow struct {
	Prompt int  // tokens; the least that the request can have had
	Cut    bool // the prompt fitted, and the reply that comes with this error ran out of room
	what   string
}

func (o *Overflow) Error() string { return o.what }

// overflowed learns from a server's refusal of a request as too large.
func (m *Model) overflowed(r request, f *fault) error {
	stated, counted := 0, 0
	if f.refusal != nil {
		stated, counted = f.refusal.sizes(worstGuess*r.size + r.maxTokens)
	}
	if stated == 0 {
		m.lowerWindow(r.size * 9 / 10)
		return &Overflow{Prompt: r.size, what: f.what}
	}
	m.lowerWindow(stated)
	if r.maxTokens > stated/4 && f.refusal.matches(`completion|output|max_(new_)?tokens`) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.maxOutput = stated / 4
		return &Adapted{fmt.Sprintf("The window of %q is %d tokens, so a reply is now held to %d.", m.name, stated, m.maxOutput)}
	}
	return &Overflow{Prompt: max(counted, stated), what: f.what}
}

// crowdedOut returns an *Overflow if it was the window that cut a reply short, and not the limit on replies.
func (m *Model) crowdedOut(r request, reply journal.Reply) error {
	usage := reply.Usage
	total := usage.Prompt + usage.Completion
	switch {
	case !reply.CutOff:
		return nil
	case r.window > 0 && total >= r.window*19/20 && usage.Prompt > r.window/2:
	case usage.Prompt >= leastSuspect && usage.Completion < min(shortReply, cmp.Or(r.maxTokens, shortReply)*9/10):
		m.lowerWindow(total)
	default:
		return nil
	}
	return &Overflow{Prompt: usage.Prompt, Cut: true, what: "the reply ran out of room in the window"}
}

// lowerWindow leaves the window that Ollama is told alone: a change would reload the model.
func (m *Model) lowerWindow(tokens int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.window = min(cmp.Or(m.window, tokens), tokens)
}

// isOverflow also goes by signs, if the request was large: a refusal with no known cause that speaks of length,
// or a 200 with nothing in it on every try, which is how LM Studio may say it.
func isOverflow(r request, err error) bool {
	const aboutLength = `(?i)(context|input|prompt|sequence)[ _](window|len|size|overflow|is full)|too many (\w+ )?tokens|上下文|(输入|提示).{0,12}[长超]`
	if errors.Is(err, errOverflow) || r.size < leastSuspect {
		return errors.Is(err, errOverflow)
	}
	f, refused := asRefusal(err)
	unexplained := refused && f.cause.pattern == "" && f.refusal.mayBeOurFault()
	return errors.Is(err, errEmpty) || unexplained && regexp.MustCompile(aboutLength).MatchString(f.refusal.said())
}

// sizes returns the window that a refusal names, and the size that it gives the request. Either may be 0.
// A number above most is something else, such as a limit in bytes or an ID.
func (r *refusal) sizes(most int) (window, request int) {
	const number = `(\d[\d,]{2,9})`
	namesWindow := regexp.MustCompile(`(?i)n_ctx\W+` + number + `|(?:context|model|prompt) (?:size|length|window|len)(?: is| of| only|[\s(:=])+` + number +
		`|` + number + `(?: tokens?)? (?:maximum|context)|(?:limit|allowed|<=|less than)(?: of| is|[\s(:])+` + number)
	parse := func(digits string) int {
		n, _ := strconv.Atoi(strings.ReplaceAll(digits, ",", "")) // 0 if there are none
		if n > most {
			return 0
		}
		return n
	}
	if found := namesWindow.FindStringSubmatch(r.said() + " " + string(r.body)); found != nil {
		window = parse(strings.Join(found[1:], ""))
	}
	for _, digits := range regexp.MustCompile(`\b`+number+`\b`).FindAllString(r.said(), -1) {
		request = max(request, parse(digits))
	}
	return window, request
}
