package tools

import (
	"os"
	"path/filepath"
	"slices"

	"agent/reins/tools/internal/place"
)

// Folder is one that a session may read unasked wherever it lies, such as a loaded skill's.
type Folder struct {
	Path  string   // absolute, with links resolved
	Files []string // some of those in it, relative and with slashes
}

// Lend replaces the folders that the session may read. Of two with the same file, the later counts.
func (s *Shells) Lend(folders []Folder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lent = folders
}

func (s *Shells) folders() []Folder {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lent
}

// locateToRead is locate, and says whether the place may be read unasked.
// A skill names its files from its own folder, so a path that the workspace lacks is tried there.
func (e Env) locateToRead(name string) (at place.Place, open bool, err error) {
	if at, err = e.locate(name); err != nil {
		return at, false, err
	}
	for _, folder := range slices.Backward(e.Shells.folders()) {
		if place.Resolve(folder.Path, at.Abs()).Inside {
			return at, true, nil
		}
		if own := place.Resolve(folder.Path, name); filepath.IsLocal(name) && own.Inside && !exists(at) && exists(own) {
			return place.Resolve(e.Workspace, own.Abs()), true, nil
		}
	}
	return at, at.Inside, nil
}

func exists(at place.Place) bool {
	_, err := os.Lstat(at.Abs())
	return err == nil
}
