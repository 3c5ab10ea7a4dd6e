package config

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Trust lets the workspace's file set anything but key bindings, until it changes. It returns each setting that needed this, as TOML.
// If there are none, it records nothing.
func Trust(from Sources) ([]string, error) {
	c := defaults()
	if err := c.applyUserFile(from.File); err != nil {
		return nil, err
	}
	f, err := readWorkspaceFile(from.Workspace)
	if absent(err) {
		return nil, fmt.Errorf("there is no %s to trust; run this in the workspace, or name it with -C", WorkspaceFile(from.Workspace))
	} else if err != nil {
		return nil, err
	}
	f.dropBindings()
	withheld, err := f.apply(&c, c.needsNoTrust())
	if err != nil || len(withheld) == 0 {
		return nil, err
	}
	var shown []string
	for _, s := range withheld {
		var line strings.Builder
		if err := toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]any{s.name: s.value}); err != nil {
			return nil, err
		}
		shown = append(shown, s.table+"."+strings.TrimSpace(line.String()))
	}
	choices := Remembered()
	if choices.Trusted == nil {
		choices.Trusted = map[string]string{}
	}
	choices.Trusted[from.Workspace] = f.hash()
	return shown, choices.save()
}

// Distrust undoes Trust.
func Distrust(workspace string) error {
	choices := Remembered()
	delete(choices.Trusted, workspace)
	return choices.save()
}

// hash is of the text as it was parsed, so a change of line ends keeps the trust.
func (f *file) hash() string {
	return fmt.Sprintf("%x", sha256.Sum256(f.text))
}
