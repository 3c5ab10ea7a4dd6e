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

// Forget removes the one fact that the user's words describe best. If none has most of those words, it returns none.
func (b Bank) Forget(description string) ([]store.Fact, error) {
	var best []store.Fact
	err := b.Store.ReadFacts(b.Workspace, func(facts store.Facts) (err error) {
		best, err = load(facts, byWords(facts, description, b.Workspace).best(1, 0))
		return err
	})
	if err != nil || len(best) == 0 || !describes(description, best[0]) {
		return nil, err
	}
	if _, err := b.Remove(best[0].ID); err != nil {
		return nil, err
	}
	return best, nil
}

func describes(description string, fact store.Fact) bool {
	const enough = 0.75
	return share(description, fact.Key+"\n"+fact.Text) >= enough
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
