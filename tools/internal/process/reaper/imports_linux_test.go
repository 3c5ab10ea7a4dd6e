package reaper

import (
	"go/build"
	"slices"
	"testing"
)

func TestItImportsOnlyWhatIsInitialisedEarly(t *testing.T) {
	early := []string{"bufio", "bytes", "errors", "os", "os/signal", "strconv", "syscall", "time"}
	reaper, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range reaper.Imports {
		if !slices.Contains(early, path) {
			t.Errorf("importing %s may put slow packages' init before the reaper's, for every command; "+
				"check with GODEBUG=inittrace=1, and add it here", path)
		}
	}
}
