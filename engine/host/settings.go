package host

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/engine/internal/agent"
	"agent/reins/engine/internal/control"
	"agent/reins/engine/internal/mention"
	"agent/reins/engine/internal/policy"
	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// maxFolders is how many a session may add to its workspace.
const maxFolders = 20

// settings implements engine.Settings.
type settings struct {
	*agent.Settings
	session *session
}

func (s settings) Model() string   { return s.session.parts.Router.Name() }
func (s settings) Profile() string { return s.session.parts.Router.Choice().Profile }
func (s settings) Profiles() map[string]engine.ModelConfig {
	return maps.Clone(s.session.host.config.Profiles)
}
func (s settings) Reveal(name string) error { return s.session.parts.Secrets.Reveal(name) }

func (s settings) SetModel(profile, name string) error {
	if _, found := s.session.host.config.Profiles[profile]; !found {
		return fmt.Errorf("there is no profile %q; add [profiles.%s] to the config", profile, profile)
	}
	notice := "Switched to " + name
	if profile != "" {
		notice += " (profile " + profile + ")"
	}
	return s.session.runner.amend(func() {
		s.session.parts.Router.Choose(profile, name)
		s.session.log.Notice(notice + ", from the next round.")
	})
}

func (s settings) Commands() (all []engine.Command) {
	for _, command := range s.session.host.config.Commands {
		all = append(all, engine.Command{Name: command.Name, Argument: command.Argument, Description: command.Description})
	}
	for _, skill := range s.session.host.catalog.Skills() {
		if !slices.ContainsFunc(all, func(command engine.Command) bool { return command.Name == skill.Name }) {
			all = append(all, engine.Command{Name: skill.Name, Description: skill.Description})
		}
	}
	return all
}

func (s settings) SetApproval(mode engine.ApprovalMode) {
	s.change(control.Request{Op: control.SetApproval, Text: string(mode)}, func(setup *journal.Setup) { setup.Approval = string(mode) })
}

func (s settings) SetPlanning(on bool) {
	s.change(control.Request{Op: control.SetPlanning, On: on}, func(setup *journal.Setup) { setup.Plans = on })
}

// change holds here at once. It is stored or forwarded in the background, since a key must not wait for that.
func (s settings) change(request control.Request, change func(*journal.Setup)) {
	if s.Change(change) || s.session.log.IsElsewhere() {
		// If this fails, the next task records it, or else Setup goes on showing the other process's.
		s.session.host.storing.do(func() { _ = s.session.steer(request, s.store) })
	}
}

// store records the setup, unless the session has had no message.
func (s settings) store() error {
	if s.session.log.Task().State == "" {
		return nil
	}
	return s.session.runner.amend(s.Record)
}

func (s settings) Folders() []string { return s.Setup().Folders }

func (s settings) AddFolder(path string) error {
	own := s.session.log.Task().Workspace
	folder, err := resolveFolder(mention.Path(own, tools.ExpandHome(path)))
	switch has := func(other string) bool { return workspace.Contains(other, folder) }; {
	case err != nil:
		return fmt.Errorf("cannot add %s: %w", path, err)
	case has(own) || slices.ContainsFunc(s.Folders(), has):
		return fmt.Errorf("%s is in the workspace already", folder)
	case len(s.Folders()) >= maxFolders:
		return fmt.Errorf("a session can add %d folders; add one that holds several of them", maxFolders)
	}
	s.Change(func(setup *journal.Setup) { setup.Folders = append(slices.Clip(setup.Folders), folder) })
	s.session.findSecretFiles(context.Background())
	return s.store()
}

func (s settings) saved() policy.Saved {
	return policy.SavedFor(s.session.host.config.DataDir, s.session.parts.Origin())
}

func (s settings) Rules() (rules []engine.Rule) {
	add := func(texts []string, deny bool, scope engine.RuleScope) {
		for _, text := range texts {
			rules = append(rules, engine.Rule{Text: text, Deny: deny, Scope: scope})
		}
	}
	config, state := s.session.host.config, s.session.log.State()
	saved, _ := s.saved().List() // what cannot be read allows nothing
	add(config.Allow, false, engine.InConfig)
	add(saved, false, engine.InWorkspace)
	add(state.Allowed, false, engine.InSession)
	add(config.Deny, true, engine.InConfig)
	add(state.Forbidden, true, engine.InSession)
	return rules
}

func (s settings) AddRule(rule engine.Rule) error {
	rule.Text = strings.TrimSpace(rule.Text)
	switch err := engine.CheckRule(rule.Text); {
	case err != nil:
		return fmt.Errorf("that is a rule which %w", err)
	case slices.Contains(s.Rules(), rule):
		return nil
	case rule.Scope == engine.InWorkspace && !rule.Deny:
		return s.saved().Add(rule.Text)
	case rule.Scope != engine.InSession:
		return errors.New("write that rule under [policy] in the config")
	case rule.Deny:
		return s.session.runner.amend(func() { s.session.log.Record(journal.Forbidden{Rule: rule.Text}) })
	}
	return s.session.runner.amend(func() { s.session.log.Record(journal.Allowed{Rule: rule.Text}) })
}

func (s settings) RemoveRule(text string) (err error) {
	found := slices.DeleteFunc(s.Rules(), func(rule engine.Rule) bool { return rule.Text != text })
	if len(found) == 0 {
		return fmt.Errorf("there is no rule %q", text)
	}
	for _, rule := range found {
		switch rule.Scope {
		case engine.InConfig:
			err = errors.Join(err, fmt.Errorf("%q comes from the config or a flag, and can be removed only there", text))
		case engine.InWorkspace:
			err = errors.Join(err, s.saved().Remove(text))
		case engine.InSession:
			err = errors.Join(err, s.session.runner.amend(func() { s.session.log.Record(journal.Revoked{Rule: text}) }))
		}
	}
	return err
}
