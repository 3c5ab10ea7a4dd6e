package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agent/reins/store/journal"
)

func searched(t testing.TB, s *Store, sessions []string, query string) (all []Hit) {
	t.Helper()
	for hits, err := range s.Search(t.Context(), sessions, query) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, hits...)
	}
	return all
}

func TestSearchFindsEveryWordAndShowsTheBestPassage(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	for id, bodies := range map[string][]journal.Body{
		"a": {
			journal.Prefix{System: "You are careful."},
			journal.Result{Output: "the Discount table"},
			journal.Reply{Text: "The discount is\n\tapplied twice.", Calls: []journal.Call{{Name: "shell", Arguments: `{"command": "make lint"}`}}},
			journal.Message{Text: `Is "a<b" in C:\dir ÜBERALL true?`},
		},
		"b": {journal.Message{Text: strings.Repeat("İ", 2000) + "请检查购物车的总价" + strings.Repeat("。", 2000)}},
	} {
		must(t, s.Append(row(id, id, journal.Completed, 0), numbered(1, bodies...)))
	}
	for query, want := range map[string]string{
		"DISCOUNT":       "[{a 3 The discount is applied twice.}]",
		"table discount": "[{a 2 the Discount table}]",
		"lint twice":     "[{a 3 The discount is applied twice.}]",
		"make":           `[{a 3 shell {"command": "make lint"}}]`,
		`"a<b" c:\DIR`:   `[{a 4 Is "a<b" in C:\dir ÜBERALL true?}]`,
		"überall":        `[{a 4 Is "a<b" in C:\dir ÜBERALL true?}]`,
		"购物车":            "[{b 1 …" + strings.Repeat("İ", 37) + "请检查购物车的总价" + strings.Repeat("。", 194) + "…}]",
		"discount 购物车":   "[]",
		"careful":        "[]",
		"text":           "[]", // a key of the JSON
		" ":              "[]",
	} {
		if got := fmt.Sprint(searched(t, s, []string{"b", "removed", "a"}, query)); got != want {
			t.Errorf("%q: got %s, want %s", query, got, want)
		}
	}
}

func TestAnyPartOfAMessageFindsIt(t *testing.T) {
	t.Parallel()
	s, n := open(t, t.TempDir()), 0
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.SliceOfN(rapid.OneOf(rapid.Rune(), rapid.RuneFrom([]rune("aZ \"\\<\n\u2028Éß车"))), 1, 60).Draw(r, "text")
		from := rapid.IntRange(0, len(text)-1).Draw(r, "from")
		query := string(text[from:rapid.IntRange(from+1, len(text)).Draw(r, "to")])
		if strings.TrimSpace(query) == "" || strings.ContainsAny(string(text), "\u0130\u212a") { // capitals whose small letters are ASCII
			r.Skip()
		}
		n++
		must(t, s.Append(row(fmt.Sprint(n), "t", journal.Completed, 0), numbered(1, journal.Message{Text: string(text)})))
		if len(searched(t, s, []string{fmt.Sprint(n)}, query)) != 1 {
			r.Fatalf("%q does not find %q", query, string(text))
		}
	})
}

func TestAnAbandonedSearchStops(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	must(t, s.Append(row("a", "t", journal.Completed, 0), numbered(1, journal.Message{Text: "cart"})))
	ctx, abandon := context.WithCancel(t.Context())
	abandon()
	var last error
	for _, err := range s.Search(ctx, []string{"a"}, "cart") {
		last = err
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("got %v", last)
	}
}

func TestAForkAndATitleOutliveDamage(t *testing.T) {
	t.Parallel()
	s, events := open(t, t.TempDir()), history()
	must(t, s.Append(row("parent", "t", journal.Completed, 0), events))
	own := numbered(len(events)+1, journal.Forked{Session: "parent", Title: "Fork"}, journal.Renamed{Title: "Mine"})
	own[0].Task, own[1].Task = "", ""
	must(t, s.Inherit("fork", slices.Concat(events, own)))
	file, err := os.ReadFile(s.db.Path())
	must(t, err)

	for _, s := range []*Store{s, storeOf(t, withoutMeta(file, false))} {
		fork, err := s.Session("fo")
		must(t, err)
		tasks, _ := s.Tasks(10)
		here, _ := s.Recent("/shop", 10)
		if fork.Title != "Mine" || !slices.Contains(here, fork) || len(tasks) != 1 || tasks[0].Session != "parent" || len(audited(t, s)) != 20 {
			t.Errorf("the fork is %+v, with the tasks %+v", fork, tasks)
		}
	}
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte("\t1\ts\t2026-01-01T12:00:00Z\tt\t0\t\tnotice\t{}"))
	f.Add([]byte("\t1\ts\t\t\t\t\treply\t#zz"))
	f.Fuzz(func(t *testing.T, fields []byte) {
		value := withChecksum(fields)
		r, sound := parseRecord(value)
		if sound != (len(fields) > 0) || len(r.kind())+len(r.blob()) > len(fields) {
			t.Errorf("got %q, %t", r, sound)
		}
		value[len(value)-1]++
		if _, sound := parseRecord(value); sound {
			t.Error("a changed byte went unnoticed")
		}
	})
}
