package memory

import (
	"cmp"
	"fmt"
	"slices"

	"agent/reins/store/facts"
)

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
		return tx.Update(before, indexed(after))
	})
	return after, err
}

// Remove forgets a fact.
func (b Bank) Remove(id int) (facts.Fact, error) {
	return b.change(id, facts.Tx.Delete)
}

// change returns the fact as it was.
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

// Described returns the one fact that a text clearly describes. If none does, or two do equally, the ID is 0.
func (b Bank) Described(text string) (facts.Fact, error) {
	const clearLead = 0.05
	var found []facts.Fact
	err := b.Store.Facts().Read(b.Workspace, func(tx facts.Tx) (err error) {
		found, err = load(tx, byWords(tx, text, b.Workspace).best(mostMatches, 0))
		return err
	})
	covered := func(fact facts.Fact) float64 { return share(text, fact.Key+"\n"+fact.Text) }
	found = slices.DeleteFunc(found, func(fact facts.Fact) bool { return covered(fact) < mostWords && !Quotes(fact.Text, text) })
	slices.SortStableFunc(found, func(a, b facts.Fact) int { return cmp.Compare(covered(b), covered(a)) })
	if len(found) == 0 || len(found) > 1 && covered(found[0])-covered(found[1]) < clearLead {
		return facts.Fact{}, err
	}
	return found[0], err
}

// load skips the facts that have gone.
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
