package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"agent/reins/tools/internal/jsonutil"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/tools"
	"agent/reins/tools/internal/clip"
)

const (
	maxTools             = 1000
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
	return nil
}

// fetchTools gets every page of the server's list of tools.
func (p *plugin) fetchTools(inst *instance) (map[string]*mcp.Tool, error) {
	if has := inst.session.InitializeResult().Capabilities; has != nil && has.Tools == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(inst.ctx, p.timeout())
	defer cancel()
	listed, count := map[string]*mcp.Tool{}, 0
	for tool, err := range inst.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if count++; count > maxTools {
			return nil, fmt.Errorf("it has over %d", maxTools)
		}
		listed[tool.Name] = tool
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

// call sends one request and never repeats it. If the plugin has failed, it is first started again.
func (p *plugin) call(ctx context.Context, params *mcp.CallToolParams) tools.Result {
	cancelled := tools.Result{Output: "The call was cancelled.", Note: "cancelled", Failed: true}
	if ctx.Err() != nil {
		return cancelled
	}
	inst := p.ensureStarted()
	if inst.awaitReady(ctx) != nil {
		return cancelled
	}
	if inst.ctx.Err() != nil {
		return p.failure(inst, "The call was not made. Do without this tool, or tell the user.")
	}
	limited, cancel := context.WithTimeout(ctx, p.timeout())
	defer cancel()
	answer, err := callTool(limited, inst.session, params)
	switch {
	case err == nil:
		return toResult(answer)
	case ctx.Err() != nil:
		return cancelled
	case limited.Err() != nil:
		inst.stop(faultf("If it needs longer, raise its timeout.", "did not answer a call of %.80q within %v", params.Name, p.timeout()))
	case inst.ctx.Err() != nil, inst.conn.lastError() != nil, errors.Is(err, mcp.ErrConnectionClosed):
		inst.fail("closed the connection", err)
	default:
		return tools.Result{Output: fmt.Sprintf("The plugin %s failed at %s", p.Name, p.mask(err.Error())), Note: "error", Failed: true}
	}
	return p.failure(inst, "The call may or may not have taken effect. The next call starts the plugin again.")
}

// callTool is session.CallTool, but returns as soon as ctx ends. The SDK does not, while it writes to a child that has
// stopped reading.
func callTool(ctx context.Context, session *mcp.ClientSession, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	var answer *mcp.CallToolResult
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = session.CallTool(ctx, params)
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *plugin) failure(inst *instance, advice string) tools.Result {
	status := p.status(inst)
	output := fmt.Sprintf("The plugin %s %s. %s", p.Name, status.Cause, advice)
	if status.Stderr != "" {
		output += "\nThe end of its stderr:\n" + clip.Tail(status.Stderr, maxStderr/2)
	}
	return tools.Result{Output: output, Note: oneLine("plugin "+status.Cause, 60), Failed: true}
}

// toResult converts a server's answer to text.
func toResult(answer *mcp.CallToolResult) tools.Result {
	var parts []string
	for _, content := range answer.Content {
		if part := contentText(content); strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	if data := answer.StructuredContent; data != nil && !slices.ContainsFunc(parts, func(part string) bool { return duplicates(part, data) }) {
		parts = append(parts, jsonutil.Encode(data))
	}
	output := strings.Join(parts, "\n")
	switch lines := strings.Count(strings.TrimSpace(output), "\n") + 1; {
	case answer.IsError:
		return tools.Result{Output: cmp.Or(output, "The tool failed, and gave no reason."), Note: "error", Failed: true}
	case output == "":
		return tools.Result{Output: "Done, with no output.", Note: "no output"}
	case lines == 1:
		return tools.Result{Output: output, Note: "1 line"}
	default:
		return tools.Result{Output: output, Note: fmt.Sprintf("%d lines", lines)}
	}
}

// duplicates reports whether text holds the same as data, as JSON or as data's only field. Most servers send both.
func duplicates(text string, data any) bool {
	if object, ok := data.(map[string]any); ok && len(object) == 1 {
		for _, only := range object {
			if only == text || duplicates(text, only) {
				return true
			}
		}
	}
	var decoded any
	return json.Unmarshal([]byte(text), &decoded) == nil && reflect.DeepEqual(decoded, data)
}

func contentText(content mcp.Content) string {
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Text
	case *mcp.ImageContent:
		return omittedContent("An image", c.MIMEType, c.Data)
	case *mcp.AudioContent:
		return omittedContent("Audio", c.MIMEType, c.Data)
	case *mcp.ResourceLink:
		return "[" + oneLine(fmt.Sprintf("A link to %s %s %s", c.URI, cmp.Or(c.Title, c.Name), c.Description), maxDescriptionLength) + "]"
	case *mcp.EmbeddedResource:
		if c.Resource != nil && len(c.Resource.Blob) > 0 {
			return omittedContent("The resource "+c.Resource.URI, c.Resource.MIMEType, c.Resource.Blob)
		} else if c.Resource != nil {
			return "[The resource " + c.Resource.URI + "]\n" + c.Resource.Text
		}
	}
	return "[Content of a kind that cannot be shown.]"
}

func omittedContent(what, kind string, data []byte) string {
	return fmt.Sprintf("[%s (%s, %d bytes), which cannot be shown.]", what, cmp.Or(kind, "of unknown type"), len(data))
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
