package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// Locate is Dial, but also fails for an address with a wrong path, which Dial takes for a server that keeps no list.
// Its advice names the right address, if the same host has one.
func Locate(ctx context.Context, config Config) (*Server, error) {
	s, err := Dial(ctx, config)
	if err == nil {
		err = s.checkPath(ctx)
	}
	if err == nil {
		return s, nil
	}
	f, isFault := errors.AsType[*fault](err)
	if !isFault || !errors.Is(f, errNoPage) {
		return nil, err
	}
	wrong := &fault{what: "there is no model API at this path: " + f.what, advice: checkAddress + " Most end in /v1; Ollama's has no path.", kind: errNoPage}
	if right := nearby(ctx, config); right != "" {
		wrong.advice = fmt.Sprintf("The same host has one at %s: put that in --base-url or model.base_url.", right)
	}
	return nil, wrong
}

func (s *Server) checkPath(ctx context.Context) error {
	o, isOpenAI := s.wire.(*openAI)
	if _, err := s.wire.models(ctx); !isOpenAI || err == nil {
		return err
	}
	// A real endpoint refuses an empty request for being empty.
	at := o.base.JoinPath(chatPath)
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, at.String(), strings.NewReader("{}"))
	if err != nil {
		return s.link.explain(at, err)
	}
	post.Header.Set("Content-Type", "application/json")
	response, err := s.link.pages().Do(post)
	if err == nil {
		defer response.Body.Close()
		if !strings.Contains(response.Header.Get("Content-Type"), "event-stream") && json.NewDecoder(response.Body).Decode(new(json.RawMessage)) != nil {
			err = errForeign
		}
	}
	err = s.link.explain(at, err)
	if _, refused := asRefusal(err); refused && !errors.Is(err, errNoPage) && !errors.Is(err, ErrUnauthorized) {
		return nil
	}
	return err
}

// nearby returns the address of the API at the top of the config's host, or "".
func nearby(ctx context.Context, config Config) string {
	typed, err := parseAddress(config.BaseURL)
	if err != nil {
		return ""
	}
	config.BaseURL, config.Retries, config.Debug = typed.at("").String(), 0, ""
	s, err := Dial(ctx, config)
	if err != nil {
		return ""
	}
	if _, err := s.wire.models(ctx); err != nil {
		return ""
	}
	return s.Shown()
}
