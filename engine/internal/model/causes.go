package model

import (
	"net/http"
	"regexp"
)

// cause is something that a server's refusal may mean.
type cause struct {
	pattern   string // a regular expression for its words, in either case
	advice    string
	kind      error
	transient bool
}

const (
	noToolsAdvice = "reins needs a model that can call tools: choose another with --model."
	creditAdvice  = "The account is out of credit: add some, or use another server."
)

// Statuses drift between servers and versions, so the words are tried first. The first match wins.
var causes = []cause{
	{pattern: `insufficient[_ ](quota|credits|balance)|credit balance is too low`, advice: creditAdvice},
	{
		pattern: `exceeds? the (available )?context|(longer|greater) than the context length|maximum (context|model) length|` +
			`context_length_exceeded|context length of only|n_keep|context size has been exceeded|prompt is too long`,
		advice: "The conversation no longer fits the model's window: start a new session, or raise model.context (on a server other than Ollama, raise its own limit).",
	},
	{pattern: `requires --jinja`, advice: "Start llama-server with --jinja, so that the model can call tools."},
	{pattern: `tool choice requires`, advice: "Start vLLM with --enable-auto-tool-choice and --tool-call-parser, so that the model can call tools."},
	{pattern: `does not support tools|support tool use`, advice: noToolsAdvice},
	{
		pattern: `out of memory|cudaMalloc failed|(failed|unable) to allocate|requires more system memory`,
		advice:  "The model does not fit in memory: lower model.context, or choose a smaller model.",
	},
	{
		pattern: `jinja exception|roles must alternate|unexpected role|with a length of 9|parse tool call arguments as JSON`,
		advice:  "The model's template refused the conversation: start a new session, or choose another model.",
	},
	{
		pattern: `error parsing tool call|XML syntax error|failed to parse (JSON|XML|input at pos)|incomplete GLM tool call|` +
			`invalid tool call arguments|token repeat limit`,
		advice: "The model wrote a reply that the server could not read: try again, or choose a stronger model.", transient: true,
	},
	{
		pattern: `model\W+\S*\W*(not found|does not exist)|model_not_found|(invalid|unknown|no such|not a valid) model`,
		advice:  "Name another model with --model.", kind: ErrUnknownModel,
	},
	{pattern: `HTTP request (to an|was sent to) HTTPS`, advice: "Write the address with https:// in place of http://.", kind: ErrUnreachable},
}

func (l *link) explainRefusal(at string, r *refusal) *fault {
	what := at + " " + r.Error()
	if said := l.quote(r.said()); said != "" {
		what += ": " + said
	}
	c := l.causeOf(r)
	return &fault{what: what, advice: c.advice, kind: c.kind, transient: c.transient, refusal: r}
}

func (l *link) causeOf(r *refusal) cause {
	words := r.body
	if r.isWebPage() {
		words = []byte(r.said())
	}
	// Finding a server meets several of these, and compiling the patterns would slow each start.
	if len(words) == 0 || r.status == http.StatusNotFound && !mentions(words, "model", "tool") {
		return l.causeOfStatus(r.status)
	}
	for _, c := range causes {
		if regexp.MustCompile("(?i)" + c.pattern).Match(words) {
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
		return cause{advice: "The conversation is larger than the server takes: start a new session."}
	case http.StatusTooManyRequests:
		return cause{advice: "The server is limiting requests: try again later.", transient: true}
	case 0, http.StatusRequestTimeout, http.StatusConflict:
		return cause{advice: checkLog, transient: true}
	}
	if status >= http.StatusInternalServerError {
		return cause{advice: checkLog, transient: true}
	}
	return cause{advice: "Check the [model] settings against what this server takes."}
}
