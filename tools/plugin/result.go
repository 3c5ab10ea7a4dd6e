package plugin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/tools"
)

// describe puts a server's answer into text.
func describe(answer *mcp.CallToolResult) tools.Result {
	var parts []string
	for _, content := range answer.Content {
		if part := inWords(content); strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	if data := answer.StructuredContent; data != nil && !slices.ContainsFunc(parts, func(part string) bool { return repeats(part, data) }) {
		parts = append(parts, encode(data))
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

// repeats reports whether text says what data does, as JSON or as its only field. Most servers send both.
func repeats(text string, data any) bool {
	if object, ok := data.(map[string]any); ok && len(object) == 1 {
		for _, only := range object {
			if only == text || repeats(text, only) {
				return true
			}
		}
	}
	var decoded any
	return json.Unmarshal([]byte(text), &decoded) == nil && reflect.DeepEqual(decoded, data)
}

func inWords(content mcp.Content) string {
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Text
	case *mcp.ImageContent:
		return unshown("An image", c.MIMEType, c.Data)
	case *mcp.AudioContent:
		return unshown("Audio", c.MIMEType, c.Data)
	case *mcp.ResourceLink:
		return "[" + brief(fmt.Sprintf("A link to %s %s %s", c.URI, cmp.Or(c.Title, c.Name), c.Description), longestDescription) + "]"
	case *mcp.EmbeddedResource:
		if c.Resource != nil && len(c.Resource.Blob) > 0 {
			return unshown("The resource "+c.Resource.URI, c.Resource.MIMEType, c.Resource.Blob)
		} else if c.Resource != nil {
			return "[The resource " + c.Resource.URI + "]\n" + c.Resource.Text
		}
	}
	return "[Content of a kind that cannot be shown.]"
}

func unshown(what, kind string, data []byte) string {
	return fmt.Sprintf("[%s (%s, %d bytes), which cannot be shown.]", what, cmp.Or(kind, "of unknown type"), len(data))
}

// encode is one line of JSON that people can read, for a value that came from JSON.
func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}
