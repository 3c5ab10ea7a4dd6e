package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/audit"
	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
)

var (
	pageSize     = os.Getpagesize()
	damageTrials = flag.Int("damages", 25, "how many damaged files to try")
)

// history is a session of some 20 pages.
func history() []journal.Event {
	events := numbered(1, journal.Opened{Workspace: "/shop"}, journal.Started{Goal: "Count"})
	for n := range 20 {
		events = append(events, round(len(events)+1, n)...)
	}
	return append(events, numbered(len(events)+1, journal.Moved{To: journal.Completed})...)
}

// usedStore returns the file of a store with the sample and two sessions, and where its list of free pages is.
func usedStore(t *testing.T) (file []byte, freelist int) {
	s := open(t, t.TempDir())
	fillSample(t, s)
	events := history()
	for i := 0; i < len(events); i += 16 {
		for _, session := range []string{"a", "b"} {
			must(t, s.Append(row(session, "t"+session, journal.Completed, i), events[i:min(i+16, len(events))]))
		}
	}
	file, err := os.ReadFile(s.db.Path())
	must(t, err)
	meta := file[metaOffset(file, true):]
	return file[:int(binary.NativeEndian.Uint64(meta[56:]))*pageSize], int(binary.NativeEndian.Uint64(meta[48:]))
}

// metaOffset finds the meta page of the last commit, or of the one before.
func metaOffset(file []byte, last bool) int {
	const txID = 64
	if secondIsLast := binary.NativeEndian.Uint64(file[pageSize+txID:]) > binary.NativeEndian.Uint64(file[txID:]); secondIsLast == last {
		return pageSize
	}
	return 0
}

func withoutMeta(file []byte, last bool) []byte {
	return overwritten(file, metaOffset(file, last), make([]byte, pageSize))
}

// rootOf returns the root page of a bucket.
func rootOf(t *testing.T, file []byte, path ...string) (root int) {
	must(t, storeOf(t, file).db.View(func(tx *bolt.Tx) error {
		bucket := tx.Cursor().Bucket()
		for _, name := range path {
			bucket = bucket.Bucket([]byte(name))
		}
		root = int(bucket.Root())
		return nil
	}))
	return root
}

// childOffset finds the pointer to a branch page's last child.
func childOffset(file []byte, branch int) int {
	return branch*pageSize + 16*int(binary.NativeEndian.Uint16(file[branch*pageSize+10:])) + 8
}

func storeOf(t *testing.T, file []byte) *Store {
	s := open(t, t.TempDir())
	must(t, os.WriteFile(s.db.Path(), file, 0o600))
	return s
}

func overwritten(file []byte, at int, with []byte) []byte {
	file = bytes.Clone(file)
	copy(file[at:], with)
	return file
}

func setAside(s *Store) []string {
	paths, _ := filepath.Glob(s.db.Path() + ".damaged-*")
	return paths
}

// goodStart requires that what is left of a session is the start of it, and returns its length.
func goodStart(t *testing.T, s *Store, session string) int {
	t.Helper()
	events, _, err := s.Events(session, 0)
	if err != nil && !errors.Is(err, ErrBadTail) || len(events) > 0 && !reflect.DeepEqual(events, history()[:len(events)]) {
		t.Fatalf("%v, with %+v", err, events)
	}
	return len(events)
}

func TestDamageThatTakesNoDataLosesNone(t *testing.T) {
	t.Parallel()
	file, freelist := usedStore(t)
	for name, damaged := range map[string][]byte{
		"older meta page":   withoutMeta(file, false),
		"freelist":          overwritten(file, freelist*pageSize, make([]byte, pageSize)),
		"freelist's pages":  overwritten(file, freelist*pageSize+16, bytes.Repeat([]byte{0xAB}, 64)),
		"freelist's length": overwritten(file, freelist*pageSize+10, []byte{0xFF, 0xFF, 0, 0, 0, 0, 1, 1, 1, 1, 1}),
	} {
		t.Run(name, func(t *testing.T) {
			s := storeOf(t, damaged)
			var readers sync.WaitGroup
			for range 4 {
				readers.Go(func() {
					if rows, err := open(t, s.dir).Sessions(); len(rows) != 3 {
						t.Errorf("%d sessions: %v", len(rows), err)
					}
				})
			}
			readers.Wait()
			aside := setAside(s)
			if len(aside) != 1 {
				t.Fatalf("set aside: %v", aside)
			}
			if kept, _ := os.ReadFile(aside[0]); !bytes.Equal(kept, damaged) {
				t.Error("the damaged file was changed")
			}
			if notice := s.TakeNotice(); !strings.Contains(notice, aside[0]) || s.TakeNotice() != "" {
				t.Errorf("told %q, or told twice", notice)
			}
			if goodStart(t, s, "a") != len(history()) || goodStart(t, s, "b") != len(history()) || len(audited(t, s)) != 42 {
				t.Error("something was lost")
			}
			must(t, errors.Join(s.Remove("a"), s.Remove("b")))
			must(t, s.db.Update(func(tx *bolt.Tx) (err error) { // leaves the sample's own lines
				for _, key := range database.Keys(tx.Bucket(audit.Bucket), database.NumberKey(6)) {
					err = errors.Join(err, tx.Bucket(audit.Bucket).Delete(key))
				}
				return err
			}))
			keepCopies(t, s, row("s", "t", journal.Paused, 0), "old content") // Remove has expired it
			holdsSample(t, s, len(everyKind()))
		})
	}
}

func TestAnyDamageLeavesAStoreThatWorks(t *testing.T) {
	t.Parallel()
	file, _ := usedStore(t)
	dice, repaired := rand.New(rand.NewPCG(6, 1)), 0
	for trial := range *damageTrials {
		at, noise := dice.IntN(len(file)/pageSize)*pageSize, make([]byte, pageSize*(1+dice.IntN(3)))
		if trial%2 == 1 {
			for i := range noise {
				noise[i] = byte(dice.Uint32())
			}
		}
		if trial%3 == 2 {
			noise = noise[:512] // a sector
		}
		damaged := overwritten(file, at+[]int{0, 0, 16, 512, 1000}[dice.IntN(5)], noise)
		if trial%5 == 0 {
			damaged = file[:1+dice.IntN(len(file)-1)]
		}
		t.Run(fmt.Sprint(trial), func(t *testing.T) {
			s := storeOf(t, damaged)
			_, err := s.Tasks(10)
			must(t, err)
			goodStart(t, s, "a")
			goodStart(t, s, "b")
			audited(t, s)
			must(t, s.Append(row("new", "t", journal.Completed, 0), history()))
			_, err = s.Prune(noon.AddDate(-1, 0, 0))
			must(t, err)
			if goodStart(t, s, "new") != len(history()) {
				t.Error("a new session was not kept")
			}
			repaired += len(setAside(s))
		})
	}
	if repaired < *damageTrials/3 {
		t.Errorf("only %d files were repaired", repaired)
	}
}

func TestALostMetaPageCostsOneCommit(t *testing.T) {
	t.Parallel()
	file, _ := usedStore(t)
	s := storeOf(t, withoutMeta(file, true))
	if a, b := goodStart(t, s, "a"), goodStart(t, s, "b"); a != len(history()) || b != len(history())/16*16 {
		t.Errorf("%d and %d events of %d", a, b, len(history()))
	}
	if _, _, err := s.Events("b", 0); !errors.Is(err, ErrBadTail) || !strings.Contains(s.TakeNotice(), "1 may lack their last steps") {
		t.Errorf("the loss is not told: %v", err)
	}

	_, err := s.Prune(time.Time{})
	must(t, err)
	file, err = os.ReadFile(s.db.Path())
	must(t, err)
	if n := goodStart(t, storeOf(t, withoutMeta(file, true)), "a"); n != len(history()) {
		t.Errorf("after a prune: %d events of %d", n, len(history()))
	}
}

func TestAFileThatCannotBeOpenedIsKept(t *testing.T) {
	t.Parallel()
	file, _ := usedStore(t)
	damaged := overwritten(file, 0, bytes.Repeat([]byte("?!"), pageSize))
	s := storeOf(t, damaged)
	must(t, s.Append(row("new", "t", journal.Completed, 0), history()))
	if notice := s.TakeNotice(); len(setAside(s)) != 1 || !strings.Contains(notice, "anything else is only in that file") {
		t.Fatalf("told %q; set aside: %v", notice, setAside(s))
	}
	if kept, _ := os.ReadFile(setAside(s)[0]); !bytes.Equal(kept, damaged) {
		t.Error("the damaged file was changed")
	}
}

func TestABranchThatLeadsToNoLeafCostsOnlyItsJournal(t *testing.T) {
	t.Parallel()
	file, freelist := usedStore(t)
	root := rootOf(t, file, "journals", "a")
	for name, page := range map[string]int{"zeroed": 0, "a circle": root, "the free list": freelist} {
		t.Run(name, func(t *testing.T) {
			s := storeOf(t, overwritten(file, childOffset(file, root), binary.NativeEndian.AppendUint64(nil, uint64(page))))
			goodStart(t, s, "a")
			if n := goodStart(t, s, "b"); n != len(history()) || len(setAside(s)) != 1 {
				t.Errorf("%d events of %d; set aside: %v", n, len(history()), setAside(s))
			}
		})
	}
}

func TestAPruneRepairsAPageOfZeroedKeys(t *testing.T) {
	t.Parallel()
	file, _ := usedStore(t)
	s := storeOf(t, overwritten(file, rootOf(t, file, "blobs")*pageSize+16, make([]byte, 16)))
	if _, err := s.Prune(noon.AddDate(-1, 0, 0)); err != nil || len(setAside(s)) != 1 {
		t.Errorf("%v; set aside: %v", err, setAside(s))
	}
}

func TestALostPageLeavesTheEventsBeforeIt(t *testing.T) {
	t.Parallel()
	file, _ := usedStore(t)
	lastLeaf := int(binary.NativeEndian.Uint64(file[childOffset(file, rootOf(t, file, "journals", "a")):]))
	s := storeOf(t, overwritten(file, lastLeaf*pageSize, make([]byte, pageSize)))
	if n := goodStart(t, s, "a"); n < 16 || n == len(history()) || goodStart(t, s, "b") != len(history()) {
		t.Errorf("%d events of %d", n, len(history()))
	}
	_, _, err := s.Events("a", 0)
	if !errors.Is(err, ErrBadTail) {
		t.Errorf("the loss is not told: %v", err)
	}
	must(t, s.Restore("a", history()))
	if events, _, err := s.Events("a", 0); err != nil || !reflect.DeepEqual(events, history()) {
		t.Errorf("after Restore: %d events, %v", len(events), err)
	}
}

func TestALostPageLeavesThePagesAfterIt(t *testing.T) {
	t.Parallel()
	file, _ := usedStore(t)
	firstLeaf := int(binary.NativeEndian.Uint64(file[rootOf(t, file, "audit")*pageSize+24:]))
	if entries := audited(t, storeOf(t, overwritten(file, firstLeaf*pageSize, make([]byte, pageSize)))); len(entries) < 30 || len(entries) >= 42 {
		t.Errorf("%d entries of 42", len(entries))
	}
}

func TestWhatIsNotDamageIsLeftAlone(t *testing.T) {
	t.Parallel()
	file, _ := usedStore(t)
	s := storeOf(t, file)
	wantError(t, s.db.Update(func(*bolt.Tx) error { panic("a bug") }), "a bug")
	if os.Getuid() > 0 {
		must(t, os.Chmod(s.db.Path(), 0))
		_, err := s.Sessions()
		wantError(t, err, "permission")
		must(t, os.Chmod(s.db.Path(), 0o600))
	}
	must(t, s.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(database.MetaBucket).Put([]byte("version"), []byte("99")) }))
	newer, err := os.ReadFile(s.db.Path())
	must(t, err)
	must(t, os.WriteFile(s.db.Path(), withoutMeta(newer, false), 0o600))
	_, err = s.Sessions()
	if wantError(t, err, "newer reins"); setAside(s) != nil {
		t.Error("it was set aside")
	}
}

func TestABadTailIsKeptAside(t *testing.T) {
	t.Parallel()
	s, events := open(t, t.TempDir()), history()
	must(t, s.Append(row("a", "t", journal.Completed, 0), events))
	must(t, s.db.Update(func(tx *bolt.Tx) error {
		return tx.Bucket(journalsBucket).Bucket([]byte("a")).Put(database.NumberKey(8), []byte(`{"v":1,"type":"reply","body":[`))
	}))
	path, err := s.SetTailAside("a")
	must(t, err)
	if tail, _ := os.ReadFile(path); !bytes.HasPrefix(tail, []byte(`{"v":1,"type":"reply","body":[`)) || !bytes.Contains(tail, []byte("echo 19 output")) {
		t.Errorf("the tail is %.200s", tail)
	}
	if good, _, err := s.Events("a", 0); len(good) != 7 || !errors.Is(err, ErrBadTail) {
		t.Errorf("%d events: %v", len(good), err)
	}
	other := numbered(8, journal.Notice{})
	other[0].Time = noon.AddDate(0, 0, 1)
	must(t, s.Append(row("a", "t", journal.Paused, 1), other))
	_, _, err = s.Events("a", 0)
	must(t, err)
	if err := s.Restore("a", events); !errors.Is(err, ErrStale) {
		t.Errorf("a copy from before was restored over what came since: %v", err)
	}
}
