package journal

import (
	"encoding/json"
	"io/fs"
	"path"
)

// This file reads the events about files of store format 1, which had no snapshots.

// format1Change is a change to a regular file. Before and After are hashes of its content.
type format1Change struct {
	Path, Before, After string
	Added, Removed      int
	Mode                fs.FileMode // of the file to be made again
	Folder              string      // the outermost one that was made for the file
	Uncopied            string
}

// changes returns the file's change, and then those of the folders that were made or removed with it.
func (old format1Change) changes() []Change {
	file := func(hash string) File {
		if hash == "" {
			return File{}
		}
		return File{Kind: Regular, Mode: old.Mode, AnyMode: true, Hash: hash, Uncopied: old.Uncopied}
	}
	changes := []Change{{Path: old.Path, Before: file(old.Before), After: file(old.After), Added: old.Added, Removed: old.Removed}}
	for folder := path.Dir(old.Path); old.Folder != "" && len(folder) >= len(old.Folder) && folder != path.Dir(folder); folder = path.Dir(folder) {
		made := Change{Path: folder, After: File{Kind: Folder, AnyMode: true}}
		if old.After == "" {
			made = made.Reversed()
		}
		changes = append(changes, made)
	}
	return changes
}

func fromFormat1(old []format1Change) (changes []Change) {
	for _, change := range old {
		changes = append(changes, change.changes()...)
	}
	return changes
}

func decodeAltered(data []byte) (Body, error) {
	var old struct{ Changes []format1Change }
	err := json.Unmarshal(data, &old)
	return Changed{Changes: fromFormat1(old.Changes), Uncounted: true}, err
}

func decodeUndone(data []byte) (Body, error) {
	var old struct {
		Task          string
		Changes       []format1Change
		Redo, Pending bool
	}
	err := json.Unmarshal(data, &old)
	return Undone{Task: old.Task, Changes: fromFormat1(old.Changes), Redo: old.Redo, Pending: old.Pending}, err
}

func decodeIntent(data []byte) (Body, error) {
	var either struct {
		Intent
		Old *format1Change `json:"change"`
	}
	err := json.Unmarshal(data, &either)
	if either.Old != nil {
		either.Assumed = either.Old.changes()
		either.Change = new(either.Assumed[0])
	}
	return either.Intent, err
}
