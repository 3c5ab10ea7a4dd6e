package fakemodel

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Request is one chat request, in the same form for both wires.
type Request struct {
	Header    http.Header
	Body      []byte
	Model     string
	Messages  []Message
	Tools     []string // the names of those on offer
	IsForm    bool     // it asks what the user's request wants
	IsSummary bool     // it asks for notes on what leaves the window
	IsWarmUp  bool     // it allows one token
}

// Message is one turn of a Request.
type Message struct {
	Role, Content, Reasoning string
	Calls                    []Call
	Images                   [][]byte
	CallID                   string // the call that a tool's turn answers
}

// Text returns the content of every message.
func (r Request) Text() string {
	return contents(r.Messages)
}

// News returns the content of what follows the last assistant turn.
func (r Request) News() string {
	for i, message := range slices.Backward(r.Messages) {
		if message.Role == "assistant" {
			return contents(r.Messages[i+1:])
		}
	}
	return r.Text()
}

func contents(messages []Message) string {
	texts := make([]string, len(messages))
	for i, message := range messages {
		texts[i] = message.Content
	}
	return strings.Join(texts, "\n")
}

// tokens counts four ASCII characters, or one of any other kind, as a token.
func tokens(text string, calls []Call) int {
	for _, call := range calls {
		text += call.Arguments
	}
	quarters := 0
	for _, r := range text {
		if quarters++; r >= utf8.RuneSelf {
			quarters += 3
		}
	}
	return quarters / 4
}

func (r Request) tokens() (total int) {
	for _, message := range r.Messages {
		total += tokens(message.Content, message.Calls)
	}
	return total
}

type wireMessage struct {
	Role                string
	Content             wireContent
	Images              [][]byte
	Thinking, Reasoning string
	ReasoningContent    string     `json:"reasoning_content"`
	CallID              string     `json:"tool_call_id"`
	Calls               []wireCall `json:"tool_calls"`
}

// wireContent is a string, or the OpenAI wire's list of parts.
type wireContent struct {
	text   string
	images [][]byte
}

func (c *wireContent) UnmarshalJSON(data []byte) error {
	var parts []struct {
		Text  string
		Image struct{ URL string } `json:"image_url"`
	}
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, &c.text)
	}
	for _, part := range parts {
		c.text += part.Text
		if kind, encoded, found := strings.Cut(part.Image.URL, ";base64,"); found {
			image, err := base64.StdEncoding.DecodeString(encoded)
			if err != nil || kind != "data:"+http.DetectContentType(image) {
				return errors.New("invalid image URL")
			}
			c.images = append(c.images, image)
		}
	}
	return nil
}

type wireCall struct {
	ID       string
	Function struct {
		Name      string
		Arguments json.RawMessage
	}
}

func (s *Server) read(r *http.Request) (Request, error) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, err
	}
	var body struct {
		Model    string
		Messages []wireMessage
		Tools    []wireCall
		Choice   string `json:"tool_choice"`
		Limit    int    `json:"max_tokens"`
		Options  struct {
			Limit int `json:"num_predict"`
		}
	}
	if err := json.Unmarshal(data, &body); err != nil {
		return Request{}, err
	}
	request := Request{Header: r.Header, Body: data, Model: body.Model, IsForm: bytes.Contains(data, []byte(`"properties":{"wants":`))}
	request.IsWarmUp = body.Limit == 1 || body.Options.Limit == 1
	request.IsSummary = body.Choice == "none" && !request.IsWarmUp || bytes.Contains(data, []byte(`"properties":{"notes":`)) || bytes.Contains(data, []byte("You keep notes for an assistant"))
	for _, tool := range body.Tools {
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	for _, m := range body.Messages {
		message := Message{Role: m.Role, Content: m.Content.text, Images: append(m.Images, m.Content.images...), Reasoning: m.Thinking + m.Reasoning + m.ReasoningContent, CallID: m.CallID}
		for _, call := range m.Calls {
			arguments := string(call.Function.Arguments)
			if s.wire == OpenAI && json.Unmarshal(call.Function.Arguments, &arguments) != nil {
				return Request{}, errors.New("tool call arguments must be a string")
			}
			message.Calls = append(message.Calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: arguments})
		}
		request.Messages = append(request.Messages, message)
	}
	return request, nil
}

// checkHistory refuses what the strictest real servers and templates refuse.
func checkHistory(messages []Message) error {
	var waiting []string
	last := ""
	for _, message := range messages {
		switch answered := slices.Index(waiting, message.CallID); {
		case message.Role == "tool" && answered < 0:
			return errors.New("a tool message answers no call before it")
		case message.Role == "tool":
			waiting = slices.Delete(waiting, answered, answered+1)
		case len(waiting) > 0:
			return errors.New("a tool call has no result")
		case message.Role == "system" && last != "":
			return errors.New("Jinja Exception: the system message must be at the beginning")
		case message.Role == last, message.Role == "user" && last == "tool":
			return errors.New("Jinja Exception: roles must alternate, but " + message.Role + " follows " + last)
		case message.Role == "assistant" && message.Content == "" && len(message.Calls) == 0:
			return errors.New("an assistant message needs content or tool calls")
		}
		for _, call := range message.Calls {
			if err := checkCall(call, waiting); err != nil {
				return err
			}
			waiting = append(waiting, call.ID)
		}
		last = message.Role
	}
	if len(waiting) > 0 {
		return errors.New("a tool call has no result")
	}
	return nil
}

var callID = regexp.MustCompile(`^[A-Za-z0-9]{9}$`)

func checkCall(call Call, waiting []string) error {
	var arguments map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Arguments), &arguments) != nil || arguments == nil {
		return errors.New("Failed to parse tool call arguments as JSON")
	}
	if !callID.MatchString(call.ID) || slices.Contains(waiting, call.ID) {
		return errors.New("tool call ids must be distinct, of a-z, A-Z and 0-9, with a length of 9")
	}
	return nil
}
