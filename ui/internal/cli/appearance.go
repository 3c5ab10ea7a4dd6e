package cli

import (
	"agent/reins/themes"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screens/themepicker"
)

// fitOut puts the user's keys in force, and loads their theme.
func fitOut(c *config.Config) (*themes.Theme, error) {
	if err := keys.Rebind(c.Keys); err != nil {
		return nil, usage(err)
	}
	theme, err := themepicker.Choose(c)
	if err != nil {
		return nil, usage(err)
	}
	return theme, nil
}
