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

	bolt "go.etcd.io/bbolt"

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
	var size int64
	must(t, s.use(false, func(db *bolt.DB) error {
		return db.View(func(tx *bolt.Tx) error {
			size = tx.Size()
			for id := range int(size) / pageSize {
				if page, _ := tx.Page(id); page.Type == "freelist" {
					freelist = id
				}
			}
			return nil
		})
	}))
	file, err := os.ReadFile(s.path())
	must(t, err)
	return file[:size], freelist
}

func storeOf(t *testing.T, file []byte) *Store {
	s := open(t, t.TempDir())
	must(t, os.WriteFile(s.path(), file, 0o600))
	return s
}

func overwritten(file []byte, at int, with []byte) []byte {
	file = bytes.Clone(file)
	copy(file[at:], with)
	return file
}

func setAside(s *Store) []string {
	paths, _ := filepath.Glob(s.path() + ".damaged-*")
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
	file, freelist := usedStore(t)
	for name, damaged := range map[string][]byte{
		"first head":        overwritten(file, 0, make([]byte, pageSize)),
		"second head":       overwritten(file, pageSize, make([]byte, pageSize)),
		"both heads":        overwritten(file, 0, bytes.Repeat([]byte("?!"), pageSize)),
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
			must(t, s.update(func(tx *bolt.Tx) (err error) { // leaves the sample's own lines
				for _, key := range keysOf(tx.Bucket(auditBucket), numberKey(6)) {
					err = errors.Join(err, tx.Bucket(auditBucket).Delete(key))
				}
				return err
			}))
			keepCopies(t, s, row("s", "t", journal.Paused, 0), "old content") // Remove has expired it
			holdsSample(t, s, len(everyKind()))
		})
	}
}

func TestAnyDamageLeavesAStoreThatWorks(t *testing.T) {
	file, _ := usedStore(t)
	dice, mended := rand.New(rand.NewPCG(6, 1)), 0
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
			mended += len(setAside(s))
		})
	}
	if mended < *damageTrials/3 {
		t.Errorf("only %d files were mended", mended)
	}
}

func TestABranchThatLeadsToNoLeafIsMended(t *testing.T) {
	file, _ := usedStore(t)
	var root int
	must(t, storeOf(t, file).view(func(tx *bolt.Tx) error {
		root = int(tx.Bucket(journalsBucket).Bucket([]byte("a")).Root())
		return nil
	}))
	children := int(binary.NativeEndian.Uint16(file[root*pageSize+10:]))
	lastChild := root*pageSize + 16*children + 8
	for name, page := range map[string]int{"zeroed": 0, "a circle": root} {
		t.Run(name, func(t *testing.T) {
			s := storeOf(t, overwritten(file, lastChild, binary.NativeEndian.AppendUint64(nil, uint64(page))))
			if n := goodStart(t, s, "a"); n != len(history()) || len(setAside(s)) != 1 {
				t.Errorf("%d events of %d; set aside: %v", n, len(history()), setAside(s))
			}
		})
	}
}

func TestAPruneMendsAPageOfZeroedKeys(t *testing.T) {
	file, _ := usedStore(t)
	var root int
	must(t, storeOf(t, file).view(func(tx *bolt.Tx) error {
		root = int(tx.Bucket(blobsBucket).Root())
		return nil
	}))
	s := storeOf(t, overwritten(file, root*pageSize+16, make([]byte, 16)))
	if _, err := s.Prune(noon.AddDate(-1, 0, 0)); err != nil || len(setAside(s)) != 1 {
		t.Errorf("%v; set aside: %v", err, setAside(s))
	}
}

func TestHalfAFileGivesBackItsEarlyEvents(t *testing.T) {
	file, _ := usedStore(t)
	s := storeOf(t, file[:len(file)*2/3])
	if n := goodStart(t, s, "a"); n < 16 || n == len(history()) {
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

func TestWhatIsNotDamageIsLeftAlone(t *testing.T) {
	file, _ := usedStore(t)
	s := storeOf(t, file)
	wantError(t, s.update(func(*bolt.Tx) error { panic("a bug") }), "a bug")
	if os.Getuid() > 0 {
		must(t, os.Chmod(s.path(), 0))
		_, err := s.Sessions()
		wantError(t, err, "permission")
		must(t, os.Chmod(s.path(), 0o600))
	}
	must(t, s.update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(versionKey, []byte("99")) }))
	newer, err := os.ReadFile(s.path())
	must(t, err)
	must(t, os.WriteFile(s.path(), overwritten(newer, 0, make([]byte, pageSize)), 0o600))
	_, err = s.Sessions()
	if wantError(t, err, "newer reins"); setAside(s) != nil {
		t.Error("it was set aside")
	}
}

func TestABadTailIsKeptAside(t *testing.T) {
	s, events := open(t, t.TempDir()), history()
	must(t, s.Append(row("a", "t", journal.Completed, 0), events))
	must(t, s.update(func(tx *bolt.Tx) error {
		return tx.Bucket(journalsBucket).Bucket([]byte("a")).Put(numberKey(8), []byte(`{"v":1,"type":"reply","body":[`))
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
