package snapshot

import (
	"time"

	"golang.org/x/sys/unix"
)

// BirthTime is when the file at a path was made; zero if that is not known.
func BirthTime(path string) time.Time {
	var raw unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &raw) != nil || raw.Mask&unix.STATX_BTIME == 0 || raw.Btime.Sec == 0 {
		return time.Time{}
	}
	return time.Unix(raw.Btime.Sec, int64(raw.Btime.Nsec))
}
