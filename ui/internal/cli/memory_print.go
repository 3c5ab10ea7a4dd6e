package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/plain"
	"agent/reins/ui/internal/tui/screens/memories"
)

const factFields = "id, text, workspace, key, tags, source, session, preference, pinned, added, used, uses"

// listedFact is one entry of `memory --json`. Scripts rely on it: fields may be added, and none may change.
type listedFact struct {
	ID         int       `json:"id"`
	Text       string    `json:"text"`
	Workspace  string    `json:"workspace"` // "" if it holds everywhere
	Key        string    `json:"key"`
	Tags       []string  `json:"tags"`
	Source     string    `json:"source"`
	Session    string    `json:"session"`
	Preference bool      `json:"preference"`
	Pinned     bool      `json:"pinned"`
	Added      time.Time `json:"added"`
	Used       time.Time `json:"used"`
	Uses       int       `json:"uses"`
}

func printFactsAsJSON(facts []engine.Fact) error {
	list := make([]listedFact, len(facts))
	for i, f := range facts {
		list[i] = listedFact{
			ID: f.ID, Text: f.Text, Workspace: f.Workspace, Key: f.Key, Tags: append([]string{}, f.Tags...), Source: f.Source, Session: f.Session,
			Preference: f.Standing, Pinned: f.Pinned, Added: f.Added, Used: f.Used, Uses: f.Uses,
		}
	}
	return plain.WriteJSON(os.Stdout, list)
}

func (o *memoryOptions) print(facts []engine.Fact, whenEmpty string) error {
	switch {
	case o.asJSON:
		return printFactsAsJSON(facts)
	case len(facts) == 0:
		warn(whenEmpty)
		return nil
	}
	rows := [][]string{{"ID", "KIND", "FOR", "USES", "LAST", "TEXT"}}
	for _, f := range facts {
		rows = append(rows, []string{fmt.Sprint(f.ID), memories.Kind(f), memories.Scope(f.Workspace == ""), fmt.Sprint(f.Uses), label.Age(f.Used), memories.Text(f)})
	}
	_, err := io.WriteString(os.Stdout, aligned(rows))
	return err
}

// report tells of a change: in lines, or as the facts that it touched.
func (o *memoryOptions) report(facts []engine.Fact, lines ...string) error {
	if o.asJSON {
		return printFactsAsJSON(facts)
	}
	for _, line := range lines {
		if _, err := fmt.Println(cells.Line(line)); err != nil {
			return err
		}
	}
	return nil
}
