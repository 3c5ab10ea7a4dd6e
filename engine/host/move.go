package host

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"agent/reins/engine/internal/policy"
	"agent/reins/engine/internal/workspace"
	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store"
)

// This file follows a workspace whose folder has been renamed. The store keeps each folder's last path under its identity.

// placeFile is "" if the system cannot tell the folder from a later one that is given its inode.
func placeFile(dataDir, folder string) string {
	if identity := snapshot.FolderIdentity(folder); identity != "" {
		return filepath.Join(dataDir, "folders", identity)
	}
	return ""
}

func lastPlace(dataDir, folder string) string {
	path, _ := os.ReadFile(placeFile(dataDir, folder)) // most folders have none
	return string(path)
}

// noteFolder records where a folder is now. If that fails, a move is followed only when the user names it.
func noteFolder(dataDir, folder string) {
	if file := placeFile(dataDir, folder); file != "" && lastPlace(dataDir, folder) != folder && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = os.WriteFile(file, []byte(folder), 0o600)
	}
}

// FollowMove brings the sessions, the copies for undo, the saved rules and the facts of a renamed folder to its new path.
// It returns the old path, or "" if the folder has not moved.
func FollowMove(dataDir, folder string) (from string, err error) {
	from = lastPlace(dataDir, folder)
	if from == "" || from == folder || placeFile(dataDir, from) == placeFile(dataDir, folder) { // it may be mounted in two places
		return "", nil
	}
	stored, err := store.Open(dataDir)
	if err != nil {
		return "", err
	}
	if successor := placeFile(dataDir, from); successor != "" && lastPlace(dataDir, from) == from {
		noteFolder(dataDir, folder) // another folder has been worked in under the old name, and their pasts cannot be told apart
		return "", nil
	}
	sessions, err := stored.Recent(from, -1)
	for i := len(sessions) - 1; i >= 0 && err == nil; i-- {
		err = stored.Move(sessions[i].Session, folder)
	}
	if err == nil {
		err = errors.Join(policy.SavedFor(dataDir, from).MoveTo(policy.SavedFor(dataDir, folder)), stored.Facts().Move(from, folder))
	}
	if err != nil {
		return "", fmt.Errorf("this folder was %s, and not all of its past could be brought here: %w", from, err)
	}
	noteFolder(dataDir, folder)
	if err := workspace.NewStore(dataDir).Move(from, folder); err != nil {
		return from, fmt.Errorf("what was done in %s cannot be undone here, as an earlier folder of this name has copies too", from)
	}
	return from, nil
}
