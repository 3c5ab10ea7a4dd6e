package doctor

import (
	"bufio"
	"context"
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
	"agent/reins/tools/plugin"
	"agent/reins/tools/skill"
	"agent/reins/ui/internal/label"
)

const maxStderr = 12 // lines, from its end

// aboutExtensions reports whether a config warning is left to the checks below.
func (d *checker) aboutExtensions(warning string) bool {
	return slices.Contains(d.PluginFaults, warning) ||
		slices.ContainsFunc(d.SkillFaults, func(fault skill.Fault) bool { return strings.HasSuffix(warning, fault.Error()) })
}

func (d *checker) checkSkills(context.Context) {
	if d.Broken != nil {
		d.out.skip("skills", "they need the config")
		return
	}
	sound := 0
	for _, s := range d.Engine.Skills {
		faults := CheckSkill(s)
		if len(faults) == 0 {
			sound++
		}
		for _, fault := range faults {
			d.out.fail("skills", fault.Error(), "Correct that, or move the skill's folder away. Until then a task that loads it may fail.")
		}
	}
	if sound > 0 {
		d.out.pass("skills", label.Plural(sound, "skill")+" can be loaded; see `reins skills`")
	} else if len(d.Engine.Skills)+len(d.SkillFaults) == 0 {
		d.out.pass("skills", "none")
	}
	for _, fault := range d.SkillFaults {
		d.out.fail("skills", fault.Error(), "Correct that file, or move its folder away. Until then the skill is left out.")
	}
	for _, hidden := range d.HiddenSkills {
		d.out.warn("skills", fmt.Sprintf("%s is not used, as another skill is named %s too", hidden.Path, hidden.Name), "Rename or remove one of them.")
	}
}

// checkPlugins starts them as a task would: together, each with its own timeout.
func (d *checker) checkPlugins(ctx context.Context) {
	if d.Broken != nil {
		d.out.skip("plugins", "they need the config")
		return
	}
	for _, fault := range d.PluginFaults { // each says what to do
		d.out.warn("plugins", fault, "")
	}
	if len(d.Engine.Plugins)+len(d.PluginFaults) == 0 {
		d.out.pass("plugins", "none")
	}
	changed := make(chan struct{}, 1)
	set := plugin.Start(d.Workspace, d.Engine.Plugins, func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	defer set.Close()
	for reported := map[string]bool{}; ; {
		var starting []string
		for _, status := range set.Statuses() {
			if status.State == plugin.Starting {
				starting = append(starting, status.Name)
			} else if !reported[status.Name] {
				reported[status.Name] = true
				d.reportPlugin(status)
			}
		}
		if starting == nil {
			return
		}
		d.out.doing("starting %s", strings.Join(starting, ", "))
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (d *checker) reportPlugin(status plugin.Status) {
	switch {
	case status.State == plugin.Failed:
		detail := status.Name + " " + status.Cause
		if lines := slices.Collect(strings.Lines(strings.TrimSpace(status.Stderr))); len(lines) > 0 {
			detail += "; its stderr:\n" + strings.Join(lines[max(0, len(lines)-maxStderr):], "")
		}
		d.out.fail("plugins", detail, status.Fix)
	case len(status.Tools) == 0:
		d.out.warn("plugins", status.Name+" started, but offers no tools", "Check its arguments, and the names in its `enabled` list.")
	default:
		d.out.pass("plugins", fmt.Sprintf("%s started, with %s", status.Name, label.Plural(len(status.Tools), "tool")))
	}
	for _, note := range status.Notes {
		d.out.warn("plugins", status.Name+" "+note, "")
	}
}

// CheckSkill returns the faults that would show only once a task had loaded the skill.
func CheckSkill(s skill.Skill) (faults []skill.Fault) {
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
		} else if how := encodingFault(script); how != "" {
			faults = append(faults, skill.Fault{Path: script.Path, Line: 1, Problem: how + ", which keeps it from running; save it as plain UTF-8 with LF"})
		}
	}
	return faults
}

// encodingFault names an encoding that keeps a script from running, or returns "". Python and Node fail only on UTF-16.
func encodingFault(script skill.Script) string {
	file, err := os.Open(script.Path)
	if err != nil {
		return "" // Contents has named it
	}
	defer file.Close()
	start, _ := bufio.NewReader(file).ReadSlice('\n')
	first, marked := strings.CutPrefix(string(start), "\uFEFF")
	strict := filepath.Ext(script.Path) == ".sh" || len(script.Command()) == 1 && strings.HasPrefix(first, "#!")
	switch {
	case strings.HasPrefix(first, "\xff\xfe"), strings.HasPrefix(first, "\xfe\xff"):
		return "it is in UTF-16"
	case strict && marked:
		return "it starts with a byte order mark"
	case strict && strings.HasSuffix(first, "\r\n"):
		return "its lines end in CRLF"
	}
	return ""
}
