package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Builtin returns the tools that reins comes with.
func Builtin() []Tool {
	return []Tool{
		define("read_file", readFileDescription, prepareRead),
		define("list_files", listFilesDescription, prepareList),
		define("search", searchDescription, prepareSearch),
		define("write_file", writeFileDescription, prepareWrite),
		define("edit_file", editFileDescription, prepareEdit),
		define("shell", shellDescription, prepareShell),
		define("fetch", fetchDescription, prepareFetch),
		define("plan", planDescription, preparePlan),
		define("memory", memoryDescription, prepareMemory),
	}
}

// define makes a tool whose schema comes from the struct of its arguments.
func define[Arguments any](name, description string, prepare func(context.Context, Env, Arguments) (Action, error)) Tool {
	schema, inferErr := jsonschema.For[Arguments](nil)
	encoded, encodeErr := json.Marshal(schema)
	if err := errors.Join(inferErr, encodeErr); err != nil {
		panic(err) // only a mistake in the struct can cause it
	}
	return Tool{
		Name:        name,
		Description: strings.TrimSpace(description),
		Schema:      encoded,
		Prepare: func(ctx context.Context, env Env, raw json.RawMessage) (Action, error) {
			var arguments Arguments
			err := json.Unmarshal(raw, &arguments)
			// A schema's integer may be 1e30 or 2.0, and Go's may not.
			if fault, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
				return Action{}, invalidCall{fmt.Errorf("%s cannot be the %s. Give a plain whole number.", fault.Field, fault.Value)}
			}
			if err != nil {
				return Action{}, err
			}
			return prepare(ctx, env, arguments)
		},
	}
}
