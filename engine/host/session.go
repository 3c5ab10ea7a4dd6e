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
	"agent/reins/engine/internal/control"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/prompt/window"
	"agent/reins/store/journal"
	"agent/reins/tools/command"
	"agent/reins/tools/instructions"
)

// serverPatience bounds asking a server whether a message fits its model, before the message is taken.
const serverPatience = 10 * time.Second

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
	s := &session{host: h, parts: parts, log: parts.Log, runner: r, files: r.files}
	r.listen = func() (*control.Server, error) { return s.socket().Listen(s.serve) }
	parts.RunSubtask, parts.Files.FindSecrets = s.runSubtask, func() { s.findSecretFiles(context.Background()) }
	return s
}

func (s *session) ID() string                { return s.log.Task().Session }
func (s *session) Watch() engine.Cursor      { return &cursor{session: s} }
func (s *session) Files() engine.Files       { return s.files }
func (s *session) Plugins() engine.Plugins   { return s.host.Plugins(s.log.Task().Workspace) }
func (s *session) Settings() engine.Settings { return settings{s.parts.Settings, s} }
func (s *session) Now() engine.Update        { return s.log.Now() }

func (s *session) TakeOver() error {
	s.findSecretFiles(context.Background())
	return s.runner.takeOver()
}

func (s *session) HandOver(ctx context.Context) error {
	<-s.host.storing.do(func() {})
	return s.runner.handOver(ctx)
}

func (s *session) Pause() error {
	return s.steer(control.Request{Op: control.Pause}, func() error {
		if s.runner.pause() || !s.Now().Active() {
			return nil
		}
		return s.runner.amend(func() {}) // it says why an owner that does not listen cannot be steered
	})
}

func (s *session) Cancel() error {
	return s.steer(control.Request{Op: control.Cancel}, s.runner.cancel)
}

func (s *session) Send(text string) error {
	if err := s.Join(text); !errors.Is(err, engine.ErrNotRunning) {
		return err
	}
	text, err := s.admit(text)
	if err != nil {
		return err
	}
	return s.runner.send(text)
}

func (s *session) Join(text string) error {
	if len(text) > engine.MaxMessage {
		return fmt.Errorf("the message is %d bytes and the limit is %d; put it in a file and name the file", len(text), engine.MaxMessage)
	}
	return s.steer(control.Request{Op: control.Send, Text: text}, func() error { return engine.ErrNotRunning })
}

// admit returns a message as the journal is to have it, or says why it cannot be taken.
func (s *session) admit(text string) (string, error) {
	if text = strings.ToValidUTF8(text, "\uFFFD"); strings.TrimSpace(text) == "" {
		text = ""
	}
	s.findSecretFiles(context.Background())
	text = s.log.Mask.HideMessage(instructions.Expand(s.host.config.Commands, text))
	ctx, cancel := context.WithTimeout(context.Background(), serverPatience)
	defer cancel()
	if err := s.parts.Prompt.CheckFits(ctx, text); err != nil {
		return "", err
	}
	if err := s.parts.CheckAttached(ctx, text); err != nil {
		return "", engine.AttachmentError{Err: err}
	}
	return text, nil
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

func (s *session) TakeBack() ([]string, error) {
	if reply, forwarded, err := s.forward(control.Request{Op: control.TakeBack}); forwarded {
		return reply.Texts, err
	}
	return s.takeBack()
}

func (s *session) takeBack() (messages []string, err error) {
	err = s.runner.amend(func() { messages = s.log.WithdrawQueued() })
	return messages, err
}

func (s *session) EarlierMessages() ([]string, error) {
	return s.host.store.RecentUserMessages(s.log.Task().Workspace, s.ID())
}

func (s *session) Answer(question int, answer engine.Answer) error {
	return s.steer(control.Request{Op: control.Answer, Number: question, Answer: answer}, func() error { return s.runner.answer(question, answer) })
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
	return s.steer(control.Request{Op: control.Rename, Text: title}, func() error { return s.rename(title) })
}

func (s *session) rename(title string) error {
	renamed := journal.RenamedTo(s.log.Mask.Hide(strings.ToValidUTF8(title, "\uFFFD")))
	if renamed.Title == "" {
		return errors.New("a title cannot be empty")
	}
	return s.runner.amend(func() { s.log.Record(renamed) })
}
