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
	"agent/reins/store/facts"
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
	rivals, err := rivalsOf(tx, fact)
	if err != nil {
		return kept, err
	}
	if i := slices.IndexFunc(rivals, func(old facts.Fact) bool { return repeats(fact, old) }); i >= 0 {
		known := used(rivals[i])
		known.Pinned, known.Tags = known.Pinned || fact.Pinned, labels(slices.Concat(known.Tags, fact.Tags))
		known = indexed(known)
		return Kept{Fact: known, Known: true}, tx.Update(rivals[i], known)
	}
	for _, old := range rivals {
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
	if kept.Fact, err = tx.Add(indexed(fact)); err != nil {
		return kept, err
	}
	kept.Forgotten, err = b.makeRoom(tx, kept.Fact)
	return kept, err
}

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

// rivalsOf returns the facts about the same thing.
func rivalsOf(tx facts.Tx, fact facts.Fact) (rivals []facts.Fact, err error) {
	var ids []int
	for _, term := range []string{wording(fact.Text), keyTerm + fact.Key} {
		for id := range tx.Holding(term) {
			ids = append(ids, id)
		}
	}
	const mostAlike = 5
	ids = append(ids, byWords(tx, fact.Text, fact.Workspace).best(mostAlike, 0)...) // an older index has other wording terms
	slices.Sort(ids)
	rivals, err = load(tx, slices.Compact(ids))
	return slices.DeleteFunc(rivals, func(old facts.Fact) bool {
		if old.Key != "" && fact.Key != "" {
			return old.Key != fact.Key
		}
		return wording(old.Text) != wording(fact.Text)
	}), err
}

// repeats reports whether a fact says nothing that the other does not.
func repeats(fact, other facts.Fact) bool {
	return wording(fact.Text) == wording(other.Text) && slices.Equal(words(fact.Text), words(other.Text)) && (other.Standing || !fact.Standing) &&
		(fact.Key == "" || fact.Key == other.Key) && (other.Workspace == "" || other.Workspace == fact.Workspace)
}

// wording is the same for texts with the same words in any order, so that "spaces, not tabs" replaces "tabs, not spaces".
func wording(text string) string {
	sum := sha256.Sum256([]byte(cmp.Or(strings.Join(set(words(text)), " "), strings.ToLower(text))))
	return fmt.Sprintf("%s%x", wordingTerm, sum[:8])
}

func indexed(fact facts.Fact) facts.Fact {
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

func used(fact facts.Fact) facts.Fact {
	fact.Used, fact.Uses = time.Now(), fact.Uses+1
	return fact
}
