package model

import "strings"

// babbleWatch shows a growing reply to two watchers: one for what the model says, and one for its calls.
type babbleWatch struct {
	inText, inCalls func(text, reasoning string) bool
	arguments       strings.Builder // of every call so far
}

// watchForBabble returns nil if no watcher is to be had.
func watchForBabble(newWatcher func() func(text, reasoning string) bool) *babbleWatch {
	if newWatcher == nil {
		return nil
	}
	if inText := newWatcher(); inText != nil {
		return &babbleWatch{inText: inText, inCalls: newWatcher()}
	}
	return nil
}

// sees reports whether the reply should end, now that d has been added to it.
func (w *babbleWatch) sees(s *stream, d delta) bool {
	for _, call := range d.calls {
		w.arguments.WriteString(string(call.Function.Arguments))
	}
	// A lone call that has come to its end did not run away, whatever it holds.
	writing := len(d.calls) > 0 && (len(s.calls) > 1 || !s.calls[0].closed())
	spoke := d.text != "" || d.reasoning != ""
	return writing && w.inCalls(w.arguments.String(), "") || spoke && w.inText(s.text.String(), s.reasoning.String())
}
