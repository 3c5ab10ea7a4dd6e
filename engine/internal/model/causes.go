package model

import (
	"errors"
	"net/http"
	"strings"
)

// cause is something that a server's refusal may mean.
type cause struct {
	pattern   string // a regular expression for its words, in either case
	advice    string
	flag      string // what the server must be started with
	kind      error
	transient bool
}

const (
	orPromptMode   = `or set model.tool_calls to "auto" or "prompt".`
	noToolsAdvice  = "Choose a model that can call tools with --model, " + orPromptMode
	slowDownAdvice = "The server is limiting requests: try again later."
	creditAdvice   = "The account is out of credit: add some, or use another server."
	templateAdvice = `The model's template refused the conversation: set model.tool_calls to "prompt", start a new session, or choose another model.`
)

// Statuses drift between servers and versions, so the words are tried first. The first match wins.
var causes = []cause{
	{ // first, since it may quote the model, which may have written anything
		pattern: `error parsing tool call|XML syntax error|failed to parse (JSON($|[^ ]| [^s])|XML|input at pos)|incomplete GLM tool call|` +
			`invalid tool call arguments|tool_use_failed|token repeat limit`,
		advice: checkLog, kind: errGarbled,
	},
	{pattern: `insufficient[_ ](quota|credits|balance)|credit balance is too low`, advice: creditAdvice},
	{pattern: `rate.?limit|tokens per (min|day)`, advice: slowDownAdvice, transient: true}, // its words can be those of an overflow
	{
		pattern: `exceeds? the (available )?context|(longer|greater) than the context length|maximum (context|model) length|` +
			`context_length_exceeded|context length of only|n_keep|context size has been exceeded|(prompt|input|request|messages?) (is |are )?too (long|large) ?(for (the )?(model|context|requested)|[^ ]|$)|` +
			`(context|token) (window|length|size|limit)\W.{0,20}(exceed|overflow)|maximum prompt length|reduce the length of the (messages|prompt)|` +
			`(token count|input tokens|prompt tokens).{0,30} exceed|exceed\w* .{0,20}(token limit|context (window|length|size|limit))|tokens.{0,40} must be <=`,
		kind: errOverflow,
	},
	lacksFlag(`requires --jinja`, "llama-server with --jinja"),
	lacksFlag(`tool choice requires`, "vLLM with --enable-auto-tool-choice and --tool-call-parser"),
	{
		pattern: `(not|n't) support (tool|function)|support tool use|\b(tools|(tool|function).(use|calling))\W+((is|are) )?(not |un)(supported|enabled)|` +
			`(unsupported|unknown|unrecognized) (param\w*|field|request argument supplied)\W+tools\b|"body", ?"tools"\]`,
		advice: noToolsAdvice, kind: errNoTools,
	},
	{
		pattern: `out of memory|cudaMalloc failed|(failed|unable) to allocate|requires more system memory`,
		advice:  "The model does not fit in memory: lower model.context, or choose a smaller model.", kind: errNoMemory,
	},
	{
		pattern: `jinja|template.?error|(chat|prompt|render\w*|apply\w*) template|template: |must alternate|(unexpected|unknown|invalid|unsupported) role|` +
			`roles?\b.{0,20} not supported|with a length of 9|parse tool call arguments as JSON|no user query found`,
		advice: templateAdvice, kind: errTemplate,
	},
	{
		pattern: `model\W+\S*\W*(not found|does not exist)|model_not_found|(invalid|unknown|no such|not a valid) model`,
		advice:  "Name another model with --model.", kind: ErrUnknownModel,
	},
	{pattern: `loading model|server busy|runner has unexpectedly stopped|overloaded`, advice: checkLog, transient: true},
	{pattern: `HTTP request (to an|was sent to) HTTPS`, advice: "Write the address with https:// in place of http://.", kind: ErrUnreachable},
}

// aboutShape reports whether the server may have refused the shape of a request: it gave no other known cause.
func (f *fault) aboutShape() bool {
	return f.cause.pattern == "" || errors.Is(f, errTemplate) || errors.Is(f, errNoTools)
}

// objects reports whether the server found fault with the request. Some say so with a 500, and then only
// their words tell it from a passing fault, after which any change would seem to have worked.
func (f *fault) objects() bool {
	const demand = `must|should|requir|missing|support|allow|permit|invalid|expected|cannot be|(may|is) not|only|need|empty|unknown`
	return f.refusal.mayBeOurFault() && (!f.transient || f.refusal.status != http.StatusBadGateway && f.refusal.matches(demand))
}

func lacksFlag(pattern, flag string) cause {
	return cause{pattern: pattern, flag: flag, advice: "Start " + flag + ", " + orPromptMode, kind: errNoTools}
}

func (l *link) explainRefusal(at string, r *refusal) *fault {
	c, said := l.causeOf(r), r.said()
	if errors.Is(c.kind, errTemplate) {
		said = lastLine(said) // the rest is a trace through the template
	}
	what := at + " " + r.Error()
	if said = l.quote(said); said != "" {
		what += ": " + said
	}
	return &fault{what: what, advice: c.advice, kind: c.kind, transient: c.transient, refusal: r, cause: c}
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndex(text, "\n")+1:]
}

func (l *link) causeOf(r *refusal) cause {
	// Finding a server meets several of these, and compiling the patterns would slow each start.
	if len(r.body) == 0 || r.status == http.StatusNotFound && !mentions(r.body, "model", "tool") {
		return l.causeOfStatus(r.status)
	}
	for _, c := range causes {
		if r.matches(c.pattern) {
			return c
		}
	}
	return l.causeOfStatus(r.status)
}

func (l *link) causeOfStatus(status int) cause {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		if l.config.APIKey == "" {
			return cause{advice: "No API key was sent: put one in " + l.config.keySource() + ".", kind: ErrUnauthorized}
		}
		return cause{advice: "Check the API key in " + l.config.keySource() + ".", kind: ErrUnauthorized}
	case http.StatusPaymentRequired:
		return cause{advice: creditAdvice}
	case http.StatusOK, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		return cause{advice: checkAddress, kind: errNoPage}
	case http.StatusRequestEntityTooLarge:
		return cause{kind: errOverflow}
	case http.StatusTooManyRequests:
		return cause{advice: slowDownAdvice, transient: true}
	case 0, http.StatusRequestTimeout, http.StatusConflict:
		return cause{advice: checkLog, transient: true}
	}
	if status >= http.StatusInternalServerError {
		return cause{advice: checkLog, transient: true}
	}
	return cause{advice: "Check the [model] settings against what this server takes."}
}
