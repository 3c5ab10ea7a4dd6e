package store

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/facts"
	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
	"agent/reins/store/stats"
)

var writeSample = flag.Bool("write-sample", false, "make testdata's sample of the current format, which must not exist yet")

var sampleFact = facts.Fact{ID: 1, Workspace: "/shop", Text: "Use tabs.", Source: "user", Added: noon, Used: noon, Terms: []string{"tab"}}

// audited gives each entry in a few words, oldest first.
func audited(t *testing.T, s *Store) (entries []string) {
	t.Helper()
	for e, err := range s.Audit().Entries() {
		must(t, err)
		entries = append(entries, strings.Join(strings.Fields(fmt.Sprintln(e.Tool, e.Subject, e.Effect, e.Decision, e.By, e.Rule, e.Outcome, "|")), " "))
	}
	slices.Reverse(entries)
	return entries
}

func hashOf(content string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
}

// keepCopies stores contents as format 1 did for a task.
func keepCopies(t *testing.T, s *Store, task journal.Summary, contents ...string) {
	must(t, s.Append(task, nil))
	must(t, s.db.Update(func(tx *bolt.Tx) (err error) {
		for _, content := range contents {
			hash, fault := putBlob(tx.Bucket(copiesBucket), copyKey, []byte(content))
			err = errors.Join(err, fault, tx.Bucket(keptBucket).Put(append([]byte(task.Session), hash...), timeKey(task.Updated)))
		}
		return err
	}))
}

func fillSample(t *testing.T, s *Store) {
	must(t, s.Append(row("s", "t", journal.Paused, 0), everyKind()))
	keepCopies(t, s, row("s", "t", journal.Paused, 0), "old content")
	must(t, s.SetNote("server", "ollama"))
	must(t, s.Facts().Change("/shop", func(tx facts.Tx) error {
		_, err := tx.Add(sampleFact)
		return err
	}))
}

// holdsSample requires all that fillSample stored when there were this many events.
func holdsSample(t *testing.T, s *Store, count int) {
	t.Helper()
	events, _, err := s.Events("s", 0)
	must(t, err)
	if !reflect.DeepEqual(events, everyKind()[:count]) {
		t.Errorf("the %d events are not the first %d of everyKind", len(events), count)
	}
	sessions, err := s.Sessions()
	must(t, err)
	content, err := s.Copy(hashOf("old content"))
	must(t, err)
	var fact facts.Fact
	must(t, s.Facts().Read("/shop", func(tx facts.Tx) (err error) {
		fact, err = tx.Get(1)
		return err
	}))
	got := fmt.Sprint(len(sessions), " ", string(content), " ", s.Note("server"), " ", reflect.DeepEqual(fact, sampleFact), " ", audited(t, s))
	if want := "1 old content ollama true [shell rm 文件 risky allowed user yes ok | undo d/a write allowed user ok |]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func holdsSampleStats(t *testing.T, s *Store) {
	t.Helper()
	rows, err := s.Stats().Rows(time.Time{}, time.Time{})
	must(t, err)
	want := []stats.Row{
		{Model: "m", Figures: stats.Figures{Compactions: 1, Prompt: 1, Cached: 2, Completion: 3}},
		{Model: "m", Tool: "shell", Figures: stats.Figures{Calls: 1, CallsOK: 1}},
		{Model: "small", Figures: stats.Figures{Prompt: 1, Nanocost: 5e8}},
	}
	slices.SortFunc(rows, func(a, b stats.Row) int { return strings.Compare(a.Model+a.Tool, b.Model+b.Tool) })
	for i := range want {
		want[i].Time, want[i].Session, want[i].Workspace = noon.Local(), "s", "/shop"
	}
	if !slices.Equal(rows, want) {
		t.Errorf("got  %+v\nwant %+v", rows, want)
	}
}

func TestWriteTheSample(t *testing.T) {
	if !*writeSample {
		t.Skip("only with -write-sample")
	}
	s := open(t, t.TempDir())
	fillSample(t, s)
	must(t, s.db.Compact())
	data, err := os.ReadFile(s.db.Path())
	must(t, err)
	must(t, writeDurably(fmt.Sprintf("testdata/format-%d.db", formatVersion), data)) // it refuses a file that exists
}

func TestAStoreOfEachFormatOpens(t *testing.T) {
	t.Parallel()
	for format, events := range map[int]int{1: 29, 2: 33} {
		t.Run(fmt.Sprint(format), func(t *testing.T) { opensSample(t, format, events) })
	}
}

func opensSample(t *testing.T, format, events int) {
	s := open(t, t.TempDir())
	sample, err := os.ReadFile(fmt.Sprintf("testdata/format-%d.db", format))
	must(t, err)
	must(t, os.WriteFile(s.db.Path(), sample, 0o600))
	holdsSample(t, s, events)
	holdsSampleStats(t, s)
	if sessions, _ := s.Sessions(); !reflect.DeepEqual(sessions, []journal.Summary{row("s", "t", journal.Paused, 0)}) {
		t.Errorf("got %+v", sessions)
	}
	must(t, s.Append(row("s", "t", journal.Paused, 1), numbered(events+1, journal.Notice{})))
	holdsSampleStats(t, s) // the change has upgraded the file
	if notice := s.TakeNotice(); notice != "" {
		t.Errorf("it was taken for damaged: %s", notice)
	}
	must(t, s.db.View(func(tx *bolt.Tx) error { // or an older reins would take the new events for damage
		if version := string(tx.Bucket(database.MetaBucket).Get([]byte("version"))); version != fmt.Sprint(formatVersion) {
			t.Errorf("after a change, it claims format %s", version)
		}
		return nil
	}))
}

func TestEveryKindLacksNoType(t *testing.T) {
	t.Parallel()
	var declared, covered []string
	sources, _ := filepath.Glob("journal/*.go")
	for _, source := range sources {
		file, err := parser.ParseFile(token.NewFileSet(), source, nil, 0)
		must(t, err)
		for _, declaration := range file.Decls {
			if method, is := declaration.(*ast.FuncDecl); is && method.Recv != nil && method.Name.Name == "kind" {
				declared = append(declared, fmt.Sprint(method.Recv.List[0].Type))
			}
		}
	}
	for _, event := range everyKind() {
		if event.Body != nil {
			covered = append(covered, reflect.TypeOf(event.Body).Name())
		}
	}
	slices.Sort(declared)
	if slices.Sort(covered); !slices.Equal(declared, slices.Compact(covered)) {
		t.Errorf("the journal has %v,\nbut everyKind has %v", declared, covered)
	}
}
