// Package memory keeps facts between sessions, and finds those that bear on a task.
//
// Start at Bank. Add keeps a fact once Vet has passed it, and Recall picks facts for a message: by their words
// (words.go, and BM25 in recall.go), and by embeddings if a model is set for those (embed.go).
// The package compares the words of texts, and never judges what a sentence means. A model does that, in Labels.
package memory

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/store"
	"agent/reins/store/facts"
)

// A fact is indexed by its words, and by these terms. Each has a space, so it cannot collide with a word.
const (
	pinnedTerm   = "is pinned"
	standingTerm = "is standing"
	keyTerm      = "key "
	wordingTerm  = "wording "
)

// Where a fact came from.
const (
	Added     = "added"     // by hand
	Stated    = "stated"    // in the user's message
	Concluded = "concluded" // in the model's words
)

// Errors that a caller can act on.
var (
	ErrUnfit  = errors.New("that cannot be remembered")
	ErrNoFact = errors.New("no such fact")
)

// Bank is the user's facts and one workspace's.
type Bank struct {
	Store      *store.Store
	Workspace  string
	Limit      int       // on the facts of each of the two; 0 is no limit
	ServerKeys []string  // a fact that holds one is refused
	Embedder   *Embedder // nil searches by words alone
}

// Kept is the result of adding a fact.
type Kept struct {
	Fact      facts.Fact
	Known     bool         // it was there already
	Replaced  []facts.Fact // older values of the same thing
	Forgotten []facts.Fact // to make room
}

// Add keeps a fact, in place of any with the same key or the same words.
func (b Bank) Add(fact facts.Fact) (kept Kept, err error) {
	if fact, err = b.Vet(fact); err != nil {
		return kept, err
	}
	err = b.Store.Facts().Change(b.Workspace, func(tx facts.Tx) (err error) {
		kept, err = b.add(tx, fact)
		return err
	})
	return kept, err
}

func (b Bank) add(tx facts.Tx, fact facts.Fact) (kept Kept, err error) {
	similar, err := sameSubject(tx, fact)
	if err != nil {
		return kept, err
	}
	if i := slices.IndexFunc(similar, func(old facts.Fact) bool { return repeats(fact, old) }); i >= 0 {
		known := markUsed(similar[i])
		known.Pinned, known.Tags = known.Pinned || fact.Pinned, labels(slices.Concat(known.Tags, fact.Tags))
		known = withTerms(known)
		return Kept{Fact: known, Known: true}, tx.Update(similar[i], known)
	}
	for _, old := range similar {
		if old.Workspace != fact.Workspace && !repeats(old, fact) { // a workspace may differ from the user's rule
			continue
		}
		fact.Pinned, fact.Key = fact.Pinned || old.Pinned, cmp.Or(fact.Key, old.Key)
		kept.Replaced, err = append(kept.Replaced, old), errors.Join(err, tx.Delete(old))
	}
	if err != nil {
		return kept, err
	}
	fact.Added = cmp.Or(fact.Added, time.Now())
	fact.Used = fact.Added
	if kept.Fact, err = tx.Add(withTerms(fact)); err != nil {
		return kept, err
	}
	kept.Forgotten, err = b.makeRoom(tx, kept.Fact)
	return kept, err
}

// makeRoom forgets the weakest facts until the limit is kept.
func (b Bank) makeRoom(tx facts.Tx, added facts.Fact) (forgotten []facts.Fact, err error) {
	for b.Limit > 0 && tx.Count(added.Workspace) > b.Limit {
		weakest, err := tx.Get(tx.Weakest(added.Workspace, added.ID))
		if err != nil || weakest.ID == 0 {
			return forgotten, err
		}
		if err := tx.Delete(weakest); err != nil {
			return nil, err
		}
		forgotten = append(forgotten, weakest)
	}
	return forgotten, nil
}

// sameSubject returns the facts about the same thing.
func sameSubject(tx facts.Tx, fact facts.Fact) (similar []facts.Fact, err error) {
	var ids []int
	for _, term := range []string{wordingTermOf(fact.Text), keyTerm + fact.Key} {
		for id := range tx.Holding(term) {
			ids = append(ids, id)
		}
	}
	const maxSimilar = 5
	ids = append(ids, byWords(tx, fact.Text, fact.Workspace).best(maxSimilar, 0)...) // an older index has other wording terms
	slices.Sort(ids)
	similar, err = load(tx, slices.Compact(ids))
	return slices.DeleteFunc(similar, func(old facts.Fact) bool {
		if old.Key != "" && fact.Key != "" {
			return old.Key != fact.Key
		}
		return wordingTermOf(old.Text) != wordingTermOf(fact.Text)
	}), err
}

// repeats reports whether a fact says nothing that the other does not.
func repeats(fact, other facts.Fact) bool {
	return wordingTermOf(fact.Text) == wordingTermOf(other.Text) && slices.Equal(words(fact.Text), words(other.Text)) && (other.Standing || !fact.Standing) &&
		(fact.Key == "" || fact.Key == other.Key) && (other.Workspace == "" || other.Workspace == fact.Workspace)
}

// wordingTermOf is the same for texts with the same words in any order, so that "spaces, not tabs" replaces "tabs, not spaces".
func wordingTermOf(text string) string {
	sum := sha256.Sum256([]byte(cmp.Or(strings.Join(set(words(text)), " "), strings.ToLower(text))))
	return fmt.Sprintf("%s%x", wordingTerm, sum[:8])
}

// withTerms sets the terms by which the store indexes a fact.
func withTerms(fact facts.Fact) facts.Fact {
	fact.Terms = append(set(words(fact.Text+"\n"+fact.Key+"\n"+strings.Join(fact.Tags, "\n"))), wordingTermOf(fact.Text))
	if fact.Key != "" {
		fact.Terms = append(fact.Terms, keyTerm+fact.Key)
	}
	if fact.Pinned {
		fact.Terms = append(fact.Terms, pinnedTerm)
	}
	if fact.Standing {
		fact.Terms = append(fact.Terms, standingTerm)
	}
	return fact
}

func markUsed(fact facts.Fact) facts.Fact {
	fact.Used, fact.Uses = time.Now(), fact.Uses+1
	return fact
}

// List returns every fact: the pinned first, and then the newest.
func (b Bank) List() (all []facts.Fact, err error) {
	err = b.Store.Facts().Read(b.Workspace, func(tx facts.Tx) (err error) {
		all, err = load(tx, slices.Collect(tx.IDs()))
		return err
	})
	slices.SortFunc(all, func(a, b facts.Fact) int { return cmp.Or(trueFirst(a.Pinned, b.Pinned), b.ID-a.ID) })
	return all, err
}

// Pin sets whether a fact is spared from forgetting, and bears on every task.
func (b Bank) Pin(id int, pinned bool) (after facts.Fact, err error) {
	_, err = b.change(id, func(tx facts.Tx, before facts.Fact) error {
		after = before
		after.Pinned = pinned
		return tx.Update(before, withTerms(after))
	})
	return after, err
}

// Remove forgets a fact.
func (b Bank) Remove(id int) (facts.Fact, error) {
	return b.change(id, facts.Tx.Delete)
}

// change runs apply on one fact in a transaction, and returns the fact as it was before.
func (b Bank) change(id int, apply func(facts.Tx, facts.Fact) error) (fact facts.Fact, err error) {
	err = b.Store.Facts().Change(b.Workspace, func(tx facts.Tx) (err error) {
		if fact, err = tx.Get(id); err != nil {
			return err
		}
		if fact.ID == 0 || fact.ID != id {
			return fmt.Errorf("%w: %d; `reins memory` lists yours and this folder's", ErrNoFact, id)
		}
		return apply(tx, fact)
	})
	return fact, err
}

// load reads facts by ID, and skips those that have been deleted.
func load(tx facts.Tx, ids []int) (loaded []facts.Fact, err error) {
	for _, id := range ids {
		fact, err := tx.Get(id)
		if err != nil {
			return nil, fmt.Errorf("fact %d is damaged: %w", id, err)
		}
		if fact.ID != 0 {
			loaded = append(loaded, fact)
		}
	}
	return loaded, nil
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
