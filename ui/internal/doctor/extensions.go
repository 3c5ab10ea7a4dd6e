package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent/reins/tools/plugin"
	"agent/reins/tools/skill"
	"agent/reins/ui/internal/label"
)

const mostStderr = 12 // lines, from its end

// aboutExtensions reports whether a config warning is left to the checks below.
func (v *visit) aboutExtensions(warning string) bool {
	return slices.Contains(v.PluginFaults, warning) ||
		slices.ContainsFunc(v.SkillFaults, func(fault skill.Fault) bool { return strings.HasSuffix(warning, fault.Error()) })
}

func (v *visit) checkSkills(context.Context) {
	if v.Broken != nil {
		v.out.skip("skills", "they need the config")
		return
	}
	sound := 0
	for _, s := range v.Engine.Skills {
		faults := v.FaultsInUse(s)
		if len(faults) == 0 {
			sound++
		}
		for _, fault := range faults {
			v.out.fail("skills", fault.Error(), "Correct that, or move the skill's folder away. Until then a task that loads it may fail.")
		}
	}
	if sound > 0 {
		v.out.pass("skills", label.Plural(sound, "skill")+" can be loaded; see `reins skills`")
	} else if len(v.Engine.Skills)+len(v.SkillFaults) == 0 {
		v.out.pass("skills", "none")
	}
	for _, fault := range v.SkillFaults {
		v.out.fail("skills", fault.Error(), "Correct that file, or move its folder away. Until then the skill is left out.")
	}
	for _, hidden := range v.HiddenSkills {
		v.out.warn("skills", fmt.Sprintf("%s is not used, as another skill is named %s too", hidden.Path, hidden.Name), "Rename or remove one of them.")
	}
}

// checkPlugins starts them as a task would: together, each with its own timeout.
func (v *visit) checkPlugins(ctx context.Context) {
	if v.Broken != nil {
		v.out.skip("plugins", "they need the config")
		return
	}
	for _, fault := range v.PluginFaults { // each says what to do
		v.out.warn("plugins", fault, "")
	}
	if len(v.Engine.Plugins)+len(v.PluginFaults) == 0 {
		v.out.pass("plugins", "none")
	}
	changed := make(chan struct{}, 1)
	set := plugin.Start(v.Workspace, v.Engine.Plugins, func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	defer set.Close()
	for told := map[string]bool{}; ; {
		var starting []string
		for _, status := range set.Statuses() {
			if status.State == plugin.Starting {
				starting = append(starting, status.Name)
			} else if !told[status.Name] {
				told[status.Name] = true
				v.tellOfPlugin(status)
			}
		}
		if starting == nil {
			return
		}
		v.out.doing("starting %s", strings.Join(starting, ", "))
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (v *visit) tellOfPlugin(status plugin.Status) {
	switch {
	case status.State == plugin.Failed:
		detail := status.Name + " " + status.Cause
		if lines := slices.Collect(strings.Lines(strings.TrimSpace(status.Stderr))); len(lines) > 0 {
			detail += "; its stderr:\n" + strings.Join(lines[max(0, len(lines)-mostStderr):], "")
		}
		v.out.fail("plugins", detail, status.Fix)
	case len(status.Tools) == 0:
		v.out.warn("plugins", status.Name+" started, but offers no tools", "Check its arguments, and the names in its `enabled` list.")
	default:
		v.out.pass("plugins", fmt.Sprintf("%s started, with %s", status.Name, label.Plural(len(status.Tools), "tool")))
	}
	for _, note := range status.Notes {
		v.out.warn("plugins", status.Name+" "+note, "")
	}
}
