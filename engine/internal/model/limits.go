package model

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

const (
	// minWindow is the size below which a window is not halved, in tokens.
	minWindow = 4096
	// minSuspectSize is the smallest prompt, in tokens, for which an unclear failure is taken for an overflow. Few windows are under 4,096.
	minSuspectSize = 3500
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

// limits are a model's sizes in tokens. They only shrink, as failures show the real ones. It is safe for concurrent use.
type limits struct {
	mu           sync.Mutex
	window       int // that a task may fill; 0 if unknown
	serverWindow int // that Ollama is told to allocate
	maxOutput    int // 0 if there is no limit
}

func (l *limits) currentWindow() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.window
}

func (l *limits) forRequest() (serverWindow, maxOutput int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.serverWindow, l.maxOutput
}

// halve lowers both windows to half of the one that was tried, and returns the new window.
func (l *limits) halve(tried int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.serverWindow = min(l.serverWindow, max(tried/2, minWindow)) // another task may have halved it already
	l.window = min(l.window, l.serverWindow)
	return l.window
}

// lowerWindow leaves serverWindow alone, since changing that would reload the model.
func (l *limits) lowerWindow(tokens int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.window = min(cmp.Or(l.window, tokens), tokens)
}

// overflowed lowers the limits after a request was refused as too large. It returns *Overflow, or *Adapted if a shorter reply will do.
func (l *limits) overflowed(r wire.Request, f *transport.Error) error {
	stated, counted := 0, 0
	if f.Refusal != nil {
		stated, counted = sizesIn(f.Refusal, worstGuess*r.Size+r.MaxTokens)
	}
	if stated == 0 {
		l.lowerWindow(r.Size * 9 / 10)
		return &Overflow{Prompt: r.Size, what: f.What}
	}
	l.lowerWindow(stated)
	if r.MaxTokens > stated/4 && f.Refusal.Matches(`completion|output|max_(new_)?tokens`) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.maxOutput = stated / 4
		return &Adapted{fmt.Sprintf("The window of %q is %d tokens, so a reply is now held to %d.", r.Model, stated, l.maxOutput)}
	}
	return &Overflow{Prompt: max(counted, stated), what: f.What}
}

// checkCutOff returns an *Overflow if it was the window that cut a reply short, and not the limit on replies.
func (l *limits) checkCutOff(r wire.Request, reply journal.Reply) error {
	usage := reply.Usage
	total := usage.Prompt + usage.Completion
	switch {
	case !reply.CutOff:
		return nil
	case r.Window > 0 && total >= r.Window*19/20 && usage.Prompt > r.Window/2:
	case usage.Prompt >= minSuspectSize && usage.Completion < min(shortReply, cmp.Or(r.MaxTokens, shortReply)*9/10):
		l.lowerWindow(total)
	default:
		return nil
	}
	return &Overflow{Prompt: usage.Prompt, Cut: true, what: "the reply ran out of room in the window"}
}

// isOverflow reports whether err means that r was too large. For a large request, two unclear failures count too:
// a refusal with no known cause that speaks of length, and an empty 200 on every try, as from LM Studio.
func isOverflow(r wire.Request, err error) bool {
	const aboutLength = `(?i)(context|input|prompt|sequence)[ _](window|len|size|overflow|is full)|too many (\w+ )?tokens|上下文|(输入|提示).{0,12}[长超]`
	if errors.Is(err, transport.ErrOverflow) || r.Size < minSuspectSize {
		return errors.Is(err, transport.ErrOverflow)
	}
	f, refused := transport.AsRefusal(err)
	unexplained := refused && !f.Recognised && f.Refusal.MayBlameRequest()
	return errors.Is(err, transport.ErrEmpty) || unexplained && regexp.MustCompile(aboutLength).MatchString(f.Refusal.Message())
}

// sizesIn returns the window that a refusal names, and the size that it gives the request. Either may be 0.
// A number above ceiling is something else, such as a limit in bytes or an ID.
func sizesIn(r *transport.Refusal, ceiling int) (window, request int) {
	const number = `(\d[\d,]{2,9})`
	namesWindow := regexp.MustCompile(`(?i)n_ctx\W+` + number + `|(?:context|model|prompt) (?:size|length|window|len)(?: is| of| only|[\s(:=])+` + number +
		`|` + number + `(?: tokens?)? (?:maximum|context)|(?:limit|allowed|<=|less than)(?: of| is|[\s(:])+` + number)
	parse := func(digits string) int {
		n, _ := strconv.Atoi(strings.ReplaceAll(digits, ",", "")) // 0 if there are none
		if n > ceiling {
			return 0
		}
		return n
	}
	if found := namesWindow.FindStringSubmatch(r.Message() + " " + string(r.Body)); found != nil {
		window = parse(strings.Join(found[1:], ""))
	}
	for _, digits := range regexp.MustCompile(`\b`+number+`\b`).FindAllString(r.Message(), -1) {
		request = max(request, parse(digits))
	}
	return window, request
}
