package transport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"agent/reins/engine/internal/model/rawjson"
)

// Refusal is an error as a server sent it: with a failing status, or inside a 200.
type Refusal struct {
	Status     int // 0 if it came inside a 200 and named none
	Body       []byte
	RetryAfter time.Duration
}

func (r *Refusal) Error() string {
	if r.Status == 0 {
		return "reported an error"
	}
	return strings.TrimSpace(fmt.Sprintf("answered %d %s", r.Status, http.StatusText(r.Status)))
}

func readRefusal(response *http.Response) *Refusal {
	body, _ := io.ReadAll(io.LimitReader(response.Body, MaxErrorBody)) // the status says enough if the body breaks off
	return &Refusal{response.StatusCode, body, cmp.Or(retryAfter(response.Header), waitIn(body))}
}

// RefusalIn reads an error that came inside a 200.
func RefusalIn(event []byte) *Refusal {
	var body struct {
		Code  json.Number
		Error struct{ Code json.Number }
	}
	_ = json.Unmarshal(event, &body) // most have no numeric code
	status, _ := strconv.Atoi(string(body.Error.Code + body.Code))
	if status < 400 || status > 599 {
		status = 0
	}
	event = bytes.Clone(event[:min(len(event), MaxErrorBody)])
	return &Refusal{status, event, waitIn(event)}
}

// waitIn returns the wait that an error's body asks for: in a field such as Gemini's retryDelay, or else in its message.
func waitIn(body []byte) time.Duration {
	if !Mentions(body, "retry", "try again") {
		return 0
	}
	const wait = `(?:((?:[\d.]+(?:ms|h|m|s))+)\b|([\d.]+)\b ?(milli|ms|min|hour)?)`
	units := map[string]string{"": "s", "milli": "ms", "ms": "ms", "min": "m", "hour": "h"}
	for _, lead := range []string{`retry_?(?:delay|after)(?:_seconds)?\\?"\W+`, `(?:retry|try again) (?:in|after) `} {
		if found := regexp.MustCompile(lead + wait).FindStringSubmatch(strings.ToLower(string(body))); found != nil {
			duration, _ := time.ParseDuration(cmp.Or(found[1], found[2]+units[found[3]])) // what is no duration asks for no wait
			return duration
		}
	}
	return 0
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

func (r *Refusal) isWebPage() bool {
	return bytes.HasPrefix(bytes.TrimSpace(r.Body), []byte("<"))
}

// Message returns the server's own words. They may hold a secret, so show them through Client.Excerpt.
func (r *Refusal) Message() string {
	if !r.isWebPage() {
		return messageIn(r.Body) + causeBehind(r.Body)
	}
	if heading := regexp.MustCompile(`(?i)<(?:title|h1)[^>]*>([^<]+)`).FindSubmatch(r.Body); heading != nil {
		return `a web page, "` + strings.TrimSpace(html.UnescapeString(string(heading[1]))) + `"`
	}
	return "a web page"
}

// causeBehind returns the error that a gateway has had from its provider, as the rest of a sentence, or "".
func causeBehind(body []byte) string {
	type fault struct {
		Metadata struct{ Raw rawjson.Text }
	}
	var outer struct {
		fault
		Error fault
	}
	_ = json.Unmarshal(body, &outer) // most have none
	if raw := cmp.Or(outer.Error.Metadata.Raw, outer.Metadata.Raw); raw != "" {
		return ": " + messageIn([]byte(raw))
	}
	return ""
}

// messageIn finds the sentence in an error body, wherever the server has put it.
func messageIn(body []byte) string {
	const deepest = 4
	for range deepest {
		var text string
		if json.Unmarshal(body, &text) == nil {
			return text
		}
		var list []struct{ Error json.RawMessage }
		if json.Unmarshal(body, &list) == nil && len(list) > 0 && rawjson.Present(list[0].Error) {
			body = list[0].Error
		}
		var fields struct{ Error, Message, Detail json.RawMessage }
		_ = json.Unmarshal(body, &fields) // what is not an object is quoted whole
		switch {
		case bytes.HasPrefix(fields.Message, []byte(`"`)):
			body = fields.Message
		case rawjson.Present(fields.Error):
			body = fields.Error
		case rawjson.Present(fields.Message):
			body = fields.Message
		case rawjson.Present(fields.Detail):
			body = fields.Detail
		}
	}
	return string(body)
}

// Matches reports whether the server's words fit a regular expression, in either case.
func (r *Refusal) Matches(pattern string) bool {
	// Not the names of a body's fields: `"message": "Busy", "code": null` says nothing of a null message.
	words := regexp.MustCompile(`\\?"\w+\\?":\s*(null)?`).ReplaceAll(r.Body, nil)
	if r.isWebPage() {
		words = []byte(r.Message())
	}
	return regexp.MustCompile("(?i)" + pattern).Match(words)
}

// MayBlameRequest reports whether another request might have been accepted. It is false if the server is busy or refuses the key.
func (r *Refusal) MayBlameRequest() bool {
	return !slices.Contains([]int{
		http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusRequestTimeout, http.StatusConflict,
		http.StatusRequestEntityTooLarge, http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}, r.Status)
}

// Mentions reports whether text holds any of the words, which are in lower case.
func Mentions(text []byte, words ...string) bool {
	lower := strings.ToLower(string(text))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
}
