package plugin

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/tools"
	"agent/reins/tools/internal/jsonutil"
)

const maxPictures = 8 // in one result

// toResult converts a server's answer to text and pictures.
func toResult(answer *mcp.CallToolResult) tools.Result {
	var parts []string
	var found pictures
	for _, content := range answer.Content {
		if part := contentText(content, &found); strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	if text := structuredText(answer, parts); text != "" {
		parts = append(parts, text)
	}
	result := tools.Result{Output: strings.Join(parts, "\n"), Pictures: found, Failed: answer.IsError}
	switch lines := strings.Count(strings.TrimSpace(result.Output), "\n") + 1; {
	case answer.IsError:
		result.Output, result.Note = cmp.Or(result.Output, "The tool failed, and gave no reason."), "error"
	case result.Output == "":
		result.Output, result.Note = "Done, with no output.", "no output"
	case len(found) > 0:
		result.Note = counted(len(found), "image")
	default:
		result.Note = counted(lines, "line")
	}
	return result
}

func counted(count int, unit string) string {
	if count != 1 {
		unit += "s"
	}
	return fmt.Sprint(count, " ", unit)
}

// pictures is those of one result.
type pictures []*tools.Image

// add keeps a picture if a model could take it, and returns the words that stand for it in the text.
func (p *pictures) add(what, kind string, data []byte) string {
	image, err := tools.NewImage(data)
	if len(*p) == maxPictures {
		err = fmt.Errorf("a result may have %d; ask for fewer", maxPictures)
	}
	if err != nil {
		return fmt.Sprintf("[%s (%s, %d bytes), which cannot be shown: %v.]", what, cmp.Or(kind, "of unknown type"), len(data), err)
	}
	*p = append(*p, image)
	return fmt.Sprintf("[%s (%s, %d bytes).]", what, image.Type, len(data))
}

// structuredText returns an answer's structured content, unless it repeats the rest. A picture in base64 would fill the
// window, so any copy of one is taken out.
func structuredText(answer *mcp.CallToolResult, parts []string) string {
	data := answer.StructuredContent
	repeats := func(text string) bool { return duplicates(text, data) }
	if data == nil || slices.ContainsFunc(parts, repeats) || len(parts) > 0 && repeats(jsonutil.Encode(answer.Content)) {
		return ""
	}
	text := jsonutil.Encode(data)
	for _, content := range answer.Content {
		if image, ok := content.(*mcp.ImageContent); ok && len(image.Data) > 0 {
			text = strings.ReplaceAll(text, base64.StdEncoding.EncodeToString(image.Data), "[the image]")
		}
	}
	return text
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

func contentText(content mcp.Content, found *pictures) string {
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Text
	case *mcp.ImageContent:
		return found.add("An image", c.MIMEType, c.Data)
	case *mcp.AudioContent:
		return omittedContent("Audio", c.MIMEType, c.Data)
	case *mcp.ResourceLink:
		return "[" + oneLine(fmt.Sprintf("A link to %s %s %s", c.URI, cmp.Or(c.Title, c.Name), c.Description), maxDescriptionLength) + "]"
	case *mcp.EmbeddedResource:
		if c.Resource != nil && len(c.Resource.Blob) > 0 {
			if strings.HasPrefix(c.Resource.MIMEType, "image/") {
				return found.add("The resource "+c.Resource.URI, c.Resource.MIMEType, c.Resource.Blob)
			}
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
