package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/ui/internal/spelling"
)

const profilesTable = "profiles"

// setProfile replaces a profile whole, so that one file's key never goes to another file's server.
func (f *file) setProfile(c *Config, profile string, value any) error {
	values, isTable := value.(map[string]any)
	if !isTable {
		return fmt.Errorf("%s: a profile needs a name: write [profiles.NAME], with its keys below", f.where(profilesTable, profile))
	}
	known := modelKeys(new(engine.ModelConfig))
	for _, name := range f.inOrder(values, profilesTable, profile) {
		where := f.where(profilesTable, profile, name)
		if known[name] == nil {
			return fmt.Errorf("%s: unknown key %.60q in [profiles.%s]; %s", where, name, profile, adviseProfile(known, name, values[name]))
		}
		if err := known[name](values[name]); err != nil {
			return fmt.Errorf("%s: profiles.%s.%s %w", where, profile, name, err)
		}
	}
	earlier := c.profiles
	c.profiles = map[string]map[string]any{}
	maps.Copy(c.profiles, earlier)
	c.profiles[profile] = values
	return nil
}

func adviseProfile(known keys, name string, value any) string {
	names := slices.Sorted(maps.Keys(known))
	if near := spelling.Nearest(name, names); near != "" {
		return fmt.Sprintf("did you mean %s?", near)
	}
	if _, isTable := value.(map[string]any); isTable {
		return "a profile's name needs quotes if it has a dot"
	}
	return "a profile has " + strings.Join(names, ", ")
}

// settleProfiles fills each profile in from the main model, less what belongs to its server if it has another.
func (c *Config) settleProfiles() {
	for profile, values := range c.profiles {
		model := c.Engine.Model
		if _, elsewhere := values["base_url"]; elsewhere {
			model.APIKeyEnv, model.Headers, model.Provider, model.Name, model.Context = "", nil, "auto", "", 0
			model.HeadersOnDemand = false
		}
		setters := modelKeys(&model)
		for name, value := range values {
			_ = setters[name](value) // setProfile has checked it
		}
		if c.Profiles == nil {
			c.Profiles = map[string]engine.ModelConfig{}
		}
		c.Profiles[profile] = withKey(model)
	}
}
