package skill

import (
	_ "embed" // for the templates
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// ErrBadName refuses a name that the Agent Skills format does not allow.
var ErrBadName = errors.New("a skill's name is up to 58 lower-case letters and digits, with single hyphens between them, such as weekly-report")

var (
	//go:embed scaffold/skill.txt
	skillTemplate string
	//go:embed scaffold/schema.json
	schemaTemplate string
	//go:embed scaffold/script.py
	scriptTemplate string
)

// Scaffold makes a skill to fill in, and returns its files. It fails with fs.ErrExist if the folder is there.
func Scaffold(dir, name string, withScript bool) (made []string, err error) {
	const lead = "count_" // of the script's name, which has the same limit
	if len(lead+name) > maxName || !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(name) {
		return nil, ErrBadName
	}
	files := map[string]string{FileName: strings.Replace(skillTemplate, "NAME", name, 1)}
	if tool := "tools/" + lead + strings.ReplaceAll(name, "-", "_"); withScript {
		files[tool+schemaSuffix], files[tool+".py"] = schemaTemplate, scriptTemplate
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	if err := os.Mkdir(filepath.Join(dir, name), 0o755); err != nil {
		return nil, err
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(files[file]), 0o644)); err != nil {
			return made, err
		}
		made = append(made, path)
	}
	return made, nil
}
