package memory

import (
	"cmp"
	"fmt"
	"slices"

	"agent/reins/store"
)

// List returns every fact: the pinned first, and then the newest.
func (b Bank) List() (all []store.Fact, err error) {
	err = b.Store.ReadFacts(b.Workspace, func(facts store.Facts) (err error) {
		all, err = load(facts, slices.Collect(facts.IDs()))
		return err
	})
	slices.SortFunc(all, func(a, b store.Fact) int { return cmp.Or(trueFirst(a.Pinned, b.Pinned), b.ID-a.ID) })
	return all, err
}

// Pin sets whether a fact is spared from forgetting, and bears on every task.
func (b Bank) Pin(id int, pinned bool) (after store.Fact, err error) {
	_, err = b.change(id, func(facts store.Facts, before store.Fact) error {
		after = before
		after.Pinned = pinned
		return facts.Update(before, indexed(after))
	})
	return after, err
}

// Remove forgets a fact.
func (b Bank) Remove(id int) (store.Fact, error) {
	return b.change(id, store.Facts.Delete)
}

// change returns the fact as it was.
func (b Bank) change(id int, apply func(store.Facts, store.Fact) error) (fact store.Fact, err error) {
	err = b.Store.ChangeFacts(b.Workspace, func(facts store.Facts) (err error) {
		if fact, err = facts.Get(id); err != nil {
			return err
		}
		if fact.ID == 0 || fact.ID != id {
			return fmt.Errorf("%w: %d; `reins memory` lists yours and this folder's", ErrNoFact, id)
		}
		return apply(facts, fact)
	})
	return fact, err
}

// Described returns the one fact that a text clearly describes. If none does, or two do equally, the ID is 0.
func (b Bank) Described(text string) (store.Fact, error) {
	const clearLead = 0.05
	var found []store.Fact
	err := b.Store.ReadFacts(b.Workspace, func(facts store.Facts) (err error) {
		found, err = load(facts, byWords(facts, text, b.Workspace).best(mostMatches, 0))
		return err
	})
	covered := func(fact store.Fact) float64 { return share(text, fact.Key+"\n"+fact.Text) }
	found = slices.DeleteFunc(found, func(fact store.Fact) bool { return covered(fact) < mostWords && !Quotes(fact.Text, text) })
	slices.SortStableFunc(found, func(a, b store.Fact) int { return cmp.Compare(covered(b), covered(a)) })
	if len(found) == 0 || len(found) > 1 && covered(found[0])-covered(found[1]) < clearLead {
		return store.Fact{}, err
	}
	return found[0], err
}

// load skips the facts that have gone.
func load(facts store.Facts, ids []int) (loaded []store.Fact, err error) {
	for _, id := range ids {
		fact, err := facts.Get(id)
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
