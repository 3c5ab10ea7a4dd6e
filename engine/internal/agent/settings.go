package agent

import (
	"cmp"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"agent/reins/engine"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/lists"
	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
)

// Settings is what the user can change while a task runs.
type Settings struct {
	config *engine.Config
	log    *eventlog.Log
	parent *Settings                        // a sub-task has its parent's setup
	checks atomic.Pointer[journal.Required] // nil until it is set

	mu  sync.Mutex
	own *journal.Setup // nil until this process changes or records it; after that, no other process can loosen it
}

// NewSettings starts with the config's.
func NewSettings(config *engine.Config, log *eventlog.Log) *Settings {
	return &Settings{config: config, log: log}
}

// Setup returns how the session works now. While another process runs it, that is as the journal says.
func (s *Settings) Setup() journal.Setup {
	if s.parent != nil {
		return s.parent.Setup()
	}
	if stored := s.log.State().Setup; stored.Approval != "" && s.log.IsElsewhere() {
		return stored
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current()
}

// current starts from the config, and takes up what a reopened session had. The caller holds mu.
func (s *Settings) current() journal.Setup {
	if s.own != nil {
		return *s.own
	}
	session := s.log.State()
	stillPlans := session.Setup.Plans && (!s.config.Unattended || session.Task.State.Unfinished()) // a script accepts a plan by its next run
	setup := journal.Setup{Approval: string(s.config.Approve), Plans: s.config.Plan || stillPlans}
	if s.config.KeepApproval && slices.Contains(engine.ApprovalModes(), engine.ApprovalMode(session.Setup.Approval)) {
		setup.Approval = session.Setup.Approval
	}
	for _, folder := range lists.Distinct(slices.Concat(session.Setup.Folders, s.config.Added)) {
		if !workspace.Contains(session.Task.Workspace, folder) {
			setup.Folders = append(setup.Folders, folder)
		}
	}
	return setup
}

// Change holds from the next call on. It reports whether anything is different.
func (s *Settings) Change(change func(*journal.Setup)) bool {
	if s.parent != nil {
		return s.parent.Change(change)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.current()
	s.own = new(before)
	change(s.own)
	return !reflect.DeepEqual(before, *s.own)
}

// Record journals the setup, unless the journal has it. The caller owns the session.
func (s *Settings) Record() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parent != nil {
		s.parent.Record()
		s.own = new(s.parent.Setup())
	}
	if s.own = new(s.current()); !reflect.DeepEqual(*s.own, s.log.State().Setup) {
		s.log.Record(*s.own)
	}
}

// Reopened reports whether the approval mode is a stored session's, and not the config's.
func (s *Settings) Reopened() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.own == nil && s.current().Approval != string(s.config.Approve)
}

// Approval returns what runs unasked.
func (s *Settings) Approval() engine.ApprovalMode { return engine.ApprovalMode(s.Setup().Approval) }

// Planning reports whether the model may only read and propose.
func (s *Settings) Planning() bool { return s.Setup().Plans }

// Checks returns what must hold before a task is complete.
func (s *Settings) Checks() journal.Required { return *cmp.Or(s.checks.Load(), &s.config.Checks) }

// SetChecks replaces them, for the unfinished task too.
func (s *Settings) SetChecks(checks journal.Required) { s.checks.Store(&checks) }
