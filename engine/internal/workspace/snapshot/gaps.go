package snapshot

import "fmt"

// Limits bounds what a snapshot covers.
type Limits struct {
	File    int64 // bytes of one file
	Bytes   int64 // of all files; the smallest are copied first
	Entries int   // files and folders; the shallowest are listed first

	// A folder that can probably be made again, such as one that git ignores, is covered only in part.
	OptionalEntries int   // past these, it is not listed
	OptionalBytes   int64 // past these, its largest files are not copied
}

// DefaultLimits are the ones that docs/recovery.md states.
var DefaultLimits = Limits{File: 512 << 20, Bytes: 4 << 30, Entries: 250_000, OptionalEntries: 1000, OptionalBytes: 256 << 20}

// Reason is why a file has no copy, or why a folder's new names are not listed. Its values are stored.
type Reason uint8

const (
	covered Reason = iota
	tooLarge
	tooManyBytes
	tooManyEntries
	largeOptional
	unreadable
	special
	changing
	noRoom
)

func (r Reason) String() string {
	return [...]string{
		covered:        "",
		tooLarge:       fmt.Sprintf("over %d MB", DefaultLimits.File>>20),
		tooManyBytes:   fmt.Sprintf("past the limit of %d GB", DefaultLimits.Bytes>>30),
		tooManyEntries: fmt.Sprintf("past the limit of %d,000 files", DefaultLimits.Entries/1000),
		largeOptional:  "large, and ignored, hidden or mounted",
		unreadable:     "cannot be read",
		special:        "a socket, pipe or device",
		changing:       "it changed while it was copied",
		noRoom:         "no room for a copy",
	}[min(r, noRoom)]
}

// Gap is a file or a folder that a snapshot does not cover.
type Gap struct {
	Path string // a folder's ends in a slash
	Why  string
}

// Gaps returns the first few gaps, the shallowest first, and the number of them all.
func (s *Snapshot) Gaps(most int) (gaps []Gap, count int) {
	s.eachGap(func(path string, e *entry) bool {
		if e.listing != nil {
			path += "/"
		}
		gaps = append(gaps, Gap{path, e.gap.String()})
		return len(gaps) < most
	})
	if s != nil {
		count = s.roots.total.gaps
	}
	return gaps, count
}

func (s *Snapshot) eachGap(visit func(path string, e *entry) (more bool)) {
	type folder struct {
		path string
		*listing
	}
	for waiting := []folder{{"", s.top()}}; len(waiting) > 0; waiting = waiting[1:] {
		at := waiting[0]
		for i := range at.all() {
			e := &at.entries[i]
			if e.gap != covered && !visit(join(at.path, e.name), e) {
				return
			}
			if e.listing != nil && e.listing.total.gaps > 0 {
				waiting = append(waiting, folder{join(at.path, e.name), e.listing})
			}
		}
	}
}
