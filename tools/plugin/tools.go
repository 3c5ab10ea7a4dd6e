package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/tools"
	"agent/reins/tools/internal/clip"
)

const (
	maxTools             = 1000
	maxIdlePages         = 100 // in a row that bring no new tool
	maxInstructionsSize  = 64 << 10
	maxNotes             = 10
	maxDescriptionLength = 1000
)

// list replaces the plugin's tools with those that the server has now.
func (p *plugin) list(inst *instance) error {
	listed, err := p.fetchTools(inst)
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
		if tool, err := p.newTool(ours[i], listed[name]); err != nil {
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
	if len(notes) > maxNotes {
		notes = append(notes[:maxNotes], fmt.Sprintf("has %d more such faults", len(notes)-maxNotes))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tools, p.notes = offered, notes
	p.instructions = clip.Head(clip.Valid(strings.TrimSpace(inst.session.InitializeResult().Instructions)), maxInstructionsSize)
	return nil
}

// fetchTools gets every page of the server's list of tools. The SDK's iterator would follow pages that go round forever.
func (p *plugin) fetchTools(inst *instance) (map[string]*mcp.Tool, error) {
	if has := inst.session.InitializeResult().Capabilities; has != nil && has.Tools == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(inst.ctx, p.timeout())
	defer cancel()
	listed, asked := map[string]*mcp.Tool{}, map[string]bool{}
	for cursor, idle := "", 0; !asked[cursor] && idle < maxIdlePages; { // the last page gives the first one's cursor, ""
		page, err := inst.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		idle++
		for _, tool := range page.Tools {
			if listed[tool.Name] == nil {
				listed[tool.Name], idle = tool, 0
			}
		}
		if len(listed) > maxTools {
			return nil, fmt.Errorf("it has over %d", maxTools)
		}
		asked[cursor] = true
		cursor = page.NextCursor
	}
	return listed, nil
}

// defaultMaxOutput is for an Env that sets no limit.
const defaultMaxOutput = 1 << 20

// newTool wraps one of the server's tools.
func (p *plugin) newTool(name string, theirs *mcp.Tool) (tools.Tool, error) {
	whole, err := compile(theirs.InputSchema)
	if err != nil {
		return tools.Tool{}, err
	}
	prepare := func(_ context.Context, env tools.Env, given json.RawMessage) (tools.Action, error) {
		arguments, err := validate(whole, given)
		if err != nil {
			return tools.Action{}, tools.InvalidCall(fmt.Errorf("Wrong arguments: %s.\nCorrect them and call %s again.", oneLine(err.Error(), 800), name))
		}
		return tools.Action{Effect: tools.Risky, Why: "runs in the plugin " + p.Name, Subject: arguments, Run: func(ctx context.Context) tools.Result {
			result := p.call(ctx, &mcp.CallToolParams{Name: theirs.Name, Arguments: json.RawMessage(arguments)})
			result.Output = clip.Ends(env.Mask.Hide(result.Output), cmp.Or(env.MaxOutput, defaultMaxOutput))
			return result
		}}, nil
	}
	description := oneLine(cmp.Or(theirs.Description, theirs.Title, theirs.Name), maxDescriptionLength)
	return tools.Tool{Name: name, Description: description, Schema: flatten(whole), Prepare: prepare}, nil
}

const (
	maxNameLength   = 64
	maxPrefixLength = 20
)

// prefixFor returns the prefix for a plugin's tools. Its only double underscore is at the end, so two plugins cannot produce
// the same name.
func prefixFor(plugin string, taken map[string]bool) string {
	name := cmp.Or(sanitizeName(plugin), "plugin")
	if name[0] < 'A' { // some servers want a letter first
		name = "p" + name
	}
	return uniqueName(name, maxPrefixLength, taken) + "__"
}

// toolNames returns our name for each of a server's tools. Names that are already valid are assigned first, so that they
// never get a number.
func toolNames(prefix string, theirs []string) []string {
	ours, taken, room := make([]string, len(theirs)), map[string]bool{}, maxNameLength-len(prefix)
	for _, unchanged := range []bool{true, false} {
		for i, name := range theirs {
			if made := cmp.Or(sanitizeName(name), "tool"); unchanged == (made == name && len(name) <= room) {
				ours[i] = prefix + uniqueName(made, room, taken)
			}
		}
	}
	return ours
}

// sanitizeName joins the runs of letters, digits and hyphens with single underscores.
func sanitizeName(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}), "_")
}

// uniqueName cuts a name to fit, and numbers it if it is taken.
func uniqueName(name string, room int, taken map[string]bool) string {
	for n, suffix := 2, ""; ; n++ {
		if candidate := strings.TrimRight(clip.Head(name, room-len(suffix)), "_") + suffix; !taken[candidate] {
			taken[candidate] = true
			return candidate
		}
		suffix = "_" + strconv.Itoa(n)
	}
}
