package host

import (
	"cmp"
	"context"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/internal/memory"
	"agent/reins/engine/internal/taskmemory"
	"agent/reins/engine/internal/workspace"
	"agent/reins/store"
)

// History returns a store's sessions, for a front end that may have no Client yet.
func History(stored *store.Store) engine.History { return history{stored} }

type history struct{ *store.Store }

func (h history) Stats(from, until time.Time) ([]engine.StatsRow, error) {
	return h.Store.Stats().Rows(from, until)
}

func (h *host) Prune(ctx context.Context, before time.Time) (engine.Pruned, error) {
	first, err := h.snapshots.Prune(ctx) // on a full disk, the database needs the room
	pruned, fault := h.store.Prune(before)
	pruned.Copies, pruned.Bytes = pruned.Copies+first.Copies, pruned.Bytes+first.Bytes
	if pruned.Sessions > 0 || err != nil {
		var second workspace.Pruned
		second, err = h.snapshots.Prune(ctx)
		pruned.Copies, pruned.Bytes = pruned.Copies+second.Copies, pruned.Bytes+second.Bytes
	}
	return pruned, cmp.Or(fault, err)
}

// facts implements engine.Memory.
type facts struct {
	host      *host
	workspace string
}

func (f facts) List() ([]engine.Fact, error) {
	return f.bank(nil).List()
}

func (f facts) Export() ([]engine.Fact, error) {
	return memory.Bank{Store: f.host.store}.List()
}

func (f facts) Search(ctx context.Context, query string) (found []engine.Fact, warning string, err error) {
	found, err = f.bank(func(cause error) { warning = taskmemory.WordsOnly + cause.Error() }).Search(ctx, query)
	return found, warning, err
}

func (f facts) Add(fact engine.Fact, everywhere bool) (engine.Kept, error) {
	fact = engine.Fact{Text: fact.Text, Key: strings.TrimSpace(fact.Key), Tags: fact.Tags, Pinned: fact.Pinned, Source: memory.Added}
	fact.Standing = everywhere && fact.Key == ""
	if !everywhere {
		fact.Workspace = f.workspace
	}
	return f.bank(nil).Add(fact)
}

func (f facts) Pin(id int, pinned bool) (engine.Fact, error) {
	return f.bank(nil).Pin(id, pinned)
}

func (f facts) Remove(id int) (engine.Fact, error) {
	return f.bank(nil).Remove(id)
}

// bank takes what to do when embedding fails, which only a search needs.
func (f facts) bank(embedFailed func(error)) memory.Bank {
	h := f.host
	bank := memory.Bank{Store: h.store, Workspace: f.workspace, Limit: h.config.Memory.Limit, ServerKeys: h.keys.Values()}
	if name := h.config.Memory.Embed; name != "" && h.servers[""] != nil {
		embed := func(ctx context.Context, texts []string) ([][]float32, error) {
			return h.servers.Embed(ctx, name, texts)
		}
		bank.Embedder = &memory.Embedder{Model: name, Failed: embedFailed, Embed: embed}
	}
	return bank
}
