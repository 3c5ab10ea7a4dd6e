//go:build unix && !linux

package snapshot

import (
	"time"

	"golang.org/x/sys/unix"
)

// BirthTime is when the file at a path was made; zero if that is not known. On macOS, giving a file an older time moves its birth back too.
func BirthTime(path string) time.Time {
	var raw unix.Stat_t
	if unix.Lstat(path, &raw) != nil || raw.Btim.Sec <= 0 {
		return time.Time{}
	}
	return time.Unix(raw.Btim.Unix())
}
