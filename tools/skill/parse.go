package skill

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

const (
	maxHeader   = 32 << 10
	userOnlyKey = "disable-model-invocation"
)

// parser reads the header of one SKILL.md. Keys that it does not know are other programs', and are passed over.
type parser struct {
	path   string
	faults []Fault
}

func parse(path, folderName, text string) (Skill, []Fault) {
	p := parser{path: path}
	header, body := p.split(text)
	if p.faults != nil {
		return Skill{}, p.faults
	}
	fields := p.fields(header)
	if p.faults != nil {
		return Skill{}, p.faults
	}
	s := Skill{
		Name: p.text(fields, "name"), Description: strings.Join(strings.Fields(p.text(fields, "description")), " "),
		Version:      cmp.Or(valueOf(valueIn(fields, "metadata"), "version"), valueOf(fields, "version")),
		UserOnly:     p.flag(fields, userOnlyKey),
		Needs:        strings.Fields(strings.ReplaceAll(strings.Join(p.list(valueIn(fields, "needs"), "needs"), " "), ",", " ")),
		Checks:       p.checks(valueIn(fields, "checks")),
		Instructions: strings.TrimSpace(body),
	}
	s.FirstLine = 1 + strings.Count(strings.TrimSuffix(text, strings.TrimLeftFunc(body, unicode.IsSpace)), "\n")
	if !IsName(s.Name) { // some published skills have a title here, or nothing
		s.Name = folderName
	}
	if !IsName(s.Name) {
		p.fault(cmp.Or(valueIn(fields, "name"), fields).Line, "name must be up to %d letters, digits and hyphens, such as weekly-report", maxName)
	}
	if s.Description == "" && p.faults == nil {
		p.fault(cmp.Or(valueIn(fields, "description"), fields).Line, "it needs a description, which tells the model what it does and when to use it")
	}
	return s, p.faults
}

func (p *parser) fault(line int, format string, values ...any) {
	p.faults = append(p.faults, Fault{p.path, max(line, 1), fmt.Sprintf(format, values...)})
}

// split blanks the opening marker in place, so that the header's lines keep their numbers.
func (p *parser) split(text string) (header, body string) {
	lines := strings.Split(text, "\n")
	isMarker := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 || !isMarker(lines[start]) {
		p.fault(start+1, "it must start with a line of ---, then name: and description:, then another ---")
		return "", ""
	}
	clear(lines[:start+1])
	end := slices.IndexFunc(lines, isMarker)
	if end < 0 {
		p.fault(start+1, "this --- is never closed; put another after the header")
		return "", ""
	}
	if header = strings.Join(lines[:end], "\n") + "\n"; len(header) > maxHeader {
		p.fault(start+1, "the header is over %d KB; move the long parts below it", maxHeader>>10)
	}
	return header, strings.Join(lines[end+1:], "\n")
}

func (p *parser) fields(header string) *yaml.Node {
	var document yaml.Node
	err := yaml.Unmarshal([]byte(header), &document)
	if err != nil {
		header = quoteLoose(header)
		err = yaml.Unmarshal([]byte(header), &document)
	}
	switch {
	case err != nil:
		line, problem := locate(header, err)
		p.fault(line, "not valid YAML: %s", problem)
	case len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode:
		p.fault(2, "the header must be lines of KEY: VALUE, with a name and a description")
	default:
		return document.Content[0]
	}
	return nil
}

// valueIn is nil for a key that is missing or has no value.
func valueIn(fields *yaml.Node, key string) *yaml.Node {
	if fields == nil || fields.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(fields.Content, 2) {
		if value := cmp.Or(pair[1].Alias, pair[1]); pair[0].Value == key && value.Tag != "!!null" {
			return value
		}
	}
	return nil
}

func valueOf(fields *yaml.Node, key string) string {
	return cmp.Or(valueIn(fields, key), &yaml.Node{}).Value
}

func (p *parser) text(fields *yaml.Node, key string) string {
	if node := valueIn(fields, key); node != nil && node.Kind != yaml.ScalarNode {
		p.fault(node.Line, "%s must be text; put it in quotes", key)
	}
	return valueOf(fields, key)
}

func (p *parser) flag(fields *yaml.Node, key string) bool {
	switch node := valueIn(fields, key); strings.ToLower(valueOf(fields, key)) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		if node != nil {
			p.fault(node.Line, "%s must be true or false", key)
		}
	}
	return false
}

// list takes one text for a list of one.
func (p *parser) list(node *yaml.Node, key string) (texts []string) {
	if node == nil {
		return nil
	}
	entries := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		entries = node.Content
	}
	for _, entry := range entries {
		if entry.Kind != yaml.ScalarNode || entry.Tag == "!!null" || strings.TrimSpace(entry.Value) == "" { // an empty command always passes
			p.fault(entry.Line, "%s must be a list of texts, none of them blank; put any with a colon in quotes", key)
		} else if key == "checks.files" && !filepath.IsLocal(entry.Value) {
			p.fault(entry.Line, "checks.files must name files in the workspace, and %.60q is not one", entry.Value)
		}
		texts = append(texts, entry.Value)
	}
	return texts
}

func (p *parser) checks(node *yaml.Node) (checks Checks) {
	if node == nil {
		return checks
	}
	if node.Kind != yaml.MappingNode {
		p.fault(node.Line, "checks must have commands:, outputs: or files: under it")
		return checks
	}
	lists := map[string]*[]string{"commands": &checks.Commands, "outputs": &checks.Outputs, "files": &checks.Files}
	for pair := range slices.Chunk(node.Content, 2) {
		if key := pair[0].Value; lists[key] != nil {
			*lists[key] = append(*lists[key], p.list(pair[1], "checks."+key)...)
		} else {
			p.fault(pair[0].Line, "unknown key %.60q in checks, which has commands, outputs and files", key)
		}
	}
	return checks
}
