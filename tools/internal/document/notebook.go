package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agent/reins/tools/command"
	"agent/reins/tools/internal/clip"
)

// maxCellOutput is in bytes. A notebook is read for its code, and one training log would bury that.
const maxCellOutput = 1500

var errNoNotebook = errors.New("it is not a notebook of version 4")

// pictureData matches a picture that is pasted into a cell's source, as Colab does.
var pictureData = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(data:image/[\w+.-]+;base64,)[\w+/=]{200,}`) })

// cellText is a text that Jupyter may have saved as a list of lines.
type cellText string

func (c *cellText) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	*c = cellText(strings.Join(lines, ""))
	return nil
}

type cellOutput struct {
	Text          cellText
	Ename, Evalue string
	Data          map[string]json.RawMessage // by media type
}

// writeNotebook gives each cell's source and the text of its outputs, and only names its pictures.
func writeNotebook(out io.Writer, data []byte) error {
	var notebook struct {
		Version int `json:"nbformat"`
		Cells   []struct {
			Type    string `json:"cell_type"`
			Source  cellText
			Outputs []cellOutput
		}
	}
	if json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &notebook) != nil || notebook.Version < 4 || len(notebook.Cells) == 0 {
		return errNoNotebook
	}
	for i, cell := range notebook.Cells {
		text := fmt.Sprintf("[Cell %d: %s]\n%s", i+1, cell.Type, asLines(pictureData().ReplaceAllString(string(cell.Source), "$1…")))
		var outputs strings.Builder
		for _, output := range cell.Outputs {
			outputs.WriteString(output.String())
		}
		if shown := asLines(clip.Valid(command.OnScreen(outputs.String()))); len(shown) > maxCellOutput {
			text += "[Output, without its middle]\n" + asLines(clip.Head(shown, maxCellOutput/2)) + "…\n" + clip.Tail(shown, maxCellOutput/2)
		} else if shown != "" {
			text += "[Output]\n" + shown
		}
		if _, err := io.WriteString(out, text); err != nil {
			return err
		}
	}
	return nil
}

func (o cellOutput) String() string {
	if o.Ename != "" {
		return asLines(o.Ename + ": " + o.Evalue)
	}
	if plain, has := o.Data["text/plain"]; has {
		_ = json.Unmarshal(plain, &o.Text) // anything else is no text
	}
	lines := []string{asLines(string(o.Text))}
	for _, kind := range slices.Sorted(maps.Keys(o.Data)) {
		if strings.HasPrefix(kind, "image/") || o.Text == "" {
			lines = append(lines, "["+kind+", not shown]\n")
		}
	}
	return strings.Join(lines, "")
}

func asLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
