package engine

import "agent/reins/engine/internal/policy"

// CheckRule says what is wrong with an allow or deny rule, in words that follow "which".
func CheckRule(rule string) error {
	return new(policy.Rules).Add(rule)
}
