package cli

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agent/reins/engine"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/tools/skill"
)

// faultsInUse is those that would show only once the skill was loaded.
func faultsInUse(s skill.Skill) (faults []skill.Fault) {
	if _, err := s.Contents(); err != nil {
		faults = append(faults, skill.Fault{Path: s.Folder, Problem: err.Error()})
	}
	known := s.ScriptsInOrder()
	for _, tool := range builtin.Tools() {
		known = append(known, tool.Name)
	}
	for _, need := range s.Needs {
		if !engine.IsPluginTool(need) && !slices.ContainsFunc(known, func(name string) bool { return tools.Matches(need, name) }) {
			faults = append(faults, skill.Fault{Path: s.Path, Problem: fmt.Sprintf("it needs %q, which is no tool; `reins tools` lists them", need)})
		}
	}
	for _, command := range slices.Concat(s.Checks.Commands, s.Checks.Outputs) {
		if _, err := syntax.NewParser().Parse(strings.NewReader(command), ""); err != nil {
			faults = append(faults, skill.Fault{Path: s.Path, Problem: fmt.Sprintf("the check %.60q is not valid bash, so no task could pass it: %v", command, err)})
		}
	}
	for _, script := range s.Scripts {
		if _, err := exec.LookPath(script.Command()[0]); err != nil {
			faults = append(faults, skill.Fault{Path: script.Path, Problem: "it needs " + script.Command()[0] + ", which is not on the PATH"})
		} else if how := savedBadly(script); how != "" {
			faults = append(faults, skill.Fault{Path: script.Path, Line: 1, Problem: how + ", which keeps it from running; save it as plain UTF-8 with LF"})
		}
	}
	return faults
}

// savedBadly says what an editor on Windows has done to a script. Python and Node mind only UTF-16.
func savedBadly(script skill.Script) string {
	file, err := os.Open(script.Path)
	if err != nil {
		return "" // Contents has named it
	}
	defer file.Close()
	start, _ := bufio.NewReader(file).ReadSlice('\n')
	first, marked := strings.CutPrefix(string(start), "\uFEFF")
	minds := filepath.Ext(script.Path) == ".sh" || len(script.Command()) == 1 && strings.HasPrefix(first, "#!")
	switch {
	case strings.HasPrefix(first, "\xff\xfe"), strings.HasPrefix(first, "\xfe\xff"):
		return "it is in UTF-16"
	case minds && marked:
		return "it starts with a byte order mark"
	case minds && strings.HasSuffix(first, "\r\n"):
		return "its lines end in CRLF"
	}
	return ""
}
