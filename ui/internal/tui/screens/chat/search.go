package chat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/term"
)

const longestQuery = 200 // characters

var (
	earlierKey   = keys.New("search.earlier", "the match before", "up", "enter")
	laterKey     = keys.New("search.later", "the match after", "down")
	endSearchKey = keys.New("search.close", "stop searching, and stay there", "esc")
)

// search counts matches in what the entries hold, folded or not, and marks them only in those that are drawn.
type search struct {
	query   []rune
	pattern *regexp.Regexp // finds the query in wrapped lines
	from    int            // the last entry in view when it began
	found   []finding
	at, nth int // the present match: which finding, and which of its matches
	line    int // of that match, in its entry
}

type finding struct{ entry, matches int }

func (s *search) isAt(entry int) bool {
	return s != nil && len(s.found) > 0 && s.found[s.at].entry == entry
}

// searchable leaves out what Markdown does not show.
func searchable(text string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(text, "**", ""), "`", ""))
}

func (m *Model) startSearch(query string) tea.Cmd {
	t := m.transcript
	t.selected, t.search = none, &search{from: t.shift(t.first(), t.height-1).entry}
	t.setQuery([]rune(cells.Line(query)))
	return nil
}

func (t *transcript) searchKey(key tea.KeyMsg) {
	switch query := t.search.query; {
	case endSearchKey.Matches(key):
		t.endSearch()
	case earlierKey.Matches(key), searchKey.Matches(key):
		t.nextMatch(-1)
	case laterKey.Matches(key):
		t.nextMatch(1)
	case key.Type == tea.KeyBackspace:
		t.setQuery(query[:max(0, len(query)-1)])
	case key.Type == tea.KeyCtrlU, key.Type == tea.KeyCtrlW:
		t.setQuery(nil)
	case key.Paste:
		t.setQuery(append(query, []rune(cells.Line(string(key.Runes)))...))
	case key.Type == tea.KeyRunes, key.Type == tea.KeySpace:
		t.setQuery(append(query, []rune(cells.Clean(string(key.Runes)))...))
	}
}

func (t *transcript) setQuery(query []rune) {
	t.redraw(func() {
		t.search.query = query[:min(len(query), longestQuery)]
		t.find(t.search.from)
	})
	t.showMatch()
}

// find counts the matches, and comes to the last one in or before an entry, or else to the first entry that has any.
func (t *transcript) find(from int) {
	s, needle := t.search, searchable(string(t.search.query))
	if s.found, s.at = nil, 0; strings.TrimSpace(needle) == "" {
		return
	}
	s.pattern = wrapped(needle)
	for i, e := range t.entries {
		if e.haystack == "" {
			e.haystack = searchable(e.title + "\n" + e.text)
		}
		if matches := strings.Count(e.haystack, needle); matches > 0 && !t.hidden(i) {
			if s.found = append(s.found, finding{i, matches}); i <= from || len(s.found) == 1 {
				s.at, s.nth = len(s.found)-1, matches-1
			}
		}
	}
}

// wrapped matches a text wherever its lines were broken: at a space, or anywhere in Chinese or a long word.
func wrapped(text string) *regexp.Regexp {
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
func (t *transcript) nextMatch(by int) {
	s := t.search
	from, nth := s.from, s.nth+by
	if len(s.found) > 0 {
		from = s.found[s.at].entry
	}
	t.redraw(func() {
		if t.find(from); !s.isAt(from) {
			return
		}
		if s.nth = nth; nth < 0 || nth >= s.found[s.at].matches {
			s.at = (s.at + by + len(s.found)) % len(s.found)
			s.nth = max(0, -by*(s.found[s.at].matches-1))
		}
	})
	t.showMatch()
}

func (t *transcript) showMatch() {
	if s := t.search; len(s.found) > 0 {
		t.lines(s.found[s.at].entry) // drawing it finds the line
		t.bringIntoView(position{entry: s.found[s.at].entry, line: s.line})
	}
}

// endSearch leaves open the entry that it came to.
func (t *transcript) endSearch() {
	t.redraw(func() {
		if s := t.search; len(s.found) > 0 {
			t.opened[s.found[s.at].entry] = true
		}
		t.search = nil
	})
}

// mark shows the matches in an entry's lines in reverse video, which needs no colour, and underlines the present one.
func (s *search) mark(entry int, lines []string) []string {
	if _, has := slices.BinarySearchFunc(s.found, entry, func(f finding, entry int) int { return f.entry - entry }); !has {
		return lines
	}
	text := newStyledText(strings.Join(lines, "\n"))
	matches, present := s.pattern.FindAllStringIndex(text.plain, -1), none
	if s.isAt(entry) {
		if present, s.line = min(s.nth, len(matches)-1), 0; present != none {
			s.line = strings.Count(text.plain[:matches[present][0]], "\n")
		}
	}
	return strings.Split(text.reverse(matches, present), "\n")
}

func (s *search) view(l look, width int) string {
	place, total := 0, 0
	for i, f := range s.found {
		if i == s.at {
			place = total + s.nth + 1
		}
		total += f.matches
	}
	count := fmt.Sprintf("%d of %d", place, total)
	if len(s.query) == 0 {
		count = ""
	} else if total == 0 {
		count = "no match"
	}
	return label.Spread(l.theme.Accent.Render("find ")+label.End(string(s.query), width-len(count)-8)+term.Caret, l.theme.Muted.Render(count), width)
}
