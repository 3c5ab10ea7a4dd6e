package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// MaxMessage is the size of the largest message that Send takes, in bytes.
const MaxMessage = 1 << 20

// ErrNothingToResume means that an empty message was sent to a session with no unfinished work.
var ErrNothingToResume = errors.New("this session has no unfinished task; give it a message")

// Session is one conversation in one workspace. It is safe for concurrent use.
type Session struct {
	engine   *Engine
	log      *log
	shells   *tools.SessionState
	approval atomic.Pointer[ApprovalMode]
	checks   atomic.Pointer[journal.Required] // nil until SetChecks
	choice   atomic.Pointer[choice]
	running  atomic.Pointer[task] // changed under control

	jobs     sync.WaitGroup // the spans of its commands in the background
	jobsOpen atomic.Int32   // how many

	compactNext     atomic.Bool // the user has asked for it
	failedSummaries int         // in a row; only the owner touches it
	told            sync.Map    // how each plugin stood when the user last heard, by its name

	announced map[string]bool // the placeholders that the user has been told of; only the owner touches it
	revealed  []string        // those whose values the model is yet to be told; under queue

	queue   sync.Mutex // a queued message is either admitted or taken back
	control sync.Mutex // makes a task's start, its end and a message's arrival happen one at a time
	claim   io.Closer  // held while a task runs, and after it for as long as it has unsaved events
}

func newSession(e *Engine, id string) *Session {
	s := &Session{engine: e, log: newLog(e.store, id, e.secrets.newMask()), announced: map[string]bool{}, shells: tools.NewSessionState(e.store.OutputFolder(id))}
	s.approval.Store(&e.config.Approve)
	s.choice.Store(&choice{profile: e.config.Profile, name: e.config.Model.Name})
	return s
}

// ID names the session to Open.
func (s *Session) ID() string {
	return s.log.task().Session
}

// Send gives the session a message, and returns without waiting for the model.
// The message starts a task, or joins the running or paused one at its next round.
// A file that it names as @path or @"path" is read for the model first, through the gate.
// An empty one resumes a paused task, or tries a failed one again.
func (s *Session) Send(text string) error {
	if len(text) > MaxMessage {
		return fmt.Errorf("the message is %d bytes and the limit is %d; put it in a file and name the file", len(text), MaxMessage)
	}
	if text = strings.ToValidUTF8(text, "\uFFFD"); strings.TrimSpace(text) == "" {
		text = ""
	}
	s.findSecretFiles()
	text = s.log.mask.HideMessage(text)
	if err := s.checkFits(text); err != nil {
		return err
	}
	if err := s.checkImages(text); err != nil {
		return err
	}
	s.lockSettled()
	defer s.control.Unlock()
	switch {
	case s.engine.isClosed():
		return errClosed
	case s.running.Load() == nil:
		return s.start(text)
	case text != "":
		s.log.record(journal.Queued{Text: text})
		_ = s.log.save() // the message is kept either way, and the task's own next save reports the fault
	}
	return nil
}

// Pause interrupts the running task and its command, if there is one. It does not wait.
func (s *Session) Pause() {
	if t := s.running.Load(); t != nil {
		t.halt(interrupted)
	}
}

// Cancel ends the running or paused task for good. What it has done stays done.
func (s *Session) Cancel() error {
	if t := s.running.Load(); t != nil {
		t.halt(cancelled)
	}
	s.lockSettled()
	defer s.control.Unlock()
	if s.running.Load() != nil { // a message has restarted it since
		return nil
	}
	if err := s.own(); err != nil {
		return err
	}
	if s.log.task().State == journal.Paused {
		s.log.stop(cancelled)
	}
	return s.release()
}

// Checks returns what must hold before a task of this session is complete.
func (s *Session) Checks() journal.Required {
	return *cmp.Or(s.checks.Load(), &s.engine.config.Checks)
}

// SetChecks replaces them, for the unfinished task too.
func (s *Session) SetChecks(checks journal.Required) {
	s.checks.Store(&checks)
}

// lockSettled takes control, once any task that has been told to stop has done so.
func (s *Session) lockSettled() {
	for {
		s.control.Lock()
		t := s.running.Load()
		if t == nil || t.ctx.Err() == nil {
			return
		}
		s.control.Unlock()
		<-t.done
	}
}
