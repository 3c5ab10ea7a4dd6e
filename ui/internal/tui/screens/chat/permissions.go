package chat

import (
	"errors"
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/label"
)

// This file has the commands that say what the model may do unasked, and where.

const rulesUsage = "/permissions allow RULE and /permissions deny RULE hold for this session, and /permissions save RULE allows it in later ones here too. " +
	"/permissions remove RULE takes one back. A rule looks like: go test *"

func changeRules(m *Model, change string) tea.Cmd {
	settings := m.Session.Settings()
	verb, text, _ := strings.Cut(change, " ")
	text = strings.TrimSpace(text)
	return inBackground(m, func() (*block, error) {
		switch {
		case verb == "":
			return rulesBlock(settings), nil
		case text == "":
		case verb == "allow", verb == "deny":
			return nil, settings.AddRule(engine.Rule{Text: text, Deny: verb == "deny", Scope: engine.InSession})
		case verb == "save":
			return quietBlock("✓", "allowed in this workspace from now on: "+text), settings.AddRule(engine.Rule{Text: text, Scope: engine.InWorkspace})
		case verb == "remove":
			err := settings.RemoveRule(text)
			return rulesBlock(settings), err
		}
		return nil, errors.New(rulesUsage)
	})
}

func rulesBlock(settings engine.Settings) *block {
	lines := []string{fmt.Sprintf("The approval mode is %s; %s.", settings.Approval(), modeKey.Hint("changes it"))}
	rules := settings.Rules()
	if len(rules) == 0 {
		lines[0] += " There are no rules."
	}
	for _, rule := range rules {
		verb := "allow"
		if rule.Deny {
			verb = "deny"
		}
		lines = append(lines, fmt.Sprintf("  %-5s  %-9s  %s", verb, rule.Scope, rule.Text))
	}
	return quietBlock("·", strings.Join(append(lines, rulesUsage), "\n"))
}

func addFolder(m *Model, path string) tea.Cmd {
	settings := m.Session.Settings()
	return inBackground(m, func() (*block, error) {
		if path != "" {
			if err := settings.AddFolder(path); err != nil {
				return nil, err
			}
		}
		text := "No folder is added to the workspace. /add-dir DIR adds one."
		if folders := settings.Folders(); folders != nil {
			text = "These count as the workspace too:"
			for _, folder := range folders {
				text += "\n  " + label.Folder(folder)
			}
		}
		return quietBlock("·", text), nil
	})
}
