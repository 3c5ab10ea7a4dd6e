// Package builtin holds the tools that reins comes with.
//
// Start at definitions, which lists them. Each has a file of its name with a struct of its arguments and a prepare
// function, and a description in descriptions/. plan.go is the simplest example. The tools share these files:
//
//	paths.go   finding the file that the model means, and deciding whether it needs approval
//	source.go  reading a file, a document or a kept output
//	change.go  planning and making the change of write_file, edit_file and edit_function
//	output.go  fitting text into a result
package builtin

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"agent/reins/tools"
)

// definitions lists the tools in the order in which the model sees them. Their schemas are inferred once, on first use.
var definitions = sync.OnceValue(func() []definition {
	return []definition{
		define("read_file", prepareRead),
		define("list_files", prepareList),
		define("search", prepareSearch),
		define("write_file", prepareWrite),
		define("edit_file", prepareEdit),
		define("edit_function", prepareFunction),
		define("shell", prepareShell),
		define("fetch", prepareFetch),
		define("plan", preparePlan),
		define("memory", prepareMemory),
		define("query", prepareQuery),
	}
})

// Tools returns the built-in tools. The tools of one call share what they learn about files' encodings.
func Tools() []tools.Tool {
	var all []tools.Tool
	known := &encodings{}
	for _, d := range definitions() {
		d.tool.Prepare = func(ctx context.Context, env tools.Env, arguments json.RawMessage) (tools.Action, error) {
			return d.prepare(ctx, callEnv{env, known}, arguments)
		}
		all = append(all, d.tool)
	}
	return all
}

// callEnv is the environment of a call, with the state that the built-in tools share.
type callEnv struct {
	tools.Env
	encodings *encodings
}

const defaultTimeout = 2 * time.Minute

func (e callEnv) timeout() time.Duration { return cmp.Or(e.Timeout, defaultTimeout) }

// riskyIf returns Risky if a call has a reason to need approval, and otherwise its usual effect.
func riskyIf(why string, usual tools.Effect) tools.Effect {
	if why != "" {
		return tools.Risky
	}
	return usual
}

type definition struct {
	tool    tools.Tool // all but its Prepare
	prepare func(context.Context, callEnv, json.RawMessage) (tools.Action, error)
}

//go:embed descriptions
var descriptions embed.FS

// define describes a tool. Its schema comes from the struct of its arguments.
func define[Arguments any](name string, prepare func(context.Context, callEnv, Arguments) (tools.Action, error)) definition {
	description, readErr := descriptions.ReadFile("descriptions/" + name + ".md")
	schema, inferErr := jsonschema.For[Arguments](nil)
	encoded, encodeErr := json.Marshal(schema)
	if err := errors.Join(readErr, inferErr, encodeErr); err != nil {
		panic(err) // only a mistake in this package can cause it
	}
	return definition{
		tool: tools.Tool{Name: name, Description: strings.TrimSpace(string(description)), Schema: encoded},
		prepare: func(ctx context.Context, env callEnv, raw json.RawMessage) (tools.Action, error) {
			var arguments Arguments
			err := json.Unmarshal(raw, &arguments)
			// The schema accepts 1e30 and 2.0 as integers, but Go does not.
			if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
				return tools.Action{}, tools.InvalidCall(fmt.Errorf("%s cannot be the %s. Give a plain whole number.", wrong.Field, wrong.Value))
			}
			if err != nil {
				return tools.Action{}, err
			}
			return prepare(ctx, env, arguments)
		},
	}
}
