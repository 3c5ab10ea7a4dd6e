package config

import (
	"os"

	"agent/reins/tools/instructions"
)

// findCommands loads the prompts behind the user's and the project's slash commands. They run nothing, and so need no trust.
func (c *Config) findCommands(workspace string) {
	home, _ := os.UserHomeDir() // without one, its folder is left out
	var faults []error
	c.Engine.Commands, faults = instructions.Commands(c.Engine.UserFolder, home, workspace)
	for _, fault := range faults {
		c.warnf("a command is left out: %v", fault)
	}
}
