package config

import (
	"os"
	"path/filepath"

	"agent/reins/tools/skill"
)

// Shelves lists the folders that skills are found in, strongest first. The first is beside the user's config.
func (c *Config) Shelves(workspace string) []skill.SearchDir {
	home, _ := os.UserHomeDir() // without one, its shelves are left out
	return skill.SearchDirs(filepath.Dir(c.Themes), home, workspace)
}

// findSkills hashes only those of the workspace's that the user has trusted.
func (c *Config) findSkills(workspace string) {
	found := skill.Find(c.Shelves(workspace))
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
