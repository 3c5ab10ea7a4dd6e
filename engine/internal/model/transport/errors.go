package transport

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// The kinds of Error. Test for them with errors.Is.
var (
	ErrUnreachable  = errors.New("the server cannot be reached")
	ErrUnauthorized = errors.New("the server refused the key")
	ErrUnknownModel = errors.New("the server has no such model")
	ErrLoading      = errors.New("the server is loading the model")

	ErrNoPage   = errors.New("the server has no such page")
	ErrForeign  = errors.New("not what a model server sends")
	ErrCutShort = errors.New("stopped before it had finished")
	ErrTooLarge = errors.New("sent more than reins takes in one answer")
	ErrEmpty    = errors.New("the server answered with nothing")

	ErrNoTools  = errors.New("the model cannot call tools")
	ErrNoMemory = errors.New("the model does not fit in memory")
	ErrOverflow = errors.New("the request does not fit the window")
	ErrTemplate = errors.New("the model's template refused the conversation")
	ErrGarbled  = errors.New("the server could not read the model's reply")
	ErrBabbled  = errors.New("the model is repeating itself")
)

// Advice that several errors share.
const (
	AdviceCheckAddress = "Check that --base-url or model.base_url is the address of the server's API."
	AdviceCheckLog     = "Try again, and if it goes on, look at the server's log."
	AdviceLoading      = "Try again once it has loaded."
	AdviceFiltered     = "Reword the request, or start a new session without the text that it objects to."
	AdviceOrPromptMode = `or set model.tool_calls to "auto" or "prompt".`
	AdviceNoTools      = "Choose a model that can call tools with --model, " + AdviceOrPromptMode
)

// Error is a failed request, described for the user.
type Error struct {
	What      string // what happened, and at which address
	Advice    string // what to do about it
	Kind      error  // may be nil
	Transient bool   // trying again later may work

	Refusal    *Refusal // set if the server itself answered with an error
	Recognised bool     // the refusal's message matched one of causes
	Flag       string   // what the server must be started with, if that is the cause
}

func (e *Error) Error() string { return e.What + ". " + e.Advice }

func (e *Error) Unwrap() error { return e.Kind }

// Parts returns the two halves of the message.
func (e *Error) Parts() (what, advice string) { return e.What, e.Advice }

// MayBeAboutFormat reports whether the server may have refused the request's format: it gave no other known cause.
func (e *Error) MayBeAboutFormat() bool {
	return !e.Recognised || errors.Is(e, ErrTemplate) || errors.Is(e, ErrNoTools)
}

// BlamesRequest reports whether a refusal says that the request was wrong. Some servers say so with a 500.
// Only the message tells that from a passing failure, after which any workaround would seem to have worked.
func (e *Error) BlamesRequest() bool {
	const demand = `must|should|requir|missing|support|allow|permit|invalid|expected|cannot be|(may|is) not|only|need|empty|unknown`
	return e.Refusal.MayBlameRequest() && (!e.Transient || e.Refusal.Status != http.StatusBadGateway && e.Refusal.Matches(demand))
}

// AsRefusal returns err as an *Error, and whether it has a Refusal.
func AsRefusal(err error) (*Error, bool) {
	e, ok := errors.AsType[*Error](err)
	return e, ok && e.Refusal != nil
}

// Is reports whether err wraps an error of type E.
func Is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// IgnorePageError drops the error of a page such as the list of models, unless a chat would fail in the same way.
// A server may lack the page, or refuse it to a key that is good for chat.
func IgnorePageError(err error) error {
	e, ok := errors.AsType[*Error](err)
	if !ok || errors.Is(err, ErrUnreachable) || e.Recognised && errors.Is(err, ErrUnauthorized) {
		return err
	}
	if e.Refusal != nil && slices.Contains([]int{
		http.StatusUnauthorized, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}, e.Refusal.Status) {
		return err
	}
	return nil
}

// Explain turns the error of a request to u into an *Error. It passes on nil, a cancellation and ErrBabbled.
func (c *Client) Explain(u *url.URL, err error) error {
	if err == nil {
		return nil
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the wrapper quotes the query, which may hold a key
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, ErrBabbled) {
		return err
	}
	at := Display(u)
	if r, ok := errors.AsType[*Refusal](err); ok {
		return c.explainRefusal(u, r)
	}
	switch {
	case Is[redirect](err):
		return &Error{What: at + " " + c.Excerpt(err.Error()), Advice: "If that is the server you mean, use its address as the base URL."}
	case Is[Stall](err):
		return &Error{What: at + " " + err.Error(), Advice: adviceForStall(err), Kind: err, Transient: true}
	case errors.Is(err, ErrTooLarge), errors.Is(err, bufio.ErrTooLong), Is[*http.MaxBytesError](err):
		limits := fmt.Sprintf(" (%d MB or %d calls in a reply, %d MB in a page)", MaxReply>>20, MaxCalls, MaxPage>>20)
		return &Error{What: at + " " + ErrTooLarge.Error() + limits, Advice: "Set model.max_output_tokens, or look at the server's log."}
	case errors.Is(err, ErrForeign), Is[*json.SyntaxError](err), Is[*json.UnmarshalTypeError](err):
		return &Error{What: "the answer from " + at + " is " + ErrForeign.Error(), Advice: AdviceCheckAddress, Kind: ErrNoPage}
	case Is[*fs.PathError](err): // only Ollama's client reads a file: the key with which it signs for ollama.com or OLLAMA_AUTH
		return &Error{What: "cannot sign a request to " + at + ": " + c.Excerpt(err.Error()), Advice: `Run Ollama once, which makes that key, or set model.provider to "openai".`}
	case errors.Is(err, ErrCutShort), errors.Is(err, io.ErrUnexpectedEOF):
		return &Error{What: at + " " + ErrCutShort.Error(), Advice: AdviceCheckLog, Kind: err, Transient: true}
	default:
		return c.explainConnection(u, err)
	}
}

func (c *Client) explainConnection(u *url.URL, err error) *Error {
	e := &Error{Kind: ErrUnreachable, Transient: true, Advice: "Check that the server is running, and the address in --base-url or model.base_url."}
	cause := c.Excerpt(err.Error())
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op != "proxyconnect" {
		cause = c.Excerpt(strings.TrimPrefix(op.Err.Error(), "connect: "))
	}
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case Is[*net.DNSError](err):
		cause, e.Advice = "the host name was not found", "Check its spelling, and your network."
	case Is[*tls.CertificateVerificationError](err):
		e.Transient, e.Advice = false, "Use the name on its certificate, or name its authority's PEM file in model.ca_file."
	case Is[tls.RecordHeaderError](err), errors.Is(err, http.ErrSchemeMismatch):
		cause, e.Transient, e.Advice = "it does not speak TLS", false, "Write the address with http:// in place of https://."
	case timeout != nil && timeout.Timeout():
		cause = "it did not answer in time"
	case errors.Is(err, io.EOF):
		cause = "it closed the connection"
	case u.Port() == ollamaPort:
		e.Advice = "Start Ollama with `ollama serve`, or name another server with --base-url."
	}
	e.What = "cannot reach " + Display(u) + ": " + cause
	return e
}
