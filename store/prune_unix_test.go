//go:build unix

package store

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"agent/reins/store/journal"
)

func TestPruneWithNoRoomToRemoveDoesNotAdvisePruning(t *testing.T) {
	const variable = "REINS_TEST_CRAMPED_STORE"
	if dir := os.Getenv(variable); dir != "" { // the limit binds a whole process, so this is a second one
		_, err := open(t, dir).Prune(time.Now())
		fmt.Println(err)
		return
	}
	s := open(t, t.TempDir())
	must(t, s.Append(daysAgo("old", journal.Completed, 9), numbered(1, journal.Message{Text: "Hello."})))
	cramped := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f 1; exec "$0" "$@"`, os.Args[0], "-test.run=^"+t.Name()+"$")
	cramped.Env = append(os.Environ(), variable+"="+s.dir)
	output, _ := cramped.CombinedOutput() // with coverage on, it also fails to write that
	if said := string(output); !strings.Contains(said, "too full to remove") || strings.Contains(said, "sessions prune") {
		t.Errorf("it said: %s", said)
	}
	if pruned, err := s.Prune(time.Now()); err != nil || pruned.Sessions != 1 {
		t.Errorf("with room again: %+v, %v", pruned, err)
	}
}
