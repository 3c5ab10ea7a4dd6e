// Package router decides which model gets each of a session's requests: the chosen one, the small one for side
// requests, or the large one that takes over a task. Start at Router.
package router

import (
	"cmp"
	"context"
	"sync/atomic"

	"agent/reins/engine"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/prompt/window"
	"agent/reins/store/journal"
)

// Choice is a model, and the profile whose server has it.
type Choice struct {
	Profile, Name string
	byUser        bool
}

// Router is one session's choice of model. It is safe for concurrent use.
type Router struct {
	config  *engine.Config
	servers Servers
	log     *eventlog.Log
	choice  atomic.Pointer[Choice]
}

// New starts with the config's model.
func New(config *engine.Config, servers Servers, log *eventlog.Log) *Router {
	r := &Router{config: config, servers: servers, log: log}
	r.choice.Store(&Choice{Profile: config.Profile, Name: config.Model.Name})
	return r
}

// Choice returns the present one. Each Choose gives a new pointer.
func (r *Router) Choice() *Choice { return r.choice.Load() }

// Choose moves the session to a model that the user has picked, on a profile that exists.
func (r *Router) Choose(profile, name string) {
	r.choice.Store(&Choice{profile, name, true})
}

// Follow takes up another session's choice.
func (r *Router) Follow(other *Router) { r.choice.Store(other.Choice()) }

// Name is that of the model which gets the next round: the chosen one, unless the large one has taken over.
func (r *Router) Name() string { return r.nameFor(r.Choice()) }

func (r *Router) nameFor(c *Choice) string {
	session := r.log.State()
	if session.Escalated && session.Task.State.Unfinished() {
		return cmp.Or(r.largeFor(c), c.Name)
	}
	return cmp.Or(c.Name, session.Prefix.Model) // a dashboard may have been started with none
}

func (r *Router) largeFor(c *Choice) string {
	if c.byUser || c.Profile != "" {
		return ""
	}
	return r.config.Large
}

// Main loads the model that gets the next round.
func (r *Router) Main(ctx context.Context) (*model.Model, error) {
	c := r.Choice()
	return r.servers[c.Profile].model(model.ShowingLoad(ctx, r.log.ShowDraft), r.nameFor(c))
}

// Escalate hands the task to the large model, and reports whether it could. That happens once at most.
func (r *Router) Escalate(ctx context.Context, why string) bool {
	large, session := r.largeFor(r.Choice()), r.log.State()
	if large == "" || session.Escalated || large == session.Task.Model {
		return false
	}
	if _, err := r.servers[""].model(ctx, large); err != nil {
		r.log.Notice("The large model cannot take over: " + err.Error())
		return false
	}
	r.log.Record(journal.Escalated{Model: large, Why: why})
	return true
}

// HasSmall reports whether side requests go to another model than rounds do.
func (r *Router) HasSmall() bool {
	return r.config.Small != "" && r.Choice().Profile == "" && r.config.Small != r.Name()
}

// Small loads the model for side requests.
func (r *Router) Small(ctx context.Context) (*model.Model, error) {
	if r.HasSmall() {
		return r.servers[""].model(ctx, r.config.Small)
	}
	return r.Main(ctx)
}

// SideRequest asks the small model something outside the conversation, and journals the reply and its cost.
func (r *Router) SideRequest(ctx context.Context, purpose string, request model.SideRequest) (journal.Reply, error) {
	small, err := r.Small(ctx)
	if err != nil {
		return journal.Reply{}, err
	}
	reply, err := small.SideRequest(ctx, request)
	if err == nil {
		r.RecordSide(purpose, small.Name(), reply)
	}
	return reply, err
}

// RecordSide journals a model's reply to a request that was no round, with its cost.
func (r *Router) RecordSide(purpose, name string, reply journal.Reply) {
	reply.Usage.Cost = r.Cost(name, reply.Usage)
	r.log.Record(journal.SideRequest{Purpose: purpose, Model: name, Text: reply.Text, Usage: reply.Usage})
}

// Cost is that of a request to a model, at the config's prices.
func (r *Router) Cost(name string, usage journal.Usage) float64 {
	price, fresh := r.config.Prices[name], float64(usage.Prompt-usage.Cached)
	return (fresh*price.Input + float64(usage.Cached)*cmp.Or(price.Cached, price.Input) + float64(usage.Completion)*price.Output) / 1e6
}

// Room is a window of so many tokens, with the chosen profile's limit on a reply.
func (r *Router) Room(size int) window.Room {
	return window.Room{Window: size, Reply: r.config.Profiles[r.Choice().Profile].MaxOutputTokens}
}
