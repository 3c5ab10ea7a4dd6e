package engine

import (
	"context"
	"strings"

	"agent/reins/engine/internal/memory"
	"agent/reins/store/facts"
)

// MemoryConfig says what is remembered between sessions. Its zero value is nothing.
type MemoryConfig struct {
	Enabled bool
	Extract bool   // keep a lasting preference or fact that the user states without asking for that
	Limit   int    // facts, for the user and for each workspace
	Embed   string // the model that lets meaning be searched too; "" is none
}

// Fact is one thing that is remembered.
type Fact = facts.Fact

// Kept is what came of adding a fact.
type Kept = memory.Kept

// Errors of Memory, to test for with errors.Is.
var (
	ErrUnfitFact = memory.ErrUnfit // it is empty, too long, or holds a secret
	ErrNoFact    = memory.ErrNoFact
)

// Memory is the user's facts and one workspace's. It is safe for concurrent use, and works even if tasks have memory turned off.
type Memory struct {
	engine    *Engine
	workspace string
}

// Memory takes a workspace's absolute path with links resolved, as a task's summary gives it.
func (e *Engine) Memory(workspace string) Memory {
	return Memory{e, e.origin(workspace)}
}

// List returns the pinned facts, and then the newest first.
func (m Memory) List() ([]Fact, error) {
	return m.bank(nil).List()
}

// Export is List for every workspace at once.
func (m Memory) Export() ([]Fact, error) {
	return memory.Bank{Store: m.engine.store}.List()
}

// Search returns the 50 facts that fit a query best. If meaning could not be searched, the warning says why.
func (m Memory) Search(ctx context.Context, query string) (found []Fact, warning string, err error) {
	found, err = m.bank(func(cause error) { warning = wordsOnly + cause.Error() }).Search(ctx, query)
	return found, warning, err
}

// Add keeps a fact's Text, Key, Tags and Pinned: for this workspace, or for the user everywhere.
// One that holds everywhere and has no key is a preference.
func (m Memory) Add(fact Fact, everywhere bool) (Kept, error) {
	fact = Fact{Text: fact.Text, Key: strings.TrimSpace(fact.Key), Tags: fact.Tags, Pinned: fact.Pinned, Source: memory.Added}
	fact.Standing = everywhere && fact.Key == ""
	if !everywhere {
		fact.Workspace = m.workspace
	}
	return m.bank(nil).Add(fact)
}

// Pin sets whether a fact goes with every task and is never forgotten.
func (m Memory) Pin(id int, pinned bool) (Fact, error) {
	return m.bank(nil).Pin(id, pinned)
}

// Remove forgets a fact, and returns it.
func (m Memory) Remove(id int) (Fact, error) {
	return m.bank(nil).Remove(id)
}

const wordsOnly = "Memory is searched by words only, as model.embed failed: "

// bank takes what to do when embedding fails, which only a search needs.
func (m Memory) bank(embedFailed func(error)) memory.Bank {
	config := &m.engine.config
	bank := memory.Bank{Store: m.engine.store, Workspace: m.workspace, Limit: config.Memory.Limit, ServerKeys: m.engine.secrets.keys}
	if name := config.Memory.Embed; name != "" && m.engine.links[""] != nil {
		bank.Embedder = &memory.Embedder{Model: name, Failed: embedFailed, Embed: func(ctx context.Context, texts []string) ([][]float32, error) {
			server, err := m.engine.links[""].dial(ctx)
			if err != nil {
				return nil, err
			}
			return server.Embed(ctx, name, texts)
		}}
	}
	return bank
}
