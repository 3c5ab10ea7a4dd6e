package plugin

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/tools"
)

const (
	mostTools          = 1000
	mostNotes          = 10
	longestDescription = 1000
)

// list replaces the plugin's tools with those that the server has now.
func (p *plugin) list(r *run) error {
	listed, err := p.fetch(r)
	if err != nil {
		return err
	}
	var offered []tools.Tool
	var notes []string
	theirs := slices.Sorted(maps.Keys(listed))
	ours := toolNames(p.prefix, theirs)
	for i, name := range theirs {
		if p.Enabled != nil && !slices.Contains(p.Enabled, name) && !slices.Contains(p.Enabled, ours[i]) {
			continue
		}
		if tool, err := p.offer(ours[i], listed[name]); err != nil {
			notes = append(notes, fmt.Sprintf("has a tool, %.80q, that is left out, as its schema cannot be used: %v", name, err))
		} else {
			offered = append(offered, tool)
		}
	}
	for _, name := range p.Enabled {
		if listed[name] == nil && !slices.Contains(ours, name) {
			notes = append(notes, fmt.Sprintf("has no tool %.80q to enable; it has %q", name, theirs))
		}
	}
	if len(notes) > mostNotes {
		notes = append(notes[:mostNotes], fmt.Sprintf("has %d more such faults", len(notes)-mostNotes))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tools, p.notes = offered, notes
	return nil
}

// fetch gets every page.
func (p *plugin) fetch(r *run) (map[string]*mcp.Tool, error) {
	if has := r.session.InitializeResult().Capabilities; has != nil && has.Tools == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(r.ctx, p.timeout())
	defer cancel()
	listed, count := map[string]*mcp.Tool{}, 0
	for tool, err := range r.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if count++; count > mostTools {
			return nil, fmt.Errorf("it has over %d", mostTools)
		}
		listed[tool.Name] = tool
	}
	return listed, nil
}
