package markdown

import "strings"

// generationSize is about half the bytes that a cache may hold.
const generationSize = 8 << 20

type key struct {
	block
	piece   bool   // a part of a block
	context string // whatever else the lines depend on
	width   int
}

// cache keeps what was used in this generation or the one before.
type cache struct {
	young, old map[key][]string
	size       int // of young
}

// get returns lines that are shared, and must not be changed.
func (c *cache) get(k key, render func() []string) []string {
	if lines, ok := c.young[k]; ok {
		return lines
	}
	lines, ok := c.old[k]
	if !ok {
		lines = render()
	}
	c.put(k, lines)
	return lines
}

func (c *cache) put(k key, lines []string) {
	if c.young == nil || c.size > generationSize {
		c.young, c.old, c.size = map[key][]string{}, c.young, 0
	}
	k.text = strings.Clone(k.text) // or it would hold on to the whole text that it was cut from
	c.young[k] = lines

	const entry, header = 128, 16
	c.size += entry + len(k.text) + len(k.context)
	for _, line := range lines {
		c.size += header + len(line)
	}
}
