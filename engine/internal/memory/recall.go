package memory

import (
	"context"
	"slices"
	"strings"

	"agent/reins/store/facts"
)

const (
	mostMatches  = 5  // that are recalled at once
	mostStanding = 24 // that are considered
	mostFound    = 50 // by a search
)

// Need is what facts are wanted for.
type Need struct {
	Query    string
	Room     int                   // bytes for all their lines
	Standing bool                  // preferences and pinned facts too, whatever the query
	Sought   bool                  // the query is a search and not a message, so any match counts
	Needless func(facts.Fact) bool // may be nil
}

// Recall returns the few facts that bear on a need, oldest first, and counts that as a use of each.
func (b Bank) Recall(ctx context.Context, need Need) (chosen []facts.Fact, err error) {
	meaning := b.senseOf(ctx, need.Query, 1)
	err = b.Store.Facts().Read(b.Workspace, func(tx facts.Tx) (err error) {
		chosen, err = b.choose(tx, need, meaning)
		return err
	})
	if err != nil || len(chosen) == 0 {
		return nil, err
	}
	slices.SortFunc(chosen, func(a, b facts.Fact) int { return a.ID - b.ID })
	return chosen, b.countUse(chosen)
}

func (b Bank) choose(tx facts.Tx, need Need, meaning sense) ([]facts.Fact, error) {
	const (
		leastScore = 1.0 // less than this is only a word that a third of all facts have
		shareOfTop = 0.4
	)
	found := byWords(tx, need.Query, b.Workspace)
	meaning.addTo(found, tx)
	matches, err := load(tx, slices.DeleteFunc(found.best(mostMatches, shareOfTop), func(id int) bool { return !need.Sought && found[id] < leastScore }))
	if err != nil {
		return nil, err
	}
	var standing []facts.Fact
	if need.Standing {
		if standing, err = load(tx, standingFacts(tx, found)); err != nil {
			return nil, err
		}
	}
	picked := basket{need: need, tx: tx}
	picked.fill(standing, need.Room*2/3) // many preferences must not crowd out the one fact that the task turns on
	picked.fill(matches, need.Room)
	picked.fill(standing, need.Room)
	return picked.chosen, nil
}

// standingFacts puts the pinned first, then those that match, then the newest.
func standingFacts(tx facts.Tx, found scores) []int {
	const pinnedScore = 1e6
	standing := make(scores, len(found))
	for id := range tx.Holding(standingTerm) {
		standing[id] = found[id] + 1
	}
	for id := range tx.Holding(pinnedTerm) {
		standing[id] = found[id] + pinnedScore
	}
	return standing.best(mostStanding, 0)
}

type basket struct {
	need   Need
	tx     facts.Tx
	chosen []facts.Fact
	bytes  int
}

func (b *basket) fill(candidates []facts.Fact, room int) {
	for _, fact := range candidates {
		size := len("\n- " + Line(fact))
		taken := slices.ContainsFunc(b.chosen, func(other facts.Fact) bool { return other.ID == fact.ID })
		if !taken && b.bytes+size <= room && !b.isOverruled(fact) && (b.need.Needless == nil || !b.need.Needless(fact)) {
			b.chosen, b.bytes = append(b.chosen, fact), b.bytes+size
		}
	}
}

// isOverruled reports whether the fact is the user's, and the workspace has its own value for that key.
func (b *basket) isOverruled(fact facts.Fact) bool {
	for id := range b.tx.Holding(keyTerm + fact.Key) {
		if id != fact.ID && fact.Workspace == "" {
			return true
		}
	}
	return false
}

func (b Bank) countUse(chosen []facts.Fact) error {
	return b.Store.Facts().Change(b.Workspace, func(tx facts.Tx) error {
		for _, fact := range chosen {
			now, err := tx.Get(fact.ID) // another process may have changed it since
			if err == nil && now.ID != 0 {
				err = tx.Update(now, used(now))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Search returns the facts that fit a query, best first, and then those that merely hold its letters.
// It is for a person who is looking, so it counts as no use, and waits until every fact has a vector.
func (b Bank) Search(ctx context.Context, query string) (found []facts.Fact, err error) {
	const everyBatch = 1 << 20
	meaning := b.senseOf(ctx, query, everyBatch)
	err = b.Store.Facts().Read(b.Workspace, func(tx facts.Tx) (err error) {
		ranked := byWords(tx, query, b.Workspace)
		meaning.addTo(ranked, tx)
		found, err = load(tx, ranked.best(mostFound, 0))
		return err
	})
	if err != nil || len(found) == mostFound {
		return found, err
	}
	all, err := b.List()
	query = label(query)
	for _, fact := range all {
		holds := strings.Contains(strings.ToLower(fact.Key+" "+fact.Text+" "+strings.Join(fact.Tags, " ")), query)
		if holds && len(found) < mostFound && !slices.ContainsFunc(found, func(other facts.Fact) bool { return other.ID == fact.ID }) {
			found = append(found, fact)
		}
	}
	return found, err
}

// Line is a fact as a model is told it. A value that the user added directly may mean nothing without its key.
func Line(fact facts.Fact) string {
	switch {
	case fact.Source == Concluded:
		return "(your own earlier finding) " + fact.Text
	case fact.Source == Added && fact.Key != "" && share(fact.Key, fact.Text) < 1:
		return fact.Key + ": " + fact.Text
	default:
		return fact.Text
	}
}
