package skill

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agent/reins/tools"
	"agent/reins/tools/builtin"
)

const schemaSuffix = ".schema.json"

// The tools that load others. No script may take their names.
const (
	LoadSkill = "skill"
	LoadTool  = "load_tool"
)

// interpreters run a script by its extension, since an archive or a checkout may lose the right to execute it.
var interpreters = map[string]string{".py": "python3", ".sh": "bash", ".js": "node", ".mjs": "node"}

// Script is one of a skill's tools: tools/NAME.schema.json, and a program NAME beside it.
type Script struct {
	Name        string
	Description string
	Path        string // of the program

	schema json.RawMessage
}

// Command returns the program and arguments that run the script.
func (s Script) Command() []string {
	if interpreter, known := interpreters[filepath.Ext(s.Path)]; known {
		return []string{interpreter, s.Path}
	}
	return []string{s.Path}
}

// Tool returns one of the skill's scripts as a tool, with the effect that the user grants it.
func (s Skill) Tool(script Script, effect tools.Effect) tools.Tool {
	prepare := func(_ context.Context, env tools.Env, arguments json.RawMessage) (tools.Action, error) {
		contents, err := s.Contents()
		if err == nil {
			err = s.verifyHash(contents)
		}
		if err != nil {
			return tools.Action{}, fmt.Errorf("Not run: %w.", err)
		}
		program := builtin.Script{
			Command: script.Command(), Effect: effect,
			Environ: []string{"SKILL_DIR=" + s.Folder, "PYTHONDONTWRITEBYTECODE=1"}, // a cache in its folder would change its hash
			Source:  tools.Source{Tool: script.Name, Name: "skill " + s.Name, Version: s.Version, Hash: contents.Hash},
			Verify: func() error {
				if now, err := s.Contents(); err != nil || now.Hash != contents.Hash {
					return fmt.Errorf("Not run: the skill %s changed while this call waited.", s.Name)
				}
				return nil
			},
		}
		return program.Prepare(env, arguments)
	}
	return tools.Tool{Name: script.Name, Description: script.Description, Schema: script.schema, Prepare: prepare}
}

// readScripts reads a skill's tools folder. It ignores files with no schema, since a published skill may use that folder for
// something else.
func readScripts(folder string) (scripts []Script, faults []Fault) {
	entries, err := os.ReadDir(folder)
	if err != nil && !isNotExist(err) {
		return nil, []Fault{unreadable(folder, err)}
	}
	programs := map[string][]string{}
	for _, entry := range entries {
		extension := filepath.Ext(entry.Name())
		name, path := strings.TrimSuffix(entry.Name(), extension), filepath.Join(folder, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && (interpreters[extension] != "" || extension == ".exe" || info.Mode()&0o100 != 0) {
			programs[name] = append(programs[name], path)
		}
	}
	for _, entry := range entries {
		if name, isSchema := strings.CutSuffix(entry.Name(), schemaSuffix); isSchema {
			if script, fault := readScript(name, filepath.Join(folder, entry.Name()), programs[name]); fault != nil {
				faults = append(faults, *fault)
			} else {
				scripts = append(scripts, script)
			}
		}
	}
	return scripts, faults
}

func readScript(name, path string, programs []string) (Script, *Fault) {
	faulty := func(line int, format string, values ...any) (Script, *Fault) {
		return Script{}, &Fault{path, line, fmt.Sprintf(format, values...)}
	}
	text, err := readText(path)
	if err != nil {
		return Script{}, new(unreadable(path, err))
	}
	var about struct{ Type, Description string }
	err = json.Unmarshal([]byte(text), &about)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return faulty(1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), "not valid JSON: %v", err)
	}
	switch {
	case !regexp.MustCompile(`^[A-Za-z][\w-]{0,63}$`).MatchString(name) || strings.Contains(name, "__"):
		return faulty(0, "a tool's name must be up to 64 ASCII letters, digits, hyphens and single underscores; rename the file")
	case isReservedName(name):
		return faulty(0, "reins has a tool %s of its own; rename this one", name)
	case err != nil || about.Type != "object" || strings.TrimSpace(about.Description) == "":
		return faulty(1, `it must be a JSON Schema with "type": "object", and a "description" of the tool`)
	case len(programs) == 0:
		return faulty(0, "there is no program beside it; add %[1]s.py, %[1]s.sh, %[1]s.js or an executable %[1]s", name)
	case len(programs) > 1:
		return faulty(0, "both %s and %s could be its program; keep one", filepath.Base(programs[0]), filepath.Base(programs[1]))
	}
	if err := tools.CheckSchema([]byte(text)); err != nil {
		lines := strings.Split(err.Error(), "\n")
		return faulty(1, "not a valid JSON Schema: %s", strings.TrimLeft(lines[len(lines)-1], " -"))
	}
	var schema bytes.Buffer
	_ = json.Compact(&schema, []byte(text)) // it has been parsed
	return Script{Name: name, Description: strings.TrimSpace(about.Description), schema: schema.Bytes(), Path: programs[0]}, nil
}

func isReservedName(name string) bool {
	return name == LoadSkill || name == LoadTool || name == "answer" ||
		slices.ContainsFunc(builtin.Tools(), func(tool tools.Tool) bool { return tool.Name == name })
}
