// Package memory keeps facts between sessions, and finds those that bear on a task.
//
// It compares the words of texts, and never judges what a sentence means. A model does that.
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
)

// Beside its words, a fact is indexed by these. No word has a space.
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
	Limit      int       // for each of the two; 0 is none
	ServerKeys []string  // never kept
	Embedder   *Embedder // nil searches by words alone
}

// Kept is what came of adding a fact.
type Kept struct {
	Fact      store.Fact
	Known     bool         // it was there already
	Replaced  []store.Fact // older values of the same thing
	Forgotten []store.Fact // to make room
}

// Add keeps a fact, in place of any with the same key or the same words.
func (b Bank) Add(fact store.Fact) (kept Kept, err error) {
	if fact, err = b.Vet(fact); err != nil {
		return kept, err
	}
	err = b.Store.ChangeFacts(b.Workspace, func(facts store.Facts) (err error) {
		kept, err = b.add(facts, fact)
		return err
	})
	return kept, err
}

func (b Bank) add(facts store.Facts, fact store.Fact) (kept Kept, err error) {
	rivals, err := rivalsOf(facts, fact)
	if err != nil {
		return kept, err
	}
	if i := slices.IndexFunc(rivals, func(old store.Fact) bool { return repeats(fact, old) }); i >= 0 {
		known := used(rivals[i])
		known.Pinned, known.Tags = known.Pinned || fact.Pinned, labels(slices.Concat(known.Tags, fact.Tags))
		known = indexed(known)
		return Kept{Fact: known, Known: true}, facts.Update(rivals[i], known)
	}
	for _, old := range rivals {
		if old.Workspace != fact.Workspace && !repeats(old, fact) { // a workspace may differ from the user's rule
			continue
		}
		fact.Pinned, fact.Key = fact.Pinned || old.Pinned, cmp.Or(fact.Key, old.Key)
		kept.Replaced, err = append(kept.Replaced, old), errors.Join(err, facts.Delete(old))
	}
	if err != nil {
		return kept, err
	}
	fact.Added = cmp.Or(fact.Added, time.Now())
	fact.Used = fact.Added
	if kept.Fact, err = facts.Add(indexed(fact)); err != nil {
		return kept, err
	}
	kept.Forgotten, err = b.makeRoom(facts, kept.Fact)
	return kept, err
}

func (b Bank) makeRoom(facts store.Facts, added store.Fact) (forgotten []store.Fact, err error) {
	for b.Limit > 0 && facts.Count(added.Workspace) > b.Limit {
		weakest, err := facts.Get(facts.Weakest(added.Workspace, added.ID))
		if err != nil || weakest.ID == 0 {
			return forgotten, err
		}
		if err := facts.Delete(weakest); err != nil {
			return nil, err
		}
		forgotten = append(forgotten, weakest)
	}
	return forgotten, nil
}

// rivalsOf returns the facts about the same thing.
func rivalsOf(facts store.Facts, fact store.Fact) (rivals []store.Fact, err error) {
	var ids []int
	for _, term := range []string{wording(fact.Text), keyTerm + fact.Key} {
		for id := range facts.Holding(term) {
			ids = append(ids, id)
		}
	}
	const mostAlike = 5
	ids = append(ids, byWords(facts, fact.Text, fact.Workspace).best(mostAlike, 0)...) // an older index has other wording terms
	slices.Sort(ids)
	rivals, err = load(facts, slices.Compact(ids))
	return slices.DeleteFunc(rivals, func(old store.Fact) bool {
		if old.Key != "" && fact.Key != "" {
			return old.Key != fact.Key
		}
		return wording(old.Text) != wording(fact.Text)
	}), err
}

// repeats reports whether a fact says nothing that the other does not.
func repeats(fact, other store.Fact) bool {
	return wording(fact.Text) == wording(other.Text) && slices.Equal(words(fact.Text), words(other.Text)) && (other.Standing || !fact.Standing) &&
		(fact.Key == "" || fact.Key == other.Key) && (other.Workspace == "" || other.Workspace == fact.Workspace)
}

// wording is the same for texts with the same words in any order, so that "spaces, not tabs" replaces "tabs, not spaces".
func wording(text string) string {
	sum := sha256.Sum256([]byte(cmp.Or(strings.Join(set(words(text)), " "), strings.ToLower(text))))
	return fmt.Sprintf("%s%x", wordingTerm, sum[:8])
}

func indexed(fact store.Fact) store.Fact {
	fact.Terms = append(set(words(fact.Text+"\n"+fact.Key+"\n"+strings.Join(fact.Tags, "\n"))), wording(fact.Text))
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

func used(fact store.Fact) store.Fact {
	fact.Used, fact.Uses = time.Now(), fact.Uses+1
	return fact
}
