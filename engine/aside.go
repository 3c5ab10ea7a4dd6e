package engine

import (
	"context"

	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
)

// smallModel is the one for side requests.
func (s *Session) smallModel(ctx context.Context) (*model.Model, error) {
	c := s.choice.Load()
	if small := s.engine.config.Small; small != "" && c.profile == "" {
		return s.engine.links[""].model(ctx, small)
	}
	return s.findModel(ctx, c)
}

// aside makes a side request, and journals its reply and its cost.
func (s *Session) aside(ctx context.Context, purpose string, question model.Aside) (journal.Reply, error) {
	small, err := s.smallModel(ctx)
	if err != nil {
		return journal.Reply{}, err
	}
	reply, err := small.Aside(ctx, question)
	if err == nil {
		reply.Usage.Cost = s.engine.config.Prices[small.Name()].of(reply.Usage)
		s.log.record(journal.Aside{Purpose: purpose, Model: small.Name(), Text: reply.Text, Usage: reply.Usage})
	}
	return reply, err
}
