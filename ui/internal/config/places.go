package config

import (
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// places holds the offset at which a file first mentions each name, however it is written: under a
// header, as a dotted key or in an inline table. The TOML decoder keeps no positions.
type places map[place]int

// place is a table, a key in it, and an entry of that key's table or list, as far as it goes.
type place [3]string

func placeOf(path []string) (p place) {
	copy(p[:], path)
	return p
}

// locate takes valid TOML.
func locate(text []byte) places {
	found := places{}
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			found.walk(table, node)
		} else {
			table = found.noteKey(nil, node)
		}
	}
	return found
}

func (p places) walk(path []string, node *unstable.Node) {
	switch node.Kind {
	case unstable.KeyValue:
		p.walk(p.noteKey(path, node), node.Value())
	case unstable.InlineTable, unstable.Array:
		for children := node.Children(); children.Next(); {
			p.walk(path, children.Node())
		}
	case unstable.String:
		p.note(path, node)
	}
}

func (p places) noteKey(path []string, node *unstable.Node) []string {
	for parts := node.Key(); parts.Next(); {
		path = p.note(path, parts.Node())
	}
	return path
}

// note returns path with the node's name added.
func (p places) note(path []string, name *unstable.Node) []string {
	if len(path) == len(place{}) {
		return path
	}
	path = append(slices.Clip(path), string(name.Data))
	if _, seen := p[placeOf(path)]; !seen {
		p[placeOf(path)] = int(name.Raw.Offset)
	}
	return path
}

// offset finds the name at path, or else what holds it.
func (p places) offset(path []string) int {
	if offset, found := p[placeOf(path)]; found || len(path) == 0 {
		return offset
	}
	return p.offset(path[:len(path)-1])
}
