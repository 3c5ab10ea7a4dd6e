package memory

import (
	"context"
	"slices"
	"strings"

	"agent/reins/store"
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
	Needless func(store.Fact) bool // may be nil
}

// Recall returns the few facts that bear on a need, oldest first, and counts that as a use of each.
func (b Bank) Recall(ctx context.Context, need Need) (chosen []store.Fact, err error) {
	meaning := b.senseOf(ctx, need.Query, 1)
	err = b.Store.ReadFacts(b.Workspace, func(facts store.Facts) (err error) {
		chosen, err = b.choose(facts, need, meaning)
		return err
	})
	if err != nil || len(chosen) == 0 {
		return nil, err
	}
	slices.SortFunc(chosen, func(a, b store.Fact) int { return a.ID - b.ID })
	return chosen, b.countUse(chosen)
}

func (b Bank) choose(facts store.Facts, need Need, meaning sense) ([]store.Fact, error) {
	const (
		leastScore = 1.0 // less than this is only a word that a third of all facts have
		shareOfTop = 0.4
	)
	found := byWords(facts, need.Query, b.Workspace)
	meaning.addTo(found, facts)
	matches, err := load(facts, slices.DeleteFunc(found.best(mostMatches, shareOfTop), func(id int) bool { return !need.Sought && found[id] < leastScore }))
	if err != nil {
		return nil, err
	}
	var standing []store.Fact
	if need.Standing {
		if standing, err = load(facts, standingFacts(facts, found)); err != nil {
			return nil, err
		}
	}
	picked := basket{need: need, facts: facts}
	picked.fill(standing, need.Room*2/3) // many preferences must not crowd out the one fact that the task turns on
	picked.fill(matches, need.Room)
	picked.fill(standing, need.Room)
	return picked.chosen, nil
}

// standingFacts puts the pinned first, then those that match, then the newest.
func standingFacts(facts store.Facts, found scores) []int {
	const pinnedScore = 1e6
	standing := make(scores, len(found))
	for id := range facts.Holding(standingTerm) {
		standing[id] = found[id] + 1
	}
	for id := range facts.Holding(pinnedTerm) {
		standing[id] = found[id] + pinnedScore
	}
	return standing.best(mostStanding, 0)
}

type basket struct {
	need   Need
	facts  store.Facts
	chosen []store.Fact
	bytes  int
}

func (b *basket) fill(candidates []store.Fact, room int) {
	for _, fact := range candidates {
		size := len("\n- " + Line(fact))
		taken := slices.ContainsFunc(b.chosen, func(other store.Fact) bool { return other.ID == fact.ID })
		if !taken && b.bytes+size <= room && !b.isOverruled(fact) && (b.need.Needless == nil || !b.need.Needless(fact)) {
			b.chosen, b.bytes = append(b.chosen, fact), b.bytes+size
		}
	}
}

// isOverruled reports whether the fact is the user's, and the workspace has its own value for that key.
func (b *basket) isOverruled(fact store.Fact) bool {
	for id := range b.facts.Holding(keyTerm + fact.Key) {
		if id != fact.ID && fact.Workspace == "" {
			return true
		}
	}
	return false
}

func (b Bank) countUse(chosen []store.Fact) error {
	return b.Store.ChangeFacts(b.Workspace, func(facts store.Facts) error {
		for _, fact := range chosen {
			now, err := facts.Get(fact.ID) // another process may have changed it since
			if err == nil && now.ID != 0 {
				err = facts.Update(now, used(now))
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
func (b Bank) Search(ctx context.Context, query string) (found []store.Fact, err error) {
	const everyBatch = 1 << 20
	meaning := b.senseOf(ctx, query, everyBatch)
	err = b.Store.ReadFacts(b.Workspace, func(facts store.Facts) (err error) {
		ranked := byWords(facts, query, b.Workspace)
		meaning.addTo(ranked, facts)
		found, err = load(facts, ranked.best(mostFound, 0))
		return err
	})
	if err != nil || len(found) == mostFound {
		return found, err
	}
	all, err := b.List()
	query = label(query)
	for _, fact := range all {
		holds := strings.Contains(strings.ToLower(fact.Key+" "+fact.Text+" "+strings.Join(fact.Tags, " ")), query)
		if holds && len(found) < mostFound && !slices.ContainsFunc(found, func(other store.Fact) bool { return other.ID == fact.ID }) {
			found = append(found, fact)
		}
	}
	return found, err
}

// Line is a fact as a model is told it. A value that the user added directly may mean nothing without its key.
func Line(fact store.Fact) string {
	switch {
	case fact.Source == Concluded:
		return "(your own earlier finding) " + fact.Text
	case fact.Source == Added && fact.Key != "" && share(fact.Key, fact.Text) < 1:
		return fact.Key + ": " + fact.Text
	default:
		return fact.Text
	}
}
