package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// startWith hands the engine its profiles. One that is named takes the place of [model], which stays on offer as "".
func (c *Config) startWith(profile string, flags []Flag) error {
	c.Engine.Profiles = maps.Clone(c.Profiles)
	if profile == "" {
		return nil
	}
	chosen, found := c.Profiles[profile]
	if !found {
		has := cmp.Or(strings.Join(slices.Sorted(maps.Keys(c.Profiles)), ", "), "none")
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
