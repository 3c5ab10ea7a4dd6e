package memory

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agent/reins/store"
	"agent/reins/store/facts"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newBank(t testing.TB, texts ...string) Bank {
	b := Bank{Store: must(store.Open(t.TempDir())), Workspace: "/w"}
	for _, text := range texts {
		b.put(text)
	}
	return b
}

func (b Bank) put(text string) Kept {
	return must(b.Add(facts.Fact{Text: text, Workspace: b.Workspace}))
}

func (b Bank) recalled(query string) []facts.Fact {
	return must(b.Recall(context.Background(), Need{Query: query, Room: 600, Standing: true}))
}

func expect(t *testing.T, found []facts.Fact, want ...string) {
	t.Helper()
	var got []string
	for _, fact := range found {
		got = append(got, fact.Text)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestSearchRanksRareWordsFirstInBothLanguages(t *testing.T) {
	b := newBank(t, "Tests live beside the code", "Deployments need the tests and a tag", "The tests take ten minutes", "生产数据库在上海机房", "我的猫叫咪咪")
	expect(t, must(b.Search(t.Context(), "deploying a test"))[:1], "Deployments need the tests and a tag")
	expect(t, b.recalled("数据库在哪里？"), "生产数据库在上海机房")
	expect(t, must(b.Search(t.Context(), "猫")), "我的猫叫咪咪")
	expect(t, b.recalled("what is the time in Paris?"))
}

func TestFormsOfAWordMeet(t *testing.T) {
	for _, forms := range []string{
		"test tests testing tested", "deploy deploys deployed deployment", "library libraries", "run running runs",
		"cache caches cached caching", "migrate migration migrations", "class classes", "Port ＰＯＲＴ", "format formats formatting",
	} {
		if got := set(words(forms)); len(got) != 1 {
			t.Errorf("%s: %q", forms, got)
		}
	}
}

func TestAFactIndexedWithoutItsCommonWordsIsFoundAndNotKeptTwice(t *testing.T) {
	const text = "We always use the staging database"
	b := newBank(t)
	must(0, b.Store.Facts().Change("/w", func(tx facts.Tx) error {
		_, err := tx.Add(facts.Fact{Text: text, Workspace: "/w", Terms: []string{"databas", "stag", wordingTerm + "0123456789abcdef"}})
		return err
	}))
	expect(t, b.recalled("Which is the database?"), text)
	if !b.put(text).Known {
		t.Error("a repeat was taken for news")
	}
}

func TestOnlyAClearMatchIsDescribed(t *testing.T) {
	b := newBank(t, "Remember that the staging port is 5433", "Remember that the staging host is orion", "Der Bau läuft nachts", "记住生产数据库在上海机房")
	for text, want := range map[string]int{
		"Forget that the staging port is 5433": 1, "Forget the staging host": 2, "Vergiss bitte gleich wieder: der Bau läuft nachts.": 3, "忘掉生产数据库在上海机房": 4,
		"Forget that the production port is 5433": 0, "that the staging": 0, "Forget it": 0, "": 0,
	} {
		if got := must(b.Described(text)).ID; got != want {
			t.Errorf("%q describes fact %d; want %d", text, got, want)
		}
	}
}

func TestNothingIsKeptTwiceAndANewValueReplaces(t *testing.T) {
	b := newBank(t, "Always use tabs.", "I prefer tea to coffee")
	if !b.put("always use TABS").Known || b.put("Never use tabs.").Known {
		t.Error("a repeat was not told from news")
	}
	must(b.Add(facts.Fact{Text: "The staging port is 1", Key: "staging port", Workspace: "/w", Pinned: true}))
	must(b.Add(facts.Fact{Text: "The staging port is now 2", Key: "staging port", Workspace: "/w"}))
	expect(t, b.put("I prefer coffee to tea").Replaced, "I prefer tea to coffee")
	must(b.Add(facts.Fact{Text: "80", Key: "web port", Workspace: "/w"}))
	must(b.Add(facts.Fact{Text: "80", Key: "proxy port", Workspace: "/w"}))
	expect(t, must(b.List()), "The staging port is now 2", "80", "80", "I prefer coffee to tea", "Never use tabs.", "Always use tabs.")
}

func TestAWorkspaceHasItsOwnFactsAndMayOverruleTheUsers(t *testing.T) {
	here := newBank(t)
	must(here.Add(facts.Fact{Text: "Always answer in German", Key: "language", Workspace: "/w", Standing: true}))
	there := here
	there.Workspace = "/other"
	must(here.Add(facts.Fact{Text: "Always answer in French", Key: "language", Standing: true}))
	expect(t, here.recalled("hello"), "Always answer in German")
	expect(t, there.recalled("hello"), "Always answer in French")
	for _, id := range []int{1, 0, 1<<32 + 2} {
		if _, err := there.Remove(id); !errors.Is(err, ErrNoFact) {
			t.Errorf("removing %d: %v", id, err)
		}
	}
	expect(t, must(Bank{Store: here.Store}.List()), "Always answer in French", "Always answer in German")
}

func TestTheLeastUsedAndLongestUnusedGoFirst(t *testing.T) {
	b := newBank(t)
	b.Limit = 4
	for _, fact := range []facts.Fact{{Text: "pinned", Pinned: true}, {Text: "busy", Uses: 40}, {Text: "idle"}} {
		fact.Workspace, fact.Added = "/w", time.Now().AddDate(0, -2, 0)
		must(b.Add(fact))
	}
	b.put("fresh")
	expect(t, b.put("fresher").Forgotten, "idle")
	b.recalled("fresh")
	expect(t, b.put("newest").Forgotten, "fresher")
	b.Limit = 1
	b.put("last")
	expect(t, must(b.List()), "pinned", "last")
}

func TestManyPreferencesLeaveRoomForAMatch(t *testing.T) {
	b := newBank(t, "Orion hosts billing")
	for i := range 30 {
		must(b.Add(facts.Fact{Text: fmt.Sprintf("Always observe house convention number %d", i), Standing: true}))
	}
	found, size := b.recalled("restart billing"), 0
	for _, fact := range found {
		size += len(fact.Text)
	}
	if expect(t, found[:1], "Orion hosts billing"); size > 600 || len(found) < 5 {
		t.Errorf("%d facts, of %d bytes", len(found), size)
	}
}

func TestUnfitFactsAreRefused(t *testing.T) {
	b := newBank(t)
	b.ServerKeys = []string{"plainwordsthatareakey"}
	for _, fact := range []facts.Fact{
		{Text: " \n"}, {Text: strings.Repeat("长", maxFact+1)}, {Text: "x", Key: strings.Repeat("k", 99)},
		{Text: "it is plainwordsthatareakey"}, {Text: "the token is ghp_" + strings.Repeat("a1B2", 9)},
		{Text: "my wifi password: sw0rdfish"}, {Key: "db password", Text: "swordfish"},
		{Text: "it is at postgres://bo:hunter@host/db"}, {Text: "DB_PASSWORD=swordfish"},
		{Text: "token: abc123"}, {Text: "the card is 4111 1111 1111 1111"},
	} {
		if _, err := b.Add(fact); !errors.Is(err, ErrUnfit) {
			t.Errorf("%.30q: %v", fact.Text, err)
		}
	}
	b.put("The database password is in the vault, and the API key is SHOP_API_KEY.")
	b.put("Start it with TOKEN=$SHOP_TOKEN")
}

func TestRecallFromNothingWritesAndEmbedsNothing(t *testing.T) {
	folder := t.TempDir()
	b := Bank{Store: must(store.Open(folder)), Workspace: "/w", Embedder: &Embedder{}} // whose nil Embed would panic
	expect(t, b.recalled("anything"))
	if _, err := os.Stat(filepath.Join(folder, "reins.db")); err == nil {
		t.Error("a database was made")
	}
}

func TestTheIndexAgreesWithTheFactsAfterAnyChanges(t *testing.T) {
	random, b := rand.New(rand.NewPCG(1, 2)), newBank(t)
	b.Limit, b.Embedder = 8, randomEmbedder(random, 4)
	word := func() string { return fmt.Sprint("w", random.IntN(12)) }
	for range 150 {
		all := must(b.List())
		switch step := random.IntN(8); {
		case step < 4 || len(all) == 0:
			must(b.Add(facts.Fact{Text: word() + " " + word(), Key: []string{"", "", word()}[random.IntN(3)], Workspace: []string{"", "/w"}[random.IntN(2)]}))
		case step == 4:
			must(b.Remove(all[random.IntN(len(all))].ID))
		case step == 5:
			must(b.Pin(all[random.IntN(len(all))].ID, random.IntN(3) == 0))
		default:
			b.recalled(word())
			if waiting := must(b.withoutVector("m 4", 99)); len(waiting) > 0 {
				t.Fatalf("no vector for %+v", waiting)
			}
		}
		checkIndex(t, b, word())
	}
}

func checkIndex(t *testing.T, b Bank, word string) {
	all := must(b.List())
	must(0, b.Store.Facts().Read(b.Workspace, func(tx facts.Tx) error {
		holding := slices.DeleteFunc(slices.Clone(all), func(f facts.Fact) bool { return !slices.Contains(words(f.Text+" "+f.Key), word) })
		vectors := 0
		for id := range tx.Vectors("m 4") {
			vectors += len(must(load(tx, []int{id})))
		}
		if found := byWords(tx, word, "/w").best(99, 0); len(found) != len(holding) || tx.Count("")+tx.Count("/w") != len(all) || tx.CountVectors("m 4") != vectors {
			t.Fatalf("%s finds %v, with %d vectors, in %+v", word, found, vectors, all)
		}
		return nil
	}))
}

func TestPackedVectorsKeepTheirAngle(t *testing.T) {
	a, b, zero := pack([]float32{3, 0, 0, -4, 0}), pack([]float32{0, 0, 0, -30, 40}), pack(make([]float32, 5))
	if got := cosine(a, b); got < 0.47 || got > 0.49 || cosine(a, zero) != 0 || cosine(b, b) < 0.999 {
		t.Errorf("got %v, %v and %v; want 0.48, 0 and 1", got, cosine(a, zero), cosine(b, b))
	}
}

func randomEmbedder(random *rand.Rand, width int) *Embedder {
	return &Embedder{Model: "m", Failed: func(err error) { panic(err) }, Embed: func(_ context.Context, texts []string) (vectors [][]float32, _ error) {
		for range texts {
			vector := make([]float32, width)
			for i := range vector {
				vector[i] = float32(random.NormFloat64() + 0.8) // any two are somewhat alike, as with many models
			}
			vectors = append(vectors, vector)
		}
		return vectors, nil
	}}
}

// BenchmarkRecall opens the database afresh each time, as a new process would, and includes the commit of the use counts.
func BenchmarkRecall(b *testing.B) {
	random, bank := rand.New(rand.NewPCG(1, 2)), newBank(b)
	zipf := rand.NewZipf(random, 1.1, 1, 5000)
	for range 100 {
		must(0, bank.Store.Facts().Change("/w", func(tx facts.Tx) error {
			for range 100 {
				text := []byte("project service")
				for range 10 {
					text = fmt.Append(text, " w", zipf.Uint64())
				}
				must(tx.Add(withTerms(facts.Fact{Text: string(text), Workspace: "/w", Standing: random.IntN(20) == 0})))
			}
			return nil
		}))
	}
	const common = "project service w0 w1 w2 w3 w4 w5 w6 w7 w8 w9 w10 w11 w12 w13 w14 w15 w16 w17"
	measure := func(name string, bank Bank, query string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				bank.recalled(query)
			}
		})
	}
	empty := bank
	empty.Workspace = "/other"
	measure("no facts", empty, common)
	measure("rare words", bank, "w900 w1500 w3000 w77")
	measure("the 20 commonest words", bank, common)
	bank.Embedder = randomEmbedder(random, 384)
	must(bank.Search(b.Context(), "w1"))
	measure("rare words and vectors", bank, "w900 w1500 w3000 w77")
	measure("the commonest words and vectors", bank, common)
}
