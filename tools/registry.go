package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// ErrInvalidCall matches Prepare's error for a call that is wrong in form: an unknown tool, or arguments
// that are not JSON or miss the schema. A tool's own refusal of a well-formed call does not match.
var ErrInvalidCall = errors.New("invalid call")

// invalidCall is an ErrInvalidCall in words for the model.
type invalidCall struct{ error }

func (invalidCall) Is(target error) bool { return target == ErrInvalidCall }

// Registry is the set of tools on offer. It is safe for concurrent use.
type Registry struct {
	tools   []Tool
	schemas []func() (*jsonschema.Schema, error) // one for each tool, compiled on first use

	encodings *encodings
}

// NewRegistry offers the given tools, in that order.
func NewRegistry(tools []Tool) *Registry {
	return (&Registry{encodings: &encodings{}}).With(tools)
}

// With returns a registry that offers more tools after these. What either learns of a file, both know.
func (r *Registry) With(more []Tool) *Registry {
	next := &Registry{tools: slices.Concat(r.tools, more), schemas: slices.Clone(r.schemas), encodings: r.encodings}
	for _, tool := range more {
		next.schemas = append(next.schemas, sync.OnceValues(func() (*jsonschema.Schema, error) { return compile(tool.Schema) }))
	}
	return next
}

// CheckSchema says why a schema cannot be a tool's.
func CheckSchema(schema json.RawMessage) error {
	_, err := compile(schema)
	return err
}

// Tools lists the tools on offer.
func (r *Registry) Tools() []Tool { return slices.Clone(r.tools) }

// Prepare checks a call as the model wrote it, and works out what it would do. Its errors are for the model.
func (r *Registry) Prepare(ctx context.Context, env Env, name, arguments string) (Action, error) {
	i := slices.IndexFunc(r.tools, func(tool Tool) bool { return tool.Name == name })
	if i < 0 {
		return Action{}, invalidCall{fmt.Errorf("There is no tool %.80q. The tools are: %s.", name, r.names())}
	}
	schema, err := r.schemas[i]()
	if err != nil {
		return Action{}, fmt.Errorf("%s cannot be used, as its schema is broken: %w", name, err)
	}
	checked, err := validate(schema, arguments)
	if err != nil {
		return Action{}, invalidCall{fmt.Errorf("Wrong arguments: %w.\n%s takes a JSON object with: %s.", err, name, usage(schema))}
	}
	env.encodings = r.encodings
	return r.tools[i].Prepare(ctx, env, checked)
}

func (r *Registry) names() string {
	var names []string
	for _, tool := range r.tools {
		names = append(names, tool.Name)
	}
	return strings.Join(names, ", ")
}
