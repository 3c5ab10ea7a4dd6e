package workspace

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// state is what the processes that work in one workspace share.
type state struct {
	Roots   []string  `json:"roots"` // the workspace, and its git folder if that lies outside it
	Head    string    `json:"head"`  // the last snapshot's hash
	Scanned time.Time `json:"scanned"`
	Active  time.Time `json:"active"` // when a span last ended, or files were last restored
	Pruned  time.Time `json:"pruned"`
	Size    int64     `json:"size"`  // of the copies, in bytes
	Spans   []span    `json:"spans"` // those that are open

	stored []byte
}

func statePath(dir string) string { return filepath.Join(dir, "state") }

// readState starts afresh if it must.
func readState(dir string) (s state) {
	data, _ := os.ReadFile(statePath(dir))
	if json.NewDecoder(bytes.NewReader(data)).Decode(&s) != nil {
		return state{Pruned: time.Now()}
	}
	s.stored = data
	return s
}

// write goes over the old state in place, which takes one sync and no free space. A reader ignores what is left of a longer one.
func (s *state) write(dir string) error {
	data, err := json.Marshal(s)
	if err != nil || bytes.HasPrefix(s.stored, data) {
		return err
	}
	file, err := os.OpenFile(statePath(dir), os.O_WRONLY|os.O_CREATE, ownerOnlyFile)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	s.stored = data
	return errors.Join(err, file.Sync(), file.Close())
}
