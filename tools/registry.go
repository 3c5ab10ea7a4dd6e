package tools

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Registry is the set of tools on offer. It is safe for concurrent use.
type Registry struct {
	tools   []Tool
	schemas []func() (*jsonschema.Schema, error) // one for each tool, compiled on first use
}

// NewRegistry offers the given tools, in that order.
func NewRegistry(tools []Tool) *Registry {
	return new(Registry).With(tools)
}

// With returns a registry that offers more tools after these.
func (r *Registry) With(more []Tool) *Registry {
	next := &Registry{tools: slices.Concat(r.tools, more), schemas: slices.Clone(r.schemas)}
	for _, tool := range more {
		next.schemas = append(next.schemas, sync.OnceValues(func() (*jsonschema.Schema, error) { return compile(tool.Schema) }))
	}
	return next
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
	return r.tools[i].Prepare(ctx, env, checked)
}

func (r *Registry) names() string {
	var names []string
	for _, tool := range r.tools {
		names = append(names, tool.Name)
	}
	return strings.Join(names, ", ")
}

// IsPattern reports whether text is a tool's name, in which * may stand for any text.
func IsPattern(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !strings.ContainsRune("*_-", r) && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

// Matches reports whether a tool's name matches a pattern that IsPattern accepts.
func Matches(pattern, name string) bool {
	matches, _ := path.Match(pattern, name) // a bad pattern matches nothing
	return matches
}
