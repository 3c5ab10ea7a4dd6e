package chat

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
)

func (m *Model) skillCommands() (names []string) {
	for _, s := range m.Session.Settings().Skills() {
		names = append(names, "/"+s.Name)
	}
	return names
}

// skillsLike leaves out any that a command's name hides.
func (m *Model) skillsLike(start string) (items []suggestion) {
	commands := Commands()
	for _, s := range m.Session.Settings().Skills() {
		name := "/" + s.Name
		if strings.HasPrefix(name, start) && !slices.ContainsFunc(commands, func(c Command) bool { return c.Name == name }) {
			items = append(items, suggestion{text: name + " ", label: name, note: cells.Line(s.Description), runs: name == start})
		}
	}
	return items
}

// plugins shows how each stands, once none is starting, after restarting any that is named.
func (m *Model) plugins(name string) tea.Cmd {
	if name != "" {
		m.note(quietEntry("↺", "Restarting "+name))
	} else if m.Session.Plugins().Starting() {
		m.note(quietEntry("○", "Waiting for the plugins to start"))
	}
	return m.attempt(func() (*entry, error) {
		if name != "" {
			if err := m.Session.Plugins().Restart(name); err != nil {
				return nil, err
			}
		}
		return pluginsEntry(m.Session.Plugins().Await(m.ctx)), nil
	})
}

func pluginsEntry(statuses []engine.PluginStatus) *entry {
	if len(statuses) == 0 {
		return quietEntry("·", "There are no plugins. Add [plugins.NAME] to the config, or trust a workspace's .mcp.json.")
	}
	var parts []*entry
	var text strings.Builder
	for _, status := range statuses {
		if trouble := engine.PluginTrouble(status); trouble != "" {
			parts = append(parts, noticeEntry(trouble))
		} else {
			parts = append(parts, quietEntry("✓", fmt.Sprintf("%s is %s, with %s", status.Name, status.State, toolsOf(status))))
		}
		for _, note := range status.Notes {
			parts = append(parts, quietEntry("·", status.Name+" "+note))
		}
	}
	parts = append(parts, quietEntry("·", "/plugins NAME restarts one."))
	for _, part := range parts {
		text.WriteString(part.text + "\n")
	}
	return &entry{text: text.String(), draw: func(l look) (lines []string) {
		for _, part := range parts {
			lines = append(lines, part.draw(l)...)
		}
		return lines
	}}
}

func toolsOf(status engine.PluginStatus) string {
	const mostNamed = 20
	var names []string
	for _, name := range status.Tools[:min(len(status.Tools), mostNamed)] {
		_, own, _ := strings.Cut(name, "__")
		names = append(names, own)
	}
	if more := len(status.Tools) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	if names == nil {
		return "no tools"
	}
	return strings.Join(names, ", ")
}
