package chat

// position is a line of the transcript. It names an entry, so that it stays put while more is added below.
type position struct {
	entry, line int
}

// view returns the lines in view, which are fewer than height while the conversation is short.
func (t *transcript) view(height int, tail []string) []string {
	t.height, t.tail = height, tail
	var lines []string
	for at := t.first(); at.entry <= len(t.entries) && len(lines) < height; at = (position{entry: at.entry + 1}) {
		rest := t.lines(at.entry)
		rest = rest[min(at.line, len(rest)):]
		lines = append(lines, rest[:min(len(rest), height-len(lines))]...)
	}
	return lines
}

// scroll moves by lines and by pages. Reaching the end follows it again.
func (t *transcript) scroll(lines, pages int) {
	to := t.shift(t.first(), lines+pages*max(1, t.height-2))
	t.top = &to
	t.first()
}

func (t *transcript) follow() {
	t.top = nil
}

func (t *transcript) scrolled() bool {
	return t.top != nil
}

// first returns the top line in view, which is never past that of the last page.
func (t *transcript) first() position {
	last := t.shift(position{len(t.entries), len(t.tail)}, -t.height)
	if top := t.top; top != nil && (top.entry < last.entry || top.entry == last.entry && top.line < last.line) {
		return *top
	}
	t.top = nil
	return last
}

func (t *transcript) shift(at position, by int) position {
	at.line += by
	for at.line < 0 && at.entry > 0 {
		at.entry--
		at.line += len(t.lines(at.entry))
	}
	for at.entry < len(t.entries) && at.line >= len(t.lines(at.entry)) {
		at.line -= len(t.lines(at.entry))
		at.entry++
	}
	at.line = max(0, at.line)
	return at
}
