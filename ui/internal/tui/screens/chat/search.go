package chat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets"
)

const maxQuery = 200 // characters

// search counts matches in what the blocks hold, folded or not, and marks them only in those that are drawn.
type search struct {
	viewport *viewport
	query    *widgets.Field
	pattern  *regexp.Regexp // finds the query in wrapped lines
	from     int            // the last block in view when it began

	hits    []hit
	at, nth int // the present match: which hit, and which of its matches
	line    int // of that match, in its block
}

// hit is a block that has matches.
type hit struct{ block, matches int }

func startSearch(v *viewport, query string) {
	v.selected, v.search = none, &search{viewport: v, query: widgets.NewField(maxQuery), from: v.lastInView()}
	v.search.query.SetValue(cells.Line(query))
	v.search.queryChanged()
}

// isAt reports whether the present match is in a block. The search may be nil.
func (s *search) isAt(block int) bool {
	return s != nil && len(s.hits) > 0 && s.hits[s.at].block == block
}

func (s *search) key(key tea.KeyMsg) {
	switch {
	case endSearchKey.Matches(key):
		s.close()
	case earlierKey.Matches(key), searchKey.Matches(key):
		s.nextMatch(-1)
	case laterKey.Matches(key):
		s.nextMatch(1)
	case s.query.Update(key):
		s.queryChanged()
	}
}

func (s *search) queryChanged() {
	s.viewport.redraw(func() { s.find(s.from) })
	s.showMatch()
}

// find counts the matches, and comes to the last one in or before a block, or else to the first block that has any.
func (s *search) find(from int) {
	needle := searchable(s.query.Value())
	if s.hits, s.at = nil, 0; strings.TrimSpace(needle) == "" {
		return
	}
	s.pattern = wrappedPattern(needle)
	for i, b := range s.viewport.conversation.blocks {
		if b.searchText == "" {
			b.searchText = searchable(b.title + "\n" + b.text)
		}
		if matches := strings.Count(b.searchText, needle); matches > 0 && !s.viewport.hidden(i) {
			if s.hits = append(s.hits, hit{i, matches}); i <= from || len(s.hits) == 1 {
				s.at, s.nth = len(s.hits)-1, matches-1
			}
		}
	}
}

// searchable leaves out what Markdown does not show.
func searchable(text string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(text, "**", ""), "`", ""))
}

// wrappedPattern matches a text wherever its lines were broken: at a space, or anywhere in Chinese or a long word.
func wrappedPattern(text string) *regexp.Regexp {
	var words []string
	for word := range strings.FieldsSeq(text) {
		letters := strings.Split(word, "")
		for i, letter := range letters {
			letters[i] = regexp.QuoteMeta(letter)
		}
		words = append(words, strings.Join(letters, "`?(?:\n *)?"))
	}
	return regexp.MustCompile("(?i)" + strings.Join(words, "[\\s`]+"))
}

// nextMatch moves by one match, and round from either end to the other. It counts again, as more may have been said.
func (s *search) nextMatch(by int) {
	from, nth := s.from, s.nth+by
	if len(s.hits) > 0 {
		from = s.hits[s.at].block
	}
	s.viewport.redraw(func() {
		if s.find(from); !s.isAt(from) {
			return
		}
		if s.nth = nth; nth < 0 || nth >= s.hits[s.at].matches {
			s.at = (s.at + by + len(s.hits)) % len(s.hits)
			s.nth = max(0, -by*(s.hits[s.at].matches-1))
		}
	})
	s.showMatch()
}

func (s *search) showMatch() {
	if len(s.hits) > 0 {
		s.viewport.lines(s.hits[s.at].block) // drawing it finds the line
		s.viewport.bringIntoView(position{block: s.hits[s.at].block, line: s.line})
	}
}

// close leaves open the block that it came to.
func (s *search) close() {
	s.viewport.redraw(func() {
		if len(s.hits) > 0 {
			s.viewport.opened[s.hits[s.at].block] = true
		}
		s.viewport.search = nil
	})
}

// mark shows the matches in a block's lines in reverse video, which needs no colour, and underlines the present one.
func (s *search) mark(block int, lines []string) []string {
	if _, has := slices.BinarySearchFunc(s.hits, block, func(h hit, block int) int { return h.block - block }); !has {
		return lines
	}
	text := newStyledText(strings.Join(lines, "\n"))
	matches, present := s.pattern.FindAllStringIndex(text.plain, -1), none
	if s.isAt(block) {
		if present, s.line = min(s.nth, len(matches)-1), 0; present != none {
			s.line = strings.Count(text.plain[:matches[present][0]], "\n")
		}
	}
	return strings.Split(text.reverse(matches, present), "\n")
}

func (s *search) view(width int) string {
	theme := s.viewport.painter.theme
	place, total := 0, 0
	for i, h := range s.hits {
		if i == s.at {
			place = total + s.nth + 1
		}
		total += h.matches
	}
	count := fmt.Sprintf("%d of %d", place, total)
	if s.query.Value() == "" {
		count = ""
	} else if total == 0 {
		count = "no match"
	}
	return label.Spread(s.query.View(theme, "find ", "", width-len(count)-2), theme.Muted.Render(count), width)
}

// styledText is text with styles in it, beside what a reader sees of it.
type styledText struct {
	styled, plain string
	offsets       []int // in styled, of each byte of plain
}

func newStyledText(styled string) styledText {
	var plain []byte
	var offsets []int
	for at := 0; at < len(styled); at++ {
		if styled[at] == ansi.ESC {
			_, _, size, _ := ansi.DecodeSequence(styled[at:], ansi.NormalState, nil)
			at += size - 1
		} else {
			plain, offsets = append(plain, styled[at]), append(offsets, at)
		}
	}
	return styledText{styled, string(plain), offsets}
}

// reverse puts spans of the plain text in reverse video, a line at a time, and underlines one of them.
func (s styledText) reverse(spans [][]int, underlined int) string {
	var out strings.Builder
	done := 0
	for i, span := range spans {
		on, at := "\x1b[7m", span[0]
		if i == underlined {
			on = "\x1b[7;4m"
		}
		afterResets := strings.NewReplacer("\x1b[0m", "\x1b[0m"+on, ansi.ResetStyle, ansi.ResetStyle+on)
		for line := range strings.Lines(s.plain[span[0]:span[1]]) {
			if words := strings.TrimSpace(line); words != "" {
				start := at + strings.Index(line, words)
				from, to := s.offsets[start], s.offsets[start+len(words)-1]+1
				out.WriteString(s.styled[done:from] + on + afterResets.Replace(s.styled[from:to]) + "\x1b[27;24m")
				done = to
			}
			at += len(line)
		}
	}
	return out.String() + s.styled[done:]
}
