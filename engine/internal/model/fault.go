package model

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// Kinds of error that a caller can act on. Test for them with errors.Is.
var (
	ErrUnreachable  = errors.New("the server cannot be reached")
	ErrUnauthorized = errors.New("the server refused the key")
	ErrUnknownModel = errors.New("the server has no such model")
)

var (
	errNoPage   = errors.New("the server has no such page")
	errCutShort = errors.New("stopped before it had finished")
	errTooLarge = errors.New("sent more than reins takes in one answer")

	errNoTools     = errors.New("the model cannot call tools")
	errNoMemory    = errors.New("the model does not fit in memory")
	errOverflow    = errors.New("the request does not fit the window")
	errEmpty       = errors.New("the server answered with nothing")
	errTemplate    = errors.New("the model's template refused the conversation")
	errGarbled     = errors.New("the server could not read the model's reply")
	errBabbled     = errors.New("the model is repeating itself")
	errFalseFinish = errors.New("the reply was said to be finished, and was not")
)

// fault is a failure in the user's terms.
type fault struct {
	what      string // what happened, and at which address
	advice    string
	kind      error
	transient bool
	refusal   *refusal // set if the server itself said no
	cause     cause    // what the refusal means; it has a pattern if its words are known
}

func (f *fault) Error() string { return f.what + ". " + f.advice }
func (f *fault) Unwrap() error { return f.kind }

// Parts returns the two halves of the message.
func (f *fault) Parts() (what, advice string) { return f.what, f.advice }

// Transient reports whether trying again later may work.
func Transient(err error) bool {
	f, ok := errors.AsType[*fault](err)
	return ok && f.transient
}

const (
	checkAddress = "Check that --base-url or model.base_url is the address of the server's API."
	checkLog     = "Try again, and if it goes on, look at the server's log."
)

// explain turns the error of a request to u into a fault.
func (l *link) explain(u *url.URL, err error) error {
	if err == nil {
		return nil
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the wrapper quotes the query, which may hold a key
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, errBabbled) {
		return err
	}
	at := shown(u)
	if r, ok := errors.AsType[*refusal](err); ok {
		return l.explainRefusal(at, r)
	}
	switch {
	case is[redirect](err):
		return &fault{what: at + " " + l.quote(err.Error()), advice: "If that is the server you mean, use its address as the base URL."}
	case is[stall](err):
		return &fault{what: at + " " + err.Error(), advice: stallAdvice(err), kind: err, transient: true}
	case errors.Is(err, errTooLarge), errors.Is(err, bufio.ErrTooLong), is[*http.MaxBytesError](err):
		limits := fmt.Sprintf(" (%d MB or %d calls in a reply, %d MB in a page)", maxReply>>20, maxCalls, maxPage>>20)
		return &fault{what: at + " " + errTooLarge.Error() + limits, advice: "Set model.max_output_tokens, or look at the server's log."}
	case errors.Is(err, errForeign), is[*json.SyntaxError](err), is[*json.UnmarshalTypeError](err):
		return &fault{what: "the answer from " + at + " is " + errForeign.Error(), advice: checkAddress, kind: errNoPage}
	case errors.Is(err, errCutShort), errors.Is(err, io.ErrUnexpectedEOF):
		return &fault{what: at + " " + errCutShort.Error(), advice: checkLog, kind: err, transient: true}
	default:
		return l.explainConnection(u, err)
	}
}

func (l *link) explainConnection(u *url.URL, err error) *fault {
	f := &fault{kind: ErrUnreachable, transient: true, advice: "Check that the server is running, and the address in --base-url or model.base_url."}
	cause := l.quote(err.Error())
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op != "proxyconnect" {
		cause = l.quote(strings.TrimPrefix(op.Err.Error(), "connect: "))
	}
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case is[*net.DNSError](err):
		cause, f.advice = "the host name was not found", "Check its spelling, and your network."
	case is[*tls.CertificateVerificationError](err):
		f.transient, f.advice = false, "Use the name on its certificate, or add its authority to those that this system trusts."
	case is[tls.RecordHeaderError](err), errors.Is(err, http.ErrSchemeMismatch):
		cause, f.transient, f.advice = "it does not speak TLS", false, "Write the address with http:// in place of https://."
	case timeout != nil && timeout.Timeout():
		cause = "it did not answer in time"
	case errors.Is(err, io.EOF):
		cause = "it closed the connection"
	case u.Port() == ollamaPort:
		f.advice = "Start Ollama with `ollama serve`, or name another server with --base-url."
	}
	f.what = "cannot reach " + shown(u) + ": " + cause
	return f
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
