package engine

import (
	"context"
	"slices"
	"strings"

	"agent/reins/engine/internal/model"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
)

// ErrModeRefused means that a server or a template takes no request in the mode that an Exam asked in.
var ErrModeRefused = model.ErrModeRefused

// ModelFacts is what is known of a model that has answered.
type ModelFacts = model.Facts

// Exam questions one model outside any session. Nothing that it calls is run.
type Exam struct {
	ModelFacts
	exam *model.Exam
}

// Examine has a model answer once, which loads it. The store holds what has been learned of it, and may be nil.
func (s *Server) Examine(ctx context.Context, name string, stored *store.Store, show func(Draft)) (*Exam, error) {
	var notes model.Notebook
	if stored != nil {
		notes = stored
	}
	exam, err := s.server.Examine(ctx, name, notes, show)
	if err != nil {
		return nil, err
	}
	return &Exam{exam.Facts, exam}, nil
}

// Ask returns the model's next turn in a calling mode. It offers the tools that read, write and edit, in a workspace of these files.
func (e *Exam) Ask(ctx context.Context, mode string, files []string, conversation []journal.Event, show func(Draft)) (journal.Reply, error) {
	prefix := journal.Prefix{Mode: mode, System: strings.TrimSpace(basePrompt)}
	for _, tool := range builtin.Tools() {
		if slices.Contains([]string{"read_file", "write_file", "edit_file"}, tool.Name) {
			prefix.Tools = append(prefix.Tools, journal.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
		}
	}
	return e.exam.Ask(ctx, model.Question{Prefix: prefix, Conversation: conversation, Paths: files}, show)
}

// Prefer makes tool_calls = "auto" choose a mode for this model on this server, for 30 days.
func (e *Exam) Prefer(mode string) error { return e.exam.Prefer(mode) }
