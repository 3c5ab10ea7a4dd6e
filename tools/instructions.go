package tools

import (
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/place"
)

// Instructions reads a workspace's AGENTS.md, or else its CLAUDE.md, as UTF-8 with LF line ends.
// With neither, name and text are empty. The workspace is absolute, with links resolved.
func Instructions(workspace string) (name, text string, err error) {
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		at := place.Resolve(workspace, name)
		if !at.Inside {
			return "", "", fmt.Errorf("%s is a link that leads outside the workspace; put a copy in its place", name)
		}
		if holdsSecrets(name, at) {
			return "", "", fmt.Errorf("%s is a link to %s, which usually holds secrets; remove the link", name, at.Name)
		}
		file, err := at.Read(encoding.Nop)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return "", "", fmt.Errorf("cannot read %s: %w", name, err)
		}
		return name, clip.Valid(file.Text), nil
	}
	return "", "", nil
}
