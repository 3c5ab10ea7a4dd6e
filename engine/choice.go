package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
)

// choice is a model, and the profile whose server has it.
type choice struct {
	profile, name string
	byHand        bool
}

func (c Config) allProfiles() map[string]ModelConfig {
	all := map[string]ModelConfig{}
	maps.Copy(all, c.Profiles)
	all[c.Profile] = c.Model
	for name, profile := range all {
		profile.BaseURL = cmp.Or(profile.BaseURL, all[""].BaseURL)
		all[name] = profile
	}
	return all
}

// Profiles returns the servers that SetModel can name, with the settings of each.
func (s *Session) Profiles() map[string]ModelConfig {
	return maps.Clone(s.engine.config.Profiles)
}

// Profile names the one that the session's next request goes to.
func (s *Session) Profile() string {
	return s.choice.Load().profile
}

// Model is the name of the model that the session's next request goes to.
func (s *Session) Model() string {
	return s.modelOf(s.choice.Load())
}

// SetModel moves this session to a model on a profile's server, from its next round until the engine closes.
// It does not ask the server whether it has the model. Config.Large never takes over from one chosen here.
func (s *Session) SetModel(profile, name string) error {
	if s.engine.links[profile] == nil {
		return fmt.Errorf("there is no profile %q; add [profiles.%s] to the config", profile, profile)
	}
	notice := "Switched to " + name
	if profile != "" {
		notice += " (profile " + profile + ")"
	}
	return s.amend(func() {
		s.choice.Store(&choice{profile, name, true})
		s.log.record(journal.Notice{Text: notice + ", from the next round."})
	})
}

func (s *Session) modelOf(c *choice) string {
	if session := s.log.session(); session.Escalated && session.Task.State.Unfinished() {
		return cmp.Or(s.largeFor(c), c.name)
	}
	return c.name
}

func (s *Session) largeFor(c *choice) string {
	if c.byHand || c.profile != "" {
		return ""
	}
	return s.engine.config.Large
}

// findModel reaches the model that a choice stands for just now.
func (s *Session) findModel(ctx context.Context, c *choice) (*model.Model, error) {
	return s.engine.links[c.profile].model(ctx, s.modelOf(c))
}
