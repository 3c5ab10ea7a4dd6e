package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent/reins/engine"
)

const profilesTable = "profiles"

// setProfile replaces a profile whole, so that one file's key never goes to another file's server.
func (f *file) setProfile(c *Config, profile string, value any) error {
	values, err := f.setNamed(profilesTable, "profile", profile, value, modelKeys(new(engine.ModelConfig)))
	if err != nil {
		return err
	}
	earlier := c.profiles
	c.profiles = map[string]map[string]any{}
	maps.Copy(c.profiles, earlier)
	c.profiles[profile] = values
	return nil
}

// resolveProfiles fills in each profile from [model]. One with its own base_url inherits nothing that belongs to a server.
func (c *Config) resolveProfiles() {
	for profile, values := range c.profiles {
		model := c.Engine.Model
		if _, elsewhere := values["base_url"]; elsewhere {
			model.APIKeyEnv, model.Headers, model.Provider, model.Name, model.Context = "", nil, "auto", "", 0
			model.HeadersOnDemand, model.ExtraBody, model.CAFile = false, nil, ""
		}
		setters := modelKeys(&model)
		for name, value := range values {
			_ = setters[name](value) // setProfile has checked it
		}
		if c.Engine.Profiles == nil {
			c.Engine.Profiles = map[string]engine.ModelConfig{}
		}
		c.Engine.Profiles[profile] = withKey(model)
	}
}

// startWith puts the named profile, if any, in the place of [model], which becomes the profile "".
func (c *Config) startWith(profile string, flags []Flag) error {
	if profile == "" {
		return nil
	}
	chosen, found := c.Engine.Profiles[profile]
	if !found {
		has := cmp.Or(strings.Join(slices.Sorted(maps.Keys(c.Engine.Profiles)), ", "), "none")
		return fmt.Errorf("there is no profile %q; the config has %s. Add [profiles.NAME] to it, with base_url and name", profile, has)
	}
	main := c.Engine.Model
	main.BaseURL = cmp.Or(main.BaseURL, Remembered().Server)
	c.Engine.Profiles[""], c.Engine.Model, c.Engine.Profile = main, chosen, profile
	for _, flag := range flags {
		if strings.HasPrefix(flag.Key, "model.") {
			if err := c.applyFlag(flag); err != nil {
				return err
			}
		}
	}
	return nil
}
