package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// refusal is an error as a server sent it: with a failing status, or inside a 200.
type refusal struct {
	status     int // 0 if it came inside a 200 and named none
	body       []byte
	retryAfter time.Duration
}

func (r *refusal) Error() string {
	if r.status == 0 {
		return "reported an error"
	}
	return strings.TrimSpace(fmt.Sprintf("answered %d %s", r.status, http.StatusText(r.status)))
}

func readRefusal(response *http.Response) *refusal {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // the status says enough if the body breaks off
	return &refusal{response.StatusCode, body, retryAfter(response.Header)}
}

// refusalIn reads an error that came inside a 200.
func refusalIn(event []byte) *refusal {
	var body struct {
		Code  json.Number
		Error struct{ Code json.Number }
	}
	_ = json.Unmarshal(event, &body) // most have no numeric code
	status, _ := strconv.Atoi(string(body.Error.Code + body.Code))
	if status < 400 || status > 599 {
		status = 0
	}
	return &refusal{status: status, body: bytes.Clone(event[:min(len(event), maxErrorBody)])}
}

func retryAfter(header http.Header) time.Duration {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return wait
	}
	if wait, err := time.ParseDuration(header.Get("Retry-After") + "s"); err == nil {
		return wait
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		// The server's clock may not agree with ours.
		if now, err := http.ParseTime(header.Get("Date")); err == nil {
			return date.Sub(now)
		}
		return time.Until(date)
	}
	return 0
}

func (r *refusal) isWebPage() bool {
	return bytes.HasPrefix(bytes.TrimSpace(r.body), []byte("<"))
}

// said returns the server's own words.
func (r *refusal) said() string {
	if !r.isWebPage() {
		return messageIn(r.body)
	}
	if heading := regexp.MustCompile(`(?i)<(?:title|h1)[^>]*>([^<]+)`).FindSubmatch(r.body); heading != nil {
		return `a web page, "` + strings.TrimSpace(html.UnescapeString(string(heading[1]))) + `"`
	}
	return "a web page"
}

// matches reports whether the server's words fit a regular expression, in either case.
func (r *refusal) matches(pattern string) bool {
	// Not the names of a body's fields: `"message": "Busy", "code": null` says nothing of a null message.
	words := regexp.MustCompile(`\\?"\w+\\?":\s*(null)?`).ReplaceAll(r.body, nil)
	if r.isWebPage() {
		words = []byte(r.said())
	}
	return regexp.MustCompile("(?i)" + pattern).Match(words)
}

// mayBeOurFault reports whether another request might have been taken: the server was not just busy, or closed to us.
func (r *refusal) mayBeOurFault() bool {
	return !slices.Contains([]int{
		http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusRequestTimeout, http.StatusConflict,
		http.StatusRequestEntityTooLarge, http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}, r.status)
}

// asRefusal returns err as a fault if the server itself said no.
func asRefusal(err error) (*fault, bool) {
	f, ok := errors.AsType[*fault](err)
	return f, ok && f.refusal != nil
}

// messageIn finds the sentence in an error body, wherever the server has put it.
func messageIn(body []byte) string {
	const deepest = 4
	for range deepest {
		var text string
		if json.Unmarshal(body, &text) == nil {
			return text
		}
		var fields struct{ Error, Message, Detail json.RawMessage }
		_ = json.Unmarshal(body, &fields) // what is not an object is quoted whole
		switch {
		case bytes.HasPrefix(fields.Message, []byte(`"`)):
			body = fields.Message
		case present(fields.Error):
			body = fields.Error
		case present(fields.Message):
			body = fields.Message
		case present(fields.Detail):
			body = fields.Detail
		}
	}
	return string(body)
}

// present reports whether a JSON field was sent with something in it.
func present(field json.RawMessage) bool {
	switch string(field) {
	case "", "null", "false", `""`, "{}":
		return false
	default:
		return true
	}
}

// mentions reports whether text holds any of the words, which are in lower case.
func mentions(text []byte, words ...string) bool {
	lower := strings.ToLower(string(text))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
}
