package transport

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// cause is a known meaning of a server's error message.
type cause struct {
	pattern   string // a regular expression for its words, in either case
	status    int    // if set, the only one with which those words mean this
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
	{pattern: `api.?key\W.{0,20}\b(not valid|invalid|expired)|\b(invalid|incorrect|missing|valid)[ _]api.?key\b|api_key_invalid|missing authorization header`, kind: ErrUnauthorized},
	{pattern: `content.?filter|content (management )?policy|content_policy_violation`, advice: "The server's content filter refused the request. " + AdviceFiltered},
	{
		pattern: `only (supported|available) \w+ .{0,12}responses|not a chat model|unsupported_api_for_model`,
		advice:  "The address is right, but reins speaks chat completions, which this model does not. Name another with --model.",
	},
	{
		pattern: `\btools\W.{0,30}(array too long|maximum number of items)|too many (tools|functions)`,
		advice:  "Offer fewer tools: name those that are needed in tools.enabled.",
	},
	{pattern: `request too large.{0,200}\blimit\W+\d`, kind: ErrOverflow},                  // it is over a whole minute's tokens, so no wait would help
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
		pattern: `out.?of.?(device.?|host.?)?memory|(cuda|hip)Malloc failed|(failed|unable) to (allocate|reserve graph)|allocation failed|` +
			`(not enough|insufficient|requires more system) memory`,
		advice: "The model does not fit in memory: lower model.context, or choose a smaller model.", kind: ErrNoMemory,
	},
	{
		pattern: `jinja|template.?error|(chat|prompt|render\w*|apply\w*) template|template: |must alternate|(unexpected|unknown|invalid|unsupported) role|` +
			`roles?\b.{0,20} not supported|with a length of 9|parse tool call arguments as JSON|no user query found`,
		advice: adviceTemplate, kind: ErrTemplate,
	},
	{
		pattern: `model\W+\S*\W*(not found|does not exist)|model_not_found|(invalid|unknown|no such|not a valid) model|DeploymentNotFound`,
		advice:  "Name another model with --model.", kind: ErrUnknownModel,
	},
	{
		pattern: `\b(error|failed):? (while )?loading (the )?model|(failed|unable) to load (the )?model($|[^ \w]| \W)|model\b.{0,80} failed to load`,
		advice:  "The model did not load: look at the server's log, or name another with --model.", transient: true,
	},
	{
		pattern: `loading (the )?model|model\b.{0,80} (is |still |currently )+(loading|being loaded)`, status: http.StatusServiceUnavailable,
		advice: AdviceLoading, kind: ErrLoading, transient: true,
	},
	{pattern: `server busy|runner has unexpectedly stopped|overloaded`, advice: AdviceCheckLog, transient: true},
	{pattern: `HTTP request (to an|was sent to) HTTPS`, advice: "Write the address with https:// in place of http://.", kind: ErrUnreachable},
}

func lacksFlag(pattern, flag string) cause {
	return cause{pattern: pattern, flag: flag, advice: "Start " + flag + ", " + AdviceOrPromptMode, kind: ErrNoTools}
}

func (c *Client) explainRefusal(u *url.URL, r *Refusal) *Error {
	found, message := causeOf(r), r.Message()
	if errors.Is(found.kind, ErrUnauthorized) {
		found.advice = c.adviceForKey(u, r)
	}
	if errors.Is(found.kind, ErrTemplate) {
		message = lastLine(message) // the rest is a trace through the template
	}
	what := Display(u) + " " + r.Error()
	if message = c.Excerpt(message); message != "" {
		what += ": " + message
	}
	return &Error{
		What: what, Advice: found.advice, Kind: found.kind, Transient: found.transient,
		Refusal: r, Recognised: found.pattern != "", Flag: found.flag,
	}
}

// adviceForKey names the place of the credential that the server has refused.
func (c *Client) adviceForKey(u *url.URL, r *Refusal) string {
	var body struct {
		SignIn string `json:"signin_url"`
	}
	if json.Unmarshal(r.Body, &body) == nil && body.SignIn != "" {
		return "Ollama is signed out of its cloud: run `ollama signin` on its machine, or open " + c.Excerpt(body.SignIn)
	}
	var places []string
	for _, h := range c.headers {
		if h.IsSecret() {
			places = append(places, cmp.Or(strings.Join(h.Variables, " and "), "the "+h.Name+" of model.headers"))
		}
	}
	switch source := c.options.keySource(); {
	case c.options.APIKey != "" && !c.holdsKeyBack(u):
		places = append(places, source)
	case places != nil:
	case c.options.APIKey != "":
		return "The key in " + source + " was not sent, as it may be another server's: name this one's variable in model.api_key_env."
	default:
		return "No API key was sent: put one in " + source + "."
	}
	return "Check the API key in " + strings.Join(places, ", and in ") + "."
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndex(text, "\n")+1:]
}

func causeOf(r *Refusal) cause {
	// Detecting a server meets several 404s, and compiling the patterns would slow each start.
	if len(r.Body) == 0 || r.Status == http.StatusNotFound && !Mentions(r.Body, "model", "tool", "deployment") {
		return causeOfStatus(r.Status)
	}
	for _, known := range causes {
		if known.transient && r.Status == http.StatusRequestEntityTooLarge { // no wait makes a request smaller
			continue
		}
		if (known.status == 0 || known.status == r.Status) && r.Matches(known.pattern) {
			return known
		}
	}
	return causeOfStatus(r.Status)
}

func causeOfStatus(status int) cause {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return cause{kind: ErrUnauthorized}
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
