package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/plain"
	"agent/reins/ui/internal/tui/screens/memories"
)

// memoryOptions holds the flags that every memory command shares.
type memoryOptions struct {
	taskOptions
	asJSON bool
}

func memoryCommand() *cobra.Command {
	o := &memoryOptions{}
	cmd := &cobra.Command{
		Use:   "memory",
		Short: "List, search and change what is remembered between sessions",
		Example: `  reins memory
  reins memory search database
  reins memory add --everywhere "Always answer in French"
  reins memory add --key "staging port" 5433
  reins memory rm 12`,
		Args: refuseArguments("no command `reins memory %s`; there are list, search, add, pin, unpin, rm and export"),
		RunE: o.withMemory(o.list),
	}
	flags := cmd.PersistentFlags()
	flags.BoolVar(&o.asJSON, "json", false, "print the facts as a JSON array: "+factFields)
	flags.StringVarP(&o.folder, "workspace", "C", "", "use the facts of `DIR`, not the current folder")
	o.addConfigFlag(flags)
	cmd.AddCommand(
		&cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List your facts and this folder's", Args: noArguments, RunE: o.withMemory(o.list)},
		&cobra.Command{Use: "search WORDS", Short: "List the facts that fit best", Args: needs("words to search for"), RunE: o.withMemory(o.search)},
		o.addCommand(),
		o.changeCommand("pin", "Send facts with every task, and never forget them", "Pinned", pinning(true)),
		o.changeCommand("unpin", "Undo pin", "Unpinned", pinning(false)),
		o.changeCommand("rm", "Remove facts", "Removed", engine.Memory.Remove, "remove", "forget"),
		&cobra.Command{Use: "export", Short: "Print the facts of every folder as JSON", Args: noArguments, RunE: o.withMemory(exportFacts)},
	)
	return cmd
}

type memoryAction func(cmd *cobra.Command, memory engine.Memory, words []string) error

func (o *memoryOptions) withMemory(act memoryAction) func(*cobra.Command, []string) error {
	return o.withTarget(func(cmd *cobra.Command, t target, words []string) error {
		warn(t.Warnings...)
		if !t.Engine.Memory.Enabled {
			warn("memory.enabled is false, so no task uses these facts")
		}
		t.Engine.Model.BaseURL = cmp.Or(t.Engine.Model.BaseURL, config.Remembered().Server)
		err := withClient(t.Engine, func(client engine.Client) error { return act(cmd, client.Memory(t.workspace), words) })
		if errors.Is(err, engine.ErrUnfitFact) || errors.Is(err, engine.ErrNoFact) {
			return usage(err)
		}
		return err
	})
}

func (o *memoryOptions) list(_ *cobra.Command, memory engine.Memory, _ []string) error {
	facts, err := memory.List()
	if err != nil {
		return err
	}
	return o.print(facts, "nothing is remembered yet; say \"remember that …\" in a task, or use `reins memory add`")
}

func (o *memoryOptions) search(cmd *cobra.Command, memory engine.Memory, words []string) error {
	facts, warning, err := memory.Search(cmd.Context(), strings.Join(words, " "))
	if err = cmp.Or(err, cmd.Context().Err()); err != nil {
		return err
	}
	if warning != "" {
		warn(warning)
	}
	return o.print(facts, "no fact matches")
}

func exportFacts(_ *cobra.Command, memory engine.Memory, _ []string) error {
	facts, err := memory.Export()
	if err != nil {
		return err
	}
	return printFactsAsJSON(facts)
}

func (o *memoryOptions) addCommand() *cobra.Command {
	var fact engine.Fact
	var everywhere bool
	cmd := &cobra.Command{
		Use: "add TEXT", Short: "Remember a fact", Args: needs("the text of a fact"),
		RunE: o.withMemory(func(_ *cobra.Command, memory engine.Memory, words []string) error {
			fact.Text = strings.Join(words, " ")
			kept, err := memory.Add(fact, everywhere)
			if err != nil {
				return err
			}
			return o.report([]engine.Fact{kept.Fact}, memories.DescribeAdded(kept))
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&everywhere, "everywhere", false, "for every folder, not only this one")
	flags.StringVar(&fact.Key, "key", "", "the `NAME` of the person, service or setting; a later value replaces this one")
	flags.StringSliceVar(&fact.Tags, "tag", nil, "another `WORD` to find it by; repeatable")
	flags.BoolVar(&fact.Pinned, "pin", false, "send it with every task, and never forget it")
	return cmd
}

type factChange func(memory engine.Memory, id int) (engine.Fact, error)

func pinning(pinned bool) factChange {
	return func(memory engine.Memory, id int) (engine.Fact, error) { return memory.Pin(id, pinned) }
}

// changeCommand changes every fact that it can, and then reports those that it could not.
func (o *memoryOptions) changeCommand(name, short, done string, change factChange, aliases ...string) *cobra.Command {
	return &cobra.Command{
		Use: name + " ID...", Aliases: aliases, Short: short, Args: needs("the ID of a fact; `reins memory` lists them"),
		RunE: o.withMemory(func(_ *cobra.Command, memory engine.Memory, words []string) (faults error) {
			var changed []engine.Fact
			var lines []string
			for _, word := range words {
				id, err := strconv.Atoi(word)
				if err != nil {
					faults = errors.Join(faults, fmt.Errorf("%w: %q is not a number; `reins memory` lists the IDs", engine.ErrNoFact, word))
				} else if fact, err := change(memory, id); err != nil {
					faults = errors.Join(faults, err)
				} else {
					changed, lines = append(changed, fact), append(lines, fmt.Sprintf("%s fact %d: %s", done, id, fact.Text))
				}
			}
			return errors.Join(faults, o.report(changed, lines...))
		}),
	}
}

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
	return printTable(rows)
}

// report prints the lines that describe a change, or with --json the facts that changed.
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
