package engine

import (
	"fmt"
	"slices"

	"agent/reins/tools"
)

// ApprovalMode says which calls run unasked.
type ApprovalMode string

// The approval modes. A read runs in all of them.
const (
	ApproveRead  ApprovalMode = "read"  // everything else is denied
	ApproveAsk   ApprovalMode = "ask"   // everything else asks
	ApproveEdits ApprovalMode = "edits" // writes in the workspace run too; risky calls ask
	ApproveAll   ApprovalMode = "all"   // everything runs
)

// ApprovalModes returns the modes, strictest first.
func ApprovalModes() []ApprovalMode {
	return []ApprovalMode{ApproveRead, ApproveAsk, ApproveEdits, ApproveAll}
}

func (m ApprovalMode) check() error {
	if !slices.Contains(ApprovalModes(), m) {
		return fmt.Errorf("%q is no approval mode; use one of %v", m, ApprovalModes())
	}
	return nil
}

func (m ApprovalMode) runs(effect tools.Effect) bool {
	return effect == tools.Read || m == ApproveAll || m == ApproveEdits && effect == tools.Write
}

// Approval returns what runs unasked in this session.
func (s *Session) Approval() ApprovalMode {
	return *s.approval.Load()
}

// SetApproval changes what runs unasked, from the next call on.
func (s *Session) SetApproval(mode ApprovalMode) {
	s.approval.Store(&mode)
}
