package engine

import (
	"context"
	"slices"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/model/habits"
	"agent/reins/engine/internal/prompt/system"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/tools/builtin"
)

type (
	// ModelConfig says where a model is and how to ask it. Its zero value is Ollama on this machine.
	ModelConfig = model.Config
	// Draft is the whole of a reply so far, or the reason why there is none yet.
	Draft = model.Draft
	// ModelInfo is a model as its server lists it.
	ModelInfo = model.Info
	// PullProgress is how far a download has come, in bytes over all its layers.
	PullProgress = model.PullProgress
	// SavedKeys is the keys that the user has typed in, by server.
	SavedKeys = model.SavedKeys
	// Service is a server that the first run offers by name.
	Service = habits.Service
)

// LocalServices lists the servers besides Ollama that people run themselves, at their usual addresses.
func LocalServices() []Service { return habits.Local() }

// HostedServices lists the services that have one address for every customer.
func HostedServices() []Service { return habits.Hosted() }

// IsCloudModel reports whether Ollama passes a model of this name on to its cloud.
func IsCloudModel(name string) bool { return habits.IsCloudName(name) }

// ShowingLoad returns a context under which Connect and Locate call show while they wait for a server to load its model.
func ShowingLoad(ctx context.Context, show func(Draft)) context.Context {
	return model.ShowingLoad(ctx, show)
}

// Kinds of error from a model server. Test for them with errors.Is; the error's own text says what to do.
var (
	ErrUnreachable  = model.ErrUnreachable
	ErrUnauthorized = model.ErrUnauthorized
	ErrUnknownModel = model.ErrUnknownModel
	ErrWrongPath    = model.ErrWrongPath
	ErrLoading      = model.ErrLoading
)

// Server is a model server that has answered. It serves to choose a model; a Client makes its own connection.
type Server struct {
	server *model.Server
}

// Connect finds out what kind of server the config names. The model's name is not needed yet.
// It fails at once with ErrUnreachable if nothing answers, and with ErrUnauthorized if the key is refused.
func Connect(ctx context.Context, config ModelConfig) (*Server, error) {
	server, err := model.Dial(ctx, config)
	if err != nil {
		return nil, err
	}
	return &Server{server}, nil
}

// Locate is Connect, but spends further requests on telling a wrong path from a server that keeps no list of models.
func Locate(ctx context.Context, config ModelConfig) (*Server, error) {
	server, err := model.Locate(ctx, config)
	if err != nil {
		return nil, err
	}
	return &Server{server}, nil
}

// URL returns the server's address in full, with any password or query that it was given. Connect accepts it again.
func (s *Server) URL() string { return s.server.URL() }

// RedactedURL returns the server's address for display: without a password or a query.
func (s *Server) RedactedURL() string { return s.server.RedactedURL() }

// IsOllama reports whether the server is Ollama, and so can Pull.
func (s *Server) IsOllama() bool { return s.server.IsOllama() }

// Models lists the server's models, but for those known not to chat.
// A server that keeps no list gives none, and may still chat.
func (s *Server) Models(ctx context.Context) ([]ModelInfo, error) { return s.server.Models(ctx) }

// Check returns ErrUnknownModel, naming the models that there are, if the server keeps a list and name is not on it.
func (s *Server) Check(ctx context.Context, name string) error { return s.server.Check(ctx, name) }

// CheckEmbeds has a model embed one word.
func (s *Server) CheckEmbeds(ctx context.Context, name string) error {
	_, err := s.server.Embed(ctx, name, []string{"OK"})
	return err
}

// Pull has Ollama download a model, and calls progress from the caller's goroutine as it goes.
// A download that is stopped carries on from there the next time.
func (s *Server) Pull(ctx context.Context, name string, progress func(PullProgress)) error {
	return s.server.Pull(ctx, name, progress)
}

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
	prefix := journal.Prefix{Mode: mode, System: system.Base()}
	for _, tool := range builtin.Tools() {
		if slices.Contains([]string{"read_file", "write_file", "edit_file"}, tool.Name) {
			prefix.Tools = append(prefix.Tools, journal.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
		}
	}
	return e.exam.Ask(ctx, model.Question{Prefix: prefix, Conversation: conversation, Paths: files}, show)
}

// Prefer makes tool_calls = "auto" choose a mode for this model on this server, for 30 days.
func (e *Exam) Prefer(mode string) error { return e.exam.Prefer(mode) }
