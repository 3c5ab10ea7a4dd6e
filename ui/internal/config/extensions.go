package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/tools/plugin"
	"agent/reins/tools/skill"
)

// SkillDirs lists the folders that skills are found in, strongest first. The first is beside the user's config.
func (c *Config) SkillDirs(workspace string) []skill.SearchDir {
	home, _ := os.UserHomeDir() // without one, its folders are left out
	return skill.SearchDirs(c.Engine.UserFolder, home, workspace)
}

// findSkills loads the skills. One from the workspace gets its scripts and checks only if it is as the user trusted it.
func (c *Config) findSkills(workspace string) {
	found := skill.Find(c.SkillDirs(workspace))
	c.Engine.Skills, c.HiddenSkills, c.SkillFaults = found.Skills, found.Hidden, found.Faults
	for _, fault := range found.Faults {
		c.warnf("a skill is left out: %v", fault)
	}
	for i, s := range found.Skills {
		if !s.NeedsTrust() {
			continue
		}
		why := "you have not trusted it"
		if s.Trusted = Remembered().Trusted[s.Path]; s.Trusted != "" {
			why = "it has changed since you trusted it"
		}
		if s.Verify() == nil {
			c.Engine.Skills[i] = s
		} else {
			c.warnf("%s: the skill's scripts and check commands are off: %s; read them, then run `reins trust` in the workspace", filepath.Dir(s.Path), why)
		}
	}
}

const pluginsTable = "plugins"

func pluginKeys(p *plugin.Config) keys {
	return keys{
		"command": into(&p.Command, text),
		"args":    into(&p.Args, textList),
		"dir":     into(&p.Dir, text),
		"env":     into(&p.Env, variables),
		"url":     into(&p.URL, text),
		"sse":     into(&p.SSE, boolean),
		"headers": into(&p.Headers, headers),
		"timeout": into(&p.Timeout, duration),
		"enabled": into(&p.Enabled, textList),
	}
}

// setPlugin replaces a plugin whole, so that one file's secrets never go to another file's program.
func (f *file) setPlugin(c *Config, name string, value any) error {
	p := plugin.Config{Name: name}
	if _, err := f.setNamed(pluginsTable, "plugin", name, value, pluginKeys(&p)); err != nil {
		return err
	}
	if (p.Command == "") == (p.URL == "") {
		return fmt.Errorf("%s: [plugins.%s] needs either a command or a url", f.where(pluginsTable, name), name)
	}
	others := slices.DeleteFunc(slices.Clone(c.Engine.Plugins), func(other plugin.Config) bool { return other.Name == name })
	c.Engine.Plugins = slices.Concat(others, []plugin.Config{p})
	return nil
}

// resolvePlugins expands each ${VARIABLE}, and adds the plugins of the workspace's .mcp.json.
func (c *Config) resolvePlugins(workspace string) {
	c.Engine.Plugins = slices.DeleteFunc(c.Engine.Plugins, func(p plugin.Config) bool {
		unset := slices.Concat(expand(p.Env), expand(p.Headers))
		if len(unset) > 0 {
			c.pluginFault("the plugin %s is left out: it needs the variable %s, which is not set", p.Name, slices.Min(unset))
		}
		return len(unset) > 0
	})
	c.addMCPJSON(workspace)
}

func (c *Config) pluginFault(format string, values ...any) {
	c.PluginFaults = append(c.PluginFaults, fmt.Sprintf(format, values...))
	c.warnf(format, values...)
}

func expand(values map[string]string) (unset []string) {
	variable := regexp.MustCompile(`\$\{\w+\}`)
	for key, value := range values {
		values[key] = variable.ReplaceAllStringFunc(value, func(mention string) string {
			name := strings.Trim(mention, "${}")
			content, isSet := os.LookupEnv(name)
			if !isSet {
				unset = append(unset, name)
			}
			return content
		})
	}
	return unset
}

const maxMCPJSON = 1 << 20

func mcpJSON(workspace string) string {
	return filepath.Join(workspace, ".mcp.json")
}

// addMCPJSON adds the plugins of a trusted .mcp.json. One of the same name in a config wins.
func (c *Config) addMCPJSON(workspace string) {
	f, err := readMCPJSON(workspace)
	if isMissing(err) {
		return
	} else if err != nil {
		c.pluginFault("%v", err)
		return
	}
	if why := f.whyUntrusted(f.path); why != "" {
		c.pluginFault("%s is ignored: %s; read it, then run `reins trust` in the workspace", f.path, why)
		return
	}
	plugins, faults := plugin.ParseMCPJSON(f.text, c.variableForPlugin)
	for _, fault := range faults {
		c.pluginFault("%s: %v", f.path, fault)
	}
	for _, p := range plugins {
		if !slices.ContainsFunc(c.Engine.Plugins, func(other plugin.Config) bool { return other.Name == p.Name }) {
			c.Engine.Plugins = append(c.Engine.Plugins, p)
		}
	}
}

// variableForPlugin looks up a variable for .mcp.json. It hides the model servers' keys.
func (c *Config) variableForPlugin(name string) (string, bool) {
	for _, model := range slices.AppendSeq([]engine.ModelConfig{c.Engine.Model}, maps.Values(c.Engine.Profiles)) {
		if _, variables := model.Secrets(); slices.Contains(variables, name) {
			return "", false
		}
	}
	return os.LookupEnv(name)
}

func readMCPJSON(workspace string) (*file, error) {
	path := mcpJSON(workspace)
	if err := checkRegular(path); err != nil {
		return nil, err
	}
	text, err := readText(path, maxMCPJSON)
	if errors.Is(err, errTooLarge) {
		return nil, fmt.Errorf("%s is over %d MB, too large for a list of plugins", path, maxMCPJSON>>20)
	}
	return &file{path: path, text: text}, err
}
