package transport

import (
	"errors"
	"net/http"
	"strings"
)

// cause is a known meaning of a server's error message.
type cause struct {
	pattern   string // a regular expression for its words, in either case
	advice    string
	flag      string // what the server must be started with
	kind      error
	transient bool
}

const (
	adviceSlowDown = "The server is limiting requests: try again later."
	adviceCredit   = "The account is out of credit: add some, or use another server."
	adviceTemplate = `The model's template refused the conversation: set model.tool_calls to "prompt", start a new session, or choose another model.`
)

// causes are tried in order, and before the status, which differs between servers and versions.
var causes = []cause{
	{ // first, since it may quote the model, which may have written anything
		pattern: `error parsing tool call|XML syntax error|failed to parse (JSON($|[^ ]| [^s])|XML|input at pos)|incomplete GLM tool call|` +
			`invalid tool call arguments|tool_use_failed|token repeat limit`,
		advice: AdviceCheckLog, kind: ErrGarbled,
	},
	{pattern: `insufficient[_ ](quota|credits|balance)|credit balance is too low`, advice: adviceCredit},
	{pattern: `rate.?limit|tokens per (min|day)`, advice: adviceSlowDown, transient: true}, // before overflow, whose words it can share
	{
		pattern: `exceeds? the (available )?context|(longer|greater) than the context length|maximum (context|model) length|` +
			`context_length_exceeded|context length of only|n_keep|context size has been exceeded|(prompt|input|request|messages?) (is |are )?too (long|large) ?(for (the )?(model|context|requested)|[^ ]|$)|` +
			`(context|token) (window|length|size|limit)\W.{0,20}(exceed|overflow)|maximum prompt length|reduce the length of the (messages|prompt)|` +
			`(token count|input tokens|prompt tokens).{0,30} exceed|exceed\w* .{0,20}(token limit|context (window|length|size|limit))|tokens.{0,40} must be <=`,
		kind: ErrOverflow,
	},
	lacksFlag(`requires --jinja`, "llama-server with --jinja"),
	lacksFlag(`tool choice requires`, "vLLM with --enable-auto-tool-choice and --tool-call-parser"),
	{
		pattern: `(not|n't) support (tool|function)|support tool use|\b(tools|(tool|function).(use|calling))\W+((is|are) )?(not |un)(supported|enabled)|` +
			`(unsupported|unknown|unrecognized) (param\w*|field|request argument supplied)\W+tools\b|"body", ?"tools"\]`,
		advice: AdviceNoTools, kind: ErrNoTools,
	},
	{
		pattern: `out of memory|cudaMalloc failed|(failed|unable) to allocate|requires more system memory`,
		advice:  "The model does not fit in memory: lower model.context, or choose a smaller model.", kind: ErrNoMemory,
	},
	{
		pattern: `jinja|template.?error|(chat|prompt|render\w*|apply\w*) template|template: |must alternate|(unexpected|unknown|invalid|unsupported) role|` +
			`roles?\b.{0,20} not supported|with a length of 9|parse tool call arguments as JSON|no user query found`,
		advice: adviceTemplate, kind: ErrTemplate,
	},
	{
		pattern: `model\W+\S*\W*(not found|does not exist)|model_not_found|(invalid|unknown|no such|not a valid) model`,
		advice:  "Name another model with --model.", kind: ErrUnknownModel,
	},
	{pattern: `loading model|server busy|runner has unexpectedly stopped|overloaded`, advice: AdviceCheckLog, transient: true},
	{pattern: `HTTP request (to an|was sent to) HTTPS`, advice: "Write the address with https:// in place of http://.", kind: ErrUnreachable},
}

func lacksFlag(pattern, flag string) cause {
	return cause{pattern: pattern, flag: flag, advice: "Start " + flag + ", " + AdviceOrPromptMode, kind: ErrNoTools}
}

func (c *Client) explainRefusal(at string, r *Refusal) *Error {
	found, message := c.causeOf(r), r.Message()
	if errors.Is(found.kind, ErrTemplate) {
		message = lastLine(message) // the rest is a trace through the template
	}
	what := at + " " + r.Error()
	if message = c.Excerpt(message); message != "" {
		what += ": " + message
	}
	return &Error{
		What: what, Advice: found.advice, Kind: found.kind, Transient: found.transient,
		Refusal: r, Recognised: found.pattern != "", Flag: found.flag,
	}
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndex(text, "\n")+1:]
}

func (c *Client) causeOf(r *Refusal) cause {
	// Detecting a server meets several 404s, and compiling the patterns would slow each start.
	if len(r.Body) == 0 || r.Status == http.StatusNotFound && !Mentions(r.Body, "model", "tool") {
		return c.causeOfStatus(r.Status)
	}
	for _, known := range causes {
		if r.Matches(known.pattern) {
			return known
		}
	}
	return c.causeOfStatus(r.Status)
}

func (c *Client) causeOfStatus(status int) cause {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		if c.options.APIKey == "" {
			return cause{advice: "No API key was sent: put one in " + c.options.keySource() + ".", kind: ErrUnauthorized}
		}
		return cause{advice: "Check the API key in " + c.options.keySource() + ".", kind: ErrUnauthorized}
	case http.StatusPaymentRequired:
		return cause{advice: adviceCredit}
	case http.StatusOK, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		return cause{advice: AdviceCheckAddress, kind: ErrNoPage}
	case http.StatusRequestEntityTooLarge:
		return cause{kind: ErrOverflow}
	case http.StatusTooManyRequests:
		return cause{advice: adviceSlowDown, transient: true}
	case 0, http.StatusRequestTimeout, http.StatusConflict:
		return cause{advice: AdviceCheckLog, transient: true}
	}
	if status >= http.StatusInternalServerError {
		return cause{advice: AdviceCheckLog, transient: true}
	}
	return cause{advice: "Check the [model] settings against what this server takes."}
}
