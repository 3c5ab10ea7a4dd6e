package config

import (
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// keyOffsets holds the offset at which a file first mentions each name, however it is written: under a
// header, as a dotted key or in an inline table. The TOML decoder keeps no positions.
type keyOffsets map[keyPath]int

// keyPath is the path to a name: a table, perhaps a key in it, and perhaps an entry of that key's table or list.
type keyPath [3]string

func pathOf(path []string) (p keyPath) {
	copy(p[:], path)
	return p
}

// locate finds the names in a text that is known to be valid TOML.
func locate(text []byte) keyOffsets {
	found := keyOffsets{}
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

func (p keyOffsets) walk(path []string, node *unstable.Node) {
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

func (p keyOffsets) noteKey(path []string, node *unstable.Node) []string {
	for parts := node.Key(); parts.Next(); {
		path = p.note(path, parts.Node())
	}
	return path
}

// note returns path with the node's name added.
func (p keyOffsets) note(path []string, name *unstable.Node) []string {
	if len(path) == len(keyPath{}) {
		return path
	}
	path = append(slices.Clip(path), string(name.Data))
	if _, seen := p[pathOf(path)]; !seen {
		p[pathOf(path)] = int(name.Raw.Offset)
	}
	return path
}

// offset finds the name at path, or else what holds it.
func (p keyOffsets) offset(path []string) int {
	if offset, found := p[pathOf(path)]; found || len(path) == 0 {
		return offset
	}
	return p.offset(path[:len(path)-1])
}
