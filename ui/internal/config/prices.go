package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"agent/reins/engine"
)

func amount(value any) (float64, error) {
	if n, ok := value.(int64); ok {
		value = float64(n)
	}
	if n, ok := value.(float64); ok && 0 <= n && n <= 1e9 {
		return n, nil
	}
	return 0, errors.New("must be a number from 0 to 1000000000" + unquoted(value))
}

func prices(value any) (map[string]engine.Price, error) {
	table, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New(`must be a table such as { "qwen3:8b" = { input = 0.1, output = 0.4 } }`)
	}
	byModel := map[string]engine.Price{}
	for _, model := range slices.Sorted(maps.Keys(table)) {
		var err error
		if byModel[model], err = price(table[model]); err != nil {
			return nil, partError{model, "whose " + err.Error()}
		}
	}
	return byModel, nil
}

func price(value any) (p engine.Price, err error) {
	misshapen := errors.New("price must be like { input = 0.1, output = 0.4 }, with cached if it differs; a name with a dot needs quotes")
	parts, _ := value.(map[string]any)
	if parts["input"] == nil || parts["output"] == nil {
		return p, misshapen
	}
	fields := map[string]*float64{"input": &p.Input, "cached": &p.Cached, "output": &p.Output}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if fields[name] == nil {
			return p, misshapen
		}
		if *fields[name], err = amount(parts[name]); err != nil {
			return p, fmt.Errorf("%s %w", name, err)
		}
	}
	if parts["cached"] == nil {
		p.Cached = p.Input
	}
	return p, nil
}

// Unpriced warns of each model that budget.max_cost cannot hold. Ask once the model is chosen.
func (c Config) Unpriced() []string {
	var warnings []string
	e := c.Engine
	for _, model := range slices.Compact(slices.Sorted(slices.Values([]string{e.Model.Name, e.Small, e.Large}))) {
		if _, priced := e.Prices[model]; e.Budget.Cost > 0 && model != "" && !priced {
			warnings = append(warnings, fmt.Sprintf("budget.max_cost does not count %q, which has no price; add one to model.prices", model))
		}
	}
	return warnings
}
