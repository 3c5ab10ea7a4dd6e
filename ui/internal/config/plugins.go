package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/tools/plugin"
	"agent/reins/ui/internal/spelling"
)

const pluginsTable = "plugins"

func pluginKeys(p *plugin.Config) keys {
	return keys{
		"command": into(&p.Command, text),
		"args":    into(&p.Args, textList),
		"dir":     into(&p.Dir, text),
		"env":     into(&p.Env, variables),
		"url":     into(&p.URL, text),
		"headers": into(&p.Headers, headers),
		"timeout": into(&p.Timeout, duration),
		"enabled": into(&p.Enabled, textList),
	}
}

// setPlugin replaces a plugin whole, so that one file's secrets never go to another file's program.
func (f *file) setPlugin(c *Config, name string, value any) error {
	values, isTable := value.(map[string]any)
	if !isTable {
		return fmt.Errorf("%s: a plugin needs a name: write [plugins.NAME], with its keys below", f.where(pluginsTable, name))
	}
	p := plugin.Config{Name: name}
	known := pluginKeys(&p)
	for _, key := range f.inOrder(values, pluginsTable, name) {
		where, names := f.where(pluginsTable, name, key), slices.Sorted(maps.Keys(known))
		if known[key] == nil {
			advice := "a plugin has " + strings.Join(names, ", ")
			if near := spelling.Nearest(key, names); near != "" {
				advice = fmt.Sprintf("did you mean %s?", near)
			}
			return fmt.Errorf("%s: unknown key %.60q in [plugins.%s]; %s", where, key, name, advice)
		}
		if err := known[key](values[key]); err != nil {
			return fmt.Errorf("%s: plugins.%s.%s %w", where, name, key, err)
		}
	}
	if (p.Command == "") == (p.URL == "") {
		return fmt.Errorf("%s: [plugins.%s] needs either a command or a url", f.where(pluginsTable, name), name)
	}
	others := slices.DeleteFunc(slices.Clone(c.Engine.Plugins), func(other plugin.Config) bool { return other.Name == name })
	c.Engine.Plugins = slices.Concat(others, []plugin.Config{p})
	return nil
}

// settlePlugins fills in each ${VARIABLE}, by which a secret stays out of the file, and adds the workspace's .mcp.json.
func (c *Config) settlePlugins(workspace string) {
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

func textList(value any) ([]string, error) {
	entries, ok := texts(value)
	if !ok {
		return nil, errors.New(`must be a list of texts in quotes, such as ["one", "two"]`)
	}
	return append([]string{}, entries...), nil // not nil, which would enable every tool
}

func variables(value any) (map[string]string, error) {
	table, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New(`must be a table such as { TOKEN = "${MY_TOKEN}" }`)
	}
	checked := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if checked[name], ok = table[name].(string); !ok {
			return nil, partError{name, "whose value must be text in quotes"}
		}
	}
	return checked, nil
}

// ontoEffects adds to what an earlier file has said.
func ontoEffects(effects *map[string]tools.Effect) setter {
	return func(value any) error {
		table, ok := value.(map[string]any)
		if !ok {
			return errors.New(`must be a table such as { "files__read_*" = "read" }`)
		}
		for _, name := range slices.Sorted(maps.Keys(table)) {
			effect, err := oneOf(tools.Read, tools.Write, tools.Risky)(table[name])
			switch {
			case err != nil:
				return partError{name, "which " + err.Error()}
			case isBuiltin(name) || !tools.IsPattern(name):
				return partError{name, "which must name a skill's script or a plugin's tool; * stands for any text"}
			}
			next := map[string]tools.Effect{}
			maps.Copy(next, *effects)
			next[name], *effects = effect, next
		}
		return nil
	}
}

func isBuiltin(name string) bool {
	return slices.ContainsFunc(builtin.Tools(), func(tool tools.Tool) bool { return tool.Name == name })
}
