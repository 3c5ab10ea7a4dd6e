package check

import (
	"bytes"
	"context"
	_ "embed" // for the scripts
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent/reins/tools"
)

const parseTimeout = 30 * time.Second

// Each script reads a JSON object of texts by path, and answers as parseAll does. It runs none of them.
var (
	//go:embed parse.py
	pythonScript string
	//go:embed parse.js
	nodeScript string
)

// interpreter is a program and its arguments.
type interpreter []string

func interpreterFor(language string) interpreter {
	if language == "python" {
		return interpreter{"python3", "-I", "-S", "-B", "-c", pythonScript}
	}
	return interpreter{"node", "--experimental-vm-modules", "-e", nodeScript}
}

// parse returns nothing if the program is missing or fails. No one approves it, so nothing in the workspace has a say in it.
func (i interpreter) parse(ctx context.Context, texts map[string]string, env tools.Env) map[string]string {
	program := findOutside(i[0], env)
	input, err := json.Marshal(texts)
	if program == "" || err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, parseTimeout)
	defer cancel()
	cmd := exec.Command(program, i[1:]...)
	cmd.Dir, cmd.Env = filepath.Dir(program), slices.Concat(env.Environ, []string{"NODE_OPTIONS="})
	var output bytes.Buffer
	cmd.Stdin, cmd.Stdout = bytes.NewReader(input), &output
	var faults map[string]string
	if env.Runner().RunReader(ctx, cmd) != nil || json.Unmarshal(output.Bytes(), &faults) != nil {
		return nil
	}
	return faults
}

// findOutside looks along PATH, but not in the workspace, where the model could have written the program.
func findOutside(name string, env tools.Env) string {
	var folders []string
	for _, variable := range env.Environ {
		if key, value, _ := strings.Cut(variable, "="); key == "PATH" || key == "Path" {
			folders = filepath.SplitList(value)
		}
	}
	for _, folder := range folders {
		folder, err := filepath.EvalSymlinks(folder)
		if below, _ := filepath.Rel(env.Workspace, folder); err != nil || !filepath.IsAbs(folder) || filepath.IsLocal(below) {
			continue
		}
		if program, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return program
		}
	}
	return ""
}
