package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/internal/agent"
	"agent/reins/engine/internal/changes"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/prompt/window"
	"agent/reins/store/journal"
	"agent/reins/tools/command"
	"agent/reins/tools/instructions"
)

const (
	// serverPatience bounds asking a server whether a message fits its model, before the message is taken.
	serverPatience = 10 * time.Second

	// pollInterval is how often a cursor looks for what other processes have added.
	pollInterval = 500 * time.Millisecond
)

// session implements engine.Session.
type session struct {
	host   *host
	parts  *agent.Session
	log    *eventlog.Log
	runner *runner
	files  changes.History
}

func newSession(h *host, parts *agent.Session) *session {
	r := &runner{parts: parts, log: parts.Log, owner: &owner{store: h.store, parts: parts, log: parts.Log}, isClosed: h.isClosed}
	r.files = changes.NewHistory(parts.Files, r.whileIdle)
	return &session{host: h, parts: parts, log: parts.Log, runner: r, files: r.files}
}

func (s *session) ID() string                { return s.log.Task().Session }
func (s *session) Watch() engine.Cursor      { return &cursor{session: s} }
func (s *session) Files() engine.Files       { return s.files }
func (s *session) Plugins() engine.Plugins   { return s.host.Plugins(s.log.Task().Workspace) }
func (s *session) Settings() engine.Settings { return settings{s.parts.Settings, s} }
func (s *session) Pause()                    { s.runner.halt(agent.Interrupted) }
func (s *session) Cancel() error             { return s.runner.cancel() }

func (s *session) Send(text string) error {
	if len(text) > engine.MaxMessage {
		return fmt.Errorf("the message is %d bytes and the limit is %d; put it in a file and name the file", len(text), engine.MaxMessage)
	}
	if text = strings.ToValidUTF8(text, "\uFFFD"); strings.TrimSpace(text) == "" {
		text = ""
	}
	s.findSecretFiles(context.Background())
	text = s.log.Mask.HideMessage(instructions.Expand(s.host.config.Commands, text))
	ctx, cancel := context.WithTimeout(context.Background(), serverPatience)
	defer cancel()
	if err := s.parts.Prompt.CheckFits(ctx, text); err != nil {
		return err
	}
	if err := s.parts.CheckImages(ctx, text); err != nil {
		return err
	}
	return s.runner.send(text)
}

func (s *session) Call(tool, arguments string) error {
	if len(tool)+len(arguments) > engine.MaxMessage {
		return fmt.Errorf("the call is %d bytes and the limit is %d", len(tool)+len(arguments), engine.MaxMessage)
	}
	s.findSecretFiles(context.Background())
	return s.runner.call(s.log.Mask.Hide(titleOf(tool, arguments)), tool, arguments)
}

// titleOf is a call as the user might have typed it.
func titleOf(tool, arguments string) string {
	var shell struct{ Command string }
	if json.Unmarshal([]byte(arguments), &shell) == nil && tool == "shell" && shell.Command != "" {
		return "!" + shell.Command
	}
	return strings.ToValidUTF8(tool+" "+arguments, "\uFFFD")
}

// findSecretFiles comes before each message, which may itself quote one.
func (s *session) findSecretFiles(ctx context.Context) {
	home, _ := os.UserHomeDir() // without one, there are no logins to find
	for _, folder := range append([]string{s.log.Task().Workspace}, s.parts.Settings.Setup().Folders...) {
		s.log.Mask.FindFiles(ctx, folder, home)
	}
}

func (s *session) TakeBack() (messages []string, err error) {
	err = s.runner.amend(func() { messages = s.log.WithdrawQueued() })
	return messages, err
}

func (s *session) EarlierMessages() ([]string, error) {
	return s.host.store.RecentUserMessages(s.log.Task().Workspace, s.ID())
}

func (s *session) Answer(question int, answer engine.Answer) error {
	if running := s.runner.running.Load(); running != nil {
		return running.Answer(question, answer)
	}
	return engine.ErrNotAsking
}

func (s *session) Instructions() []journal.Instruction { return s.parts.Prompt.Instructions() }

func (s *session) Jobs() (jobs []engine.Job) {
	for _, job := range s.parts.Tools.State.Jobs.Running() {
		jobs = append(jobs, engine.Job{Number: job.Number, Command: s.log.Mask.Hide(job.Command), Started: job.Started})
	}
	return jobs
}

func (s *session) StopJob(number int) error {
	job := s.parts.Tools.State.Jobs.Find(number)
	if job == nil {
		return fmt.Errorf("no command runs in the background as %%%d", number)
	}
	command.Stop(job)
	return nil
}

func (s *session) WindowUse() engine.WindowUse {
	state := s.log.State()
	return engine.WindowUse{Window: state.Prefix.Window, Parts: window.Parts(state)}
}

func (s *session) Compact(ctx context.Context) error {
	err := s.runner.whileIdle(func() error { return s.parts.Compactor.Now(ctx) })
	if errors.Is(err, errRunning) {
		s.parts.Compactor.Request()
		return nil
	}
	return err
}

func (s *session) Rename(title string) error {
	renamed := journal.RenamedTo(s.log.Mask.Hide(strings.ToValidUTF8(title, "\uFFFD")))
	if renamed.Title == "" {
		return errors.New("a title cannot be empty")
	}
	return s.runner.amend(func() { s.log.Record(renamed) })
}

// cursor implements engine.Cursor.
type cursor struct {
	session *session
	read    int             // events
	changed <-chan struct{} // nil before the first update
}

func (c *cursor) Next(ctx context.Context) (update engine.Update, err error) {
	for waiting := c.changed != nil; waiting; {
		select {
		case <-c.changed:
			waiting = false
		case <-ctx.Done():
			return update, ctx.Err()
		case <-time.After(pollInterval):
			if err := c.session.runner.refresh(); err != nil {
				return update, err
			}
		}
	}
	update, c.changed, err = c.session.log.UpdateSince(c.read)
	c.read += len(update.Events)
	return update, err
}
