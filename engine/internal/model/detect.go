package model

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
)

// detect finds the wire to use at an address. Ollama speaks both, and only its own can hold the window.
func detect(ctx context.Context, l *link, a address) (wire, error) {
	native := &ollama{l, a.root()}
	if l.config.Provider == "ollama" {
		return native, native.ping(ctx)
	}
	compatible, list, listErr := findOpenAI(ctx, l, a)
	if l.config.Provider == "openai" || errors.Is(listErr, ErrUnreachable) || imitatesOllama(list) {
		return compatible, blocking(listErr)
	}
	ollamaErr := native.identify(ctx)
	switch {
	case ollamaErr == nil:
		return native, nil
	case listErr == nil:
		return compatible, ctx.Err()
	default:
		return compatible, cmp.Or(blocking(listErr), blocking(ollamaErr))
	}
}

// findOpenAI returns the first base that lists models, or else the likeliest with its error.
func findOpenAI(ctx context.Context, l *link, a address) (*openAI, []openAIModel, error) {
	bases := a.openAIBases()
	var failure error
	for _, base := range bases {
		w := &openAI{link: l, base: base, root: a.root(), dialled: base}
		list, err := w.list(ctx)
		if err == nil || errors.Is(err, ErrUnreachable) {
			return w, list, err
		}
		failure = cmp.Or(blocking(failure), err)
	}
	w := &openAI{link: l, base: bases[0], root: a.root(), dialled: bases[0]}
	if a.exact && a.base.Path == "" {
		w.dialled = a.at(chatPath) // with no list to tell, the bare host would be taken to mean /v1
	}
	return w, nil, failure
}

// imitatesOllama reports whether the list is from a server that copies some of Ollama's pages.
func imitatesOllama(list []openAIModel) bool {
	return len(list) > 0 && slices.Contains([]string{"llamacpp", "koboldcpp", "vllm"}, string(list[0].OwnedBy))
}

// blocking returns the error of a page if a chat would fail in the same way, and else nil:
// a server may lack the page, or keep it from a key that is good for chat.
func blocking(err error) error {
	f, ok := errors.AsType[*fault](err)
	if !ok || errors.Is(err, ErrUnreachable) {
		return err
	}
	if f.refusal != nil && slices.Contains([]int{
		http.StatusUnauthorized, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}, f.refusal.status) {
		return err
	}
	return nil
}
