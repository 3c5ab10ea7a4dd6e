package skill

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

func yamlFault(lines []string) error {
	return yaml.Unmarshal([]byte(strings.Join(lines, "\n")+"\n"), new(yaml.Node))
}

// locate finds the first line that brings about a header's fault. The library often names the line on which its block begins.
func locate(header string, fault error) (line int, problem string) {
	lines := strings.Split(header, "\n")
	line = sort.Search(len(lines)-1, func(n int) bool {
		err := yamlFault(lines[:n])
		return err != nil && err.Error() == fault.Error()
	})
	return line, regexp.MustCompile(`^yaml: (line \d+: )?`).ReplaceAllString(fault.Error(), "")
}

// quoteLoose mends "description: Use when: …" and the like, which is not YAML but which other programs take.
// Every line keeps its number.
func quoteLoose(header string) string {
	lines := strings.Split(header, "\n")
	for i, line := range lines {
		key, value, _ := strings.Cut(line, ": ")
		if !IsName(key) || key == "checks" || key == "needs" || strings.TrimSpace(value) == "" {
			continue
		}
		end := i + 1
		for end < len(lines) && continues(lines[end]) {
			end++
		}
		if entry := lines[i:end]; yamlFault(entry) != nil {
			lines[i] = key + ": " + strconv.Quote(strings.TrimSpace(value+" "+strings.Join(entry[1:], " ")))
			clear(entry[1:])
		}
	}
	return strings.Join(lines, "\n")
}

// continues is false of one of our keys that is indented by mistake: as part of a text, it would be lost in silence.
func continues(line string) bool {
	key, _, _ := strings.Cut(strings.TrimSpace(line), ":")
	ours := []string{"name", "description", "metadata", "needs", "checks", userOnlyKey}
	return (line == "" || line[0] == ' ' || line[0] == '\t') && !slices.Contains(ours, key)
}
