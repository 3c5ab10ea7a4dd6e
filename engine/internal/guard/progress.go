package guard

import (
	"cmp"
	"hash/maphash"

	"agent/reins/store/journal"
)

// versions is each content that each path has had in the task. A key is a hash, since one command may change a hundred thousand.
type versions map[uint64]bool

var versionSeed = maphash.MakeSeed()

// add reports whether a step left any path as it had not been.
func (v versions) add(step journal.Step) (isNew bool) {
	key := func(name string, file journal.File) uint64 {
		return maphash.Comparable(versionSeed, [...]string{name, string(file.Kind), file.Mode.String(), cmp.Or(file.Staged, file.Hash)})
	}
	for _, change := range step.Changes {
		if !change.ByProduct || change.Git {
			v[key(change.Path, change.Before)] = true
			isNew = isNew || !v[key(change.Path, change.After)]
			v[key(change.Path, change.After)] = true
		}
	}
	return isNew
}
