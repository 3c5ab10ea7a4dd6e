package skill

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

const (
	maxHeader   = 32 << 10
	userOnlyKey = "disable-model-invocation"
)

// parser parses the header of one SKILL.md. It ignores unknown keys, which belong to other programs.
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
		Version:      cmp.Or(findValue(findNode(fields, "metadata"), "version"), findValue(fields, "version")),
		UserOnly:     p.flag(fields, userOnlyKey),
		Needs:        strings.Fields(strings.ReplaceAll(strings.Join(p.list(findNode(fields, "needs"), "needs"), " "), ",", " ")),
		Checks:       p.checks(findNode(fields, "checks")),
		Instructions: strings.TrimSpace(body),
	}
	s.FirstLine = 1 + strings.Count(strings.TrimSuffix(text, strings.TrimLeftFunc(body, unicode.IsSpace)), "\n")
	if !IsName(s.Name) { // some published skills have a title here, or nothing
		s.Name = folderName
	}
	if !IsName(s.Name) {
		p.fault(cmp.Or(findNode(fields, "name"), fields).Line, "name must be up to %d letters, digits and hyphens, such as weekly-report", maxName)
	}
	if s.Description == "" && p.faults == nil {
		p.fault(cmp.Or(findNode(fields, "description"), fields).Line, "it needs a description, which tells the model what it does and when to use it")
	}
	return s, p.faults
}

func (p *parser) fault(line int, format string, values ...any) {
	p.faults = append(p.faults, Fault{p.path, max(line, 1), fmt.Sprintf(format, values...)})
}

// split separates the header from the body. It blanks the opening marker, so that the header's lines keep their numbers.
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
		header = quoteInvalidValues(header)
		err = yaml.Unmarshal([]byte(header), &document)
	}
	switch {
	case err != nil:
		line, problem := locateYAMLError(header, err)
		p.fault(line, "not valid YAML: %s", problem)
	case len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode:
		p.fault(2, "the header must be lines of KEY: VALUE, with a name and a description")
	default:
		return document.Content[0]
	}
	return nil
}

// findNode returns the value of a key, or nil if it is missing or null.
func findNode(fields *yaml.Node, key string) *yaml.Node {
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

func findValue(fields *yaml.Node, key string) string {
	return cmp.Or(findNode(fields, key), &yaml.Node{}).Value
}

func (p *parser) text(fields *yaml.Node, key string) string {
	if node := findNode(fields, key); node != nil && node.Kind != yaml.ScalarNode {
		p.fault(node.Line, "%s must be text; put it in quotes", key)
	}
	return findValue(fields, key)
}

func (p *parser) flag(fields *yaml.Node, key string) bool {
	switch node := findNode(fields, key); strings.ToLower(findValue(fields, key)) {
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

// list reads a list of strings. A single string counts as a list of one.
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

func yamlError(lines []string) error {
	return yaml.Unmarshal([]byte(strings.Join(lines, "\n")+"\n"), new(yaml.Node))
}

// locateYAMLError finds the first line that causes a YAML error. The library often names the start of the enclosing block
// instead.
func locateYAMLError(header string, fault error) (line int, problem string) {
	lines := strings.Split(header, "\n")
	line = sort.Search(len(lines)-1, func(n int) bool {
		err := yamlError(lines[:n])
		return err != nil && err.Error() == fault.Error()
	})
	return line, regexp.MustCompile(`^yaml: (line \d+: )?`).ReplaceAllString(fault.Error(), "")
}

// quoteInvalidValues quotes values such as "description: Use when: …", which are not valid YAML but which other programs
// accept. Every line keeps its number.
func quoteInvalidValues(header string) string {
	lines := strings.Split(header, "\n")
	for i, line := range lines {
		key, value, _ := strings.Cut(line, ": ")
		if !IsName(key) || key == "checks" || key == "needs" || strings.TrimSpace(value) == "" {
			continue
		}
		end := i + 1
		for end < len(lines) && isContinuation(lines[end]) {
			end++
		}
		if entry := lines[i:end]; yamlError(entry) != nil {
			lines[i] = key + ": " + strconv.Quote(strings.TrimSpace(value+" "+strings.Join(entry[1:], " ")))
			clear(entry[1:])
		}
	}
	return strings.Join(lines, "\n")
}

// isContinuation reports whether a line continues the value above it. One of our own keys never does, even if it is indented
// by mistake, since it would be silently lost.
func isContinuation(line string) bool {
	key, _, _ := strings.Cut(strings.TrimSpace(line), ":")
	ours := []string{"name", "description", "metadata", "needs", "checks", userOnlyKey}
	return (line == "" || line[0] == ' ' || line[0] == '\t') && !slices.Contains(ours, key)
}
