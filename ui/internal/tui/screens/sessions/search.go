package sessions

import (
	"context"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"agent/reins/engine"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"agent/reins/themes"
	"agent/reins/ui/internal/tui/screen"
)

// settle is how long typing must pause before the full text is searched.
const settle = 60 * time.Millisecond

// shortestID is how much of an ID a word must be to match it. Less would match by chance.
const shortestID = 4

// search is what has been typed, and what the full text has given for it so far.
type search struct {
	query   string
	words   []string       // in lower case
	pattern *regexp.Regexp // any of them; nil if there are none
	hits    map[string]engine.SearchHit
	running bool
	stop    context.CancelFunc
}

// row is a session in the list. It has a hit if its title alone does not match.
type row struct {
	*listed
	hit engine.SearchHit
}

func (b *browser) setQuery(query string) tea.Cmd {
	s := &b.search
	s.query, s.words, s.pattern = query, strings.Fields(strings.ToLower(query)), nil
	if len(s.words) > 0 {
		s.pattern = regexp.MustCompile("(?i)" + strings.ReplaceAll(regexp.QuoteMeta(strings.Join(s.words, " ")), " ", "|"))
	}
	b.rows, b.list = nil, list{}
	return b.searchAgain()
}

// searchAgain matches the titles at once, and abandons any search of the full text for a new one.
func (b *browser) searchAgain() tea.Cmd {
	b.search.stop()
	b.search.hits, b.search.running = map[string]engine.SearchHit{}, len(b.search.words) > 0
	if b.narrow(); !b.search.running || !b.whole {
		return nil
	}
	var others []string
	for _, session := range b.all {
		if b.inScope(session) && !b.titleMatches(session) {
			others = append(others, session.Session)
		}
	}
	ctx, stop := context.WithCancel(context.Background())
	b.search.stop = stop
	next, release := iter.Pull2(b.host.History.Search(ctx, others, b.search.query))
	return b.awaitHits(ctx, settle, next, release)
}

func (b *browser) awaitHits(ctx context.Context, wait time.Duration, next func() ([]engine.SearchHit, error, bool), release func()) tea.Cmd {
	return screen.After(func() ([]engine.SearchHit, error) {
		if time.Sleep(wait); ctx.Err() != nil {
			return nil, ctx.Err()
		}
		hits, err, _ := next()
		return hits, err
	}, func(hits []engine.SearchHit, err error) tea.Cmd {
		if ctx.Err() != nil {
			release()
			return nil
		}
		if err != nil {
			b.fail(err)
		}
		if err != nil || len(hits) == 0 {
			release()
			b.search.running = false
			return nil
		}
		for _, hit := range hits {
			b.search.hits[hit.Session] = hit
		}
		b.narrow()
		return tea.Batch(b.followSelection(), b.awaitHits(ctx, 0, next, release))
	})
}

// narrow lists the sessions whose titles match, and then those whose text does. The selection stays on its session.
func (b *browser) narrow() {
	was := b.selected().Session
	var byText []row
	b.rows = b.rows[:0]
	for _, session := range b.all {
		if !b.inScope(session) {
			continue
		}
		if b.titleMatches(session) {
			b.rows = append(b.rows, row{listed: session})
		} else if hit, found := b.search.hits[session.Session]; found {
			byText = append(byText, row{session, hit})
		}
	}
	b.rows = append(b.rows, byText...)
	if i := slices.IndexFunc(b.rows, func(r row) bool { return r.Session == was }); i >= 0 {
		b.list.selected = i
	}
	b.list.move(0, len(b.rows))
}

func (b *browser) titleMatches(session *listed) bool {
	for _, word := range b.search.words {
		inFolder := b.everywhere && strings.Contains(session.folder, word)
		isID := len(word) >= shortestID && strings.HasPrefix(session.Session, word)
		if !strings.Contains(session.title, word) && !inFolder && !isID {
			return false
		}
	}
	return true
}

// marked draws one line in a style, with what matches picked out.
func marked(theme *themes.Theme, pattern *regexp.Regexp, style lipgloss.Style, line string) string {
	var out strings.Builder
	done := 0
	if pattern != nil {
		for _, match := range pattern.FindAllStringIndex(line, -1) {
			out.WriteString(style.Render(line[done:match[0]]) + theme.Accent.Reverse(true).Render(line[match[0]:match[1]]))
			done = match[1]
		}
	}
	return out.String() + style.Render(line[done:])
}
