package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/plain"
)

func toolsCommand() *cobra.Command {
	var options taskOptions
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "tools [flags] [TOOL [JSON | NAME=VALUE...]]",
		Short: "List the tools, or run one with no model",
		Long: `List the tools that a model is offered, or run one and print what a model would be told.
Skills' scripts and plugins' tools are among them; the plugins are started to list or run theirs.

You typed the call, so it needs no approval. Deny rules and the sandbox hold, it is audited,
and ` + "`reins undo`" + ` puts back what it changed. It is kept as a session, unless -c or --session names one.

Exit status: 0 done, 1 failed or denied, 2 wrong usage or arguments, 130 interrupted.`,
		Example: `  reins tools
  reins tools read_file path=report.pdf limit=40
  reins tools -C ~/shop search '{"pattern": "TODO"}'`,
		RunE: options.withTarget(func(cmd *cobra.Command, t target, words []string) error {
			warn(t.Warnings...)
			t.Engine.Unattended = true
			return withClient(t.Engine, func(client engine.Client) error { return runTools(cmd.Context(), client, t, words, asJSON) })
		}),
	}
	options.addSessionFlags(cmd)
	options.addConfigFlag(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list, with each schema, or the result as JSON")
	return cmd
}

// runTools lists the tools, or calls the one that the first word names.
func runTools(ctx context.Context, client engine.Client, t target, words []string, asJSON bool) error {
	if len(words) == 0 || engine.IsPluginTool(words[0]) {
		for _, status := range client.Plugins(t.workspace).Await(ctx) {
			if trouble := engine.PluginTrouble(status); trouble != "" {
				warn(trouble)
			}
			for _, note := range status.Notes {
				warn("The plugin " + status.Name + " " + note)
			}
		}
	}
	if len(words) == 0 {
		return listTools(client.Tools(t.workspace), asJSON)
	}
	arguments, err := toolArguments(client.Tools(t.workspace), words[0], words[1:])
	if err != nil {
		return err
	}
	session, err := t.open(client)
	if err != nil {
		return err
	}
	result, err := awaitCall(ctx, session, words[0], arguments)
	if err != nil {
		return err
	}
	return printToolResult(ctx, result, asJSON)
}

func awaitCall(ctx context.Context, session engine.Session, name, arguments string) (result journal.Result, err error) {
	watching, cursor := context.WithoutCancel(ctx), session.Watch() // an interrupted call still has a result
	update, err := cursor.Next(watching)
	if err == nil {
		err = session.Call(name, arguments)
	}
	defer context.AfterFunc(ctx, func() { _ = session.Pause() })()
	for running := true; running && err == nil; running = update.Running {
		update, err = cursor.Next(watching)
		for _, event := range update.Events {
			if latest, isResult := event.Body.(journal.Result); isResult {
				result = latest
			}
		}
	}
	if err == nil && result.Outcome == "" {
		err = fmt.Errorf("the call was not made: %s", update.Task.Reason)
	}
	return result, err
}

func printToolResult(ctx context.Context, result journal.Result, asJSON bool) (err error) {
	switch {
	case asJSON:
		err = plain.WriteJSON(os.Stdout, struct {
			Outcome journal.Outcome `json:"outcome"`
			Note    string          `json:"note"`
			Output  string          `json:"output"`
		}{result.Outcome, result.Note, result.Output})
	case result.Outcome == journal.OK:
		_, err = fmt.Println(strings.TrimSuffix(cells.Clean(result.Output), "\n"))
	default:
		warn(result.Output)
	}
	switch {
	case result.Outcome == journal.OK:
		return err
	case ctx.Err() != nil:
		return exit{statusInterrupted, err}
	case result.Outcome == journal.Invalid:
		return exit{statusUsage, err}
	}
	return exit{statusFailed, err}
}

// toolSchema is what the command line needs of a tool's schema.
type toolSchema struct {
	Properties map[string]struct{ Type json.RawMessage }
	Required   []string
}

func schemaOf(tool engine.Tool) (schema toolSchema) {
	_ = json.Unmarshal(tool.Schema, &schema) // a broken one is reported when the tool is called
	return schema
}

func listTools(offered []engine.Tool, asJSON bool) error {
	type listed struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Schema      json.RawMessage `json:"schema"`
	}
	all := []listed{}
	var text strings.Builder
	for _, tool := range offered {
		all = append(all, listed{tool.Name, tool.Description, tool.Schema})
		text.WriteString(listEntry(cells.Line(tool.Name+" "+schemaOf(tool).synopsis()), tool.Description))
	}
	if asJSON {
		return plain.WriteJSON(os.Stdout, all)
	}
	_, err := fmt.Print(text.String())
	return err
}

func (s toolSchema) synopsis() string {
	var words []string
	for _, name := range s.Required {
		words = append(words, name+"=")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if !slices.Contains(s.Required, name) {
			words = append(words, "["+name+"=]")
		}
	}
	return strings.Join(words, " ")
}

// toolArguments makes a call's JSON from the words after the tool's name. The schema says which values are text.
func toolArguments(offered []engine.Tool, tool string, words []string) (string, error) {
	i := slices.IndexFunc(offered, func(t engine.Tool) bool { return t.Name == tool })
	if i < 0 {
		return "", usagef("no tool %q is enabled; `reins tools` lists those that are", tool)
	}
	if len(words) == 1 && strings.HasPrefix(strings.TrimSpace(words[0]), "{") {
		return words[0], nil
	}
	schema, given := schemaOf(offered[i]), map[string]json.RawMessage{}
	for _, word := range words {
		name, value, isPair := strings.Cut(word, "=")
		switch {
		case !isPair:
			return "", usagef("%.80q is not NAME=VALUE; %s takes %s, or one JSON object", word, tool, schema.synopsis())
		case given[name] != nil:
			return "", usagef("%s is given twice", name)
		case string(schema.Properties[name].Type) != `"string"` && json.Valid([]byte(value)):
			given[name] = json.RawMessage(value)
		default:
			given[name], _ = json.Marshal(value) // text always encodes
		}
	}
	arguments, err := json.Marshal(given)
	return string(arguments), err
}
