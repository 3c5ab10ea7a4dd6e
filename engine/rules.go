package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"agent/reins/engine/internal/policy"
	"agent/reins/store/journal"
)

// CheckRule says what is wrong with an allow or deny rule, in words that follow "which".
func CheckRule(rule string) error {
	_, err := policy.Parse(rule)
	return err
}

// SavedRules returns the allow rules that the user's answers have saved for a workspace, whose path has no links in it.
func SavedRules(dataDir, workspace string) ([]string, error) {
	return policy.SavedFor(dataDir, workspace).List()
}

// ForgetRule removes one of them, for running sessions too.
func ForgetRule(dataDir, workspace, rule string) error {
	err := policy.SavedFor(dataDir, workspace).Remove(rule)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no rule %q is saved for %s", rule, workspace)
	}
	return err
}

// allowRules gathers the config's, the session's and the workspace's. One that cannot be read allows nothing.
func (t *task) allowRules() policy.Rules {
	saved, _ := SavedRules(t.config.DataDir, t.origin())
	rules, _ := policy.Parse(slices.Concat(t.config.Allow, t.log.session().Allowed, saved)...)
	return rules
}

// keepRules saves what the user has allowed. What cannot be saved for the workspace still holds for the session.
func (t *task) keepRules(rules []string, scope Choice) {
	for _, rule := range rules {
		if scope == AlwaysInWorkspace {
			err := policy.SavedFor(t.config.DataDir, t.origin()).Add(rule)
			if err == nil {
				continue
			}
			t.log.record(journal.Notice{Text: fmt.Sprintf("%q is allowed for this session only, as it could not be saved: %v", rule, err)})
		}
		t.log.record(journal.Allowed{Rule: rule})
	}
}
