package chat

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
)

// showPlugins shows how each plugin stands, once none is starting, after restarting any that is named.
func showPlugins(m *Model, name string) tea.Cmd {
	if name != "" {
		addNote(m, quietBlock("↺", "Restarting "+name))
	} else if m.Session.Plugins().Starting() {
		addNote(m, quietBlock("○", "Waiting for the plugins to start"))
	}
	return inBackground(m, func() (*block, error) {
		if name != "" {
			if err := m.Session.Plugins().Restart(name); err != nil {
				return nil, err
			}
		}
		return pluginsBlock(m.Session.Plugins().Await(m.ctx)), nil
	})
}

func pluginsBlock(statuses []engine.PluginStatus) *block {
	if len(statuses) == 0 {
		return quietBlock("·", "There are no plugins. Add [plugins.NAME] to the config, or trust a workspace's .mcp.json.")
	}
	var parts []*block
	var text strings.Builder
	for _, status := range statuses {
		if problem := engine.PluginTrouble(status); problem != "" {
			parts = append(parts, noticeBlock(problem))
		} else {
			parts = append(parts, quietBlock("✓", fmt.Sprintf("%s is %s, with %s", status.Name, status.State, toolsOf(status))))
		}
		for _, note := range status.Notes {
			parts = append(parts, quietBlock("·", status.Name+" "+note))
		}
	}
	parts = append(parts, quietBlock("·", "/plugins NAME restarts one."))
	for _, part := range parts {
		text.WriteString(part.text + "\n")
	}
	return &block{text: text.String(), draw: func(p painter) (lines []string) {
		for _, part := range parts {
			lines = append(lines, part.draw(p)...)
		}
		return lines
	}}
}

func toolsOf(status engine.PluginStatus) string {
	const maxNamed = 20
	var names []string
	for _, name := range status.Tools[:min(len(status.Tools), maxNamed)] {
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
