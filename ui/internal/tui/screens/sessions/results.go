package sessions

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
)

const (
	debounce = 60 * time.Millisecond // how long typing must pause before the full text is searched
	minID    = 4                     // how much of an ID a word must be to match it; less would match by chance
)

// results is the search that has been typed, and the sessions that match it so far.
type results struct {
	theme   *themes.Theme
	host    Host
	catalog *catalog
	changed func(error) tea.Cmd // is called when the search of the full text has changed the rows, or failed

	query   *widgets.Field
	words   []string       // of the query, in lower case
	pattern *regexp.Regexp // any of them; nil if there are none
	hits    map[string]engine.SearchHit
	running bool // the full text is being searched
	stop    context.CancelFunc
	rows    widgets.List[row]
}

// row is a session in the list. It has a hit if its title alone does not match.
type row struct {
	*stored
	hit engine.SearchHit
}

// selected has no Session if the list is empty.
func (r *results) selected() row {
	return cmp.Or(r.rows.Selected(), row{stored: &stored{}})
}

// edit passes a key to the query, and searches again if that changes it.
func (r *results) edit(ctx context.Context, key tea.KeyMsg) tea.Cmd {
	if !r.query.Update(key) {
		return nil
	}
	r.words, r.pattern = strings.Fields(strings.ToLower(r.query.Value())), nil
	if len(r.words) > 0 {
		r.pattern = regexp.MustCompile("(?i)" + strings.ReplaceAll(regexp.QuoteMeta(strings.Join(r.words, " ")), " ", "|"))
	}
	r.rows.Set(nil)
	return r.search(ctx)
}

// search matches the titles at once, and abandons any search of the full text for a new one.
func (r *results) search(ctx context.Context) tea.Cmd {
	r.stop()
	r.hits, r.running = map[string]engine.SearchHit{}, len(r.words) > 0
	if r.refresh(); !r.running || !r.catalog.complete {
		return nil
	}
	var others []string
	for _, session := range r.catalog.all {
		if r.catalog.inScope(session) && !r.titleMatches(session) {
			others = append(others, session.Session)
		}
	}
	ctx, r.stop = context.WithCancel(ctx)
	next, release := iter.Pull2(r.host.History.Search(ctx, others, r.query.Value()))
	return r.awaitHits(ctx, debounce, next, release)
}

func (r *results) awaitHits(ctx context.Context, wait time.Duration, next func() ([]engine.SearchHit, error, bool), release func()) tea.Cmd {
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
		if err != nil || len(hits) == 0 {
			release()
			r.running = false
			return r.changed(err)
		}
		for _, hit := range hits {
			r.hits[hit.Session] = hit
		}
		r.refresh()
		return tea.Batch(r.changed(nil), r.awaitHits(ctx, 0, next, release))
	})
}

// refresh lists the sessions whose titles match, and then those whose text does. The selection stays on its session.
func (r *results) refresh() {
	selected := r.selected().Session
	var byTitle, byText []row
	for _, session := range r.catalog.all {
		if !r.catalog.inScope(session) {
			continue
		}
		if r.titleMatches(session) {
			byTitle = append(byTitle, row{stored: session})
		} else if hit, found := r.hits[session.Session]; found {
			byText = append(byText, row{session, hit})
		}
	}
	r.rows.Set(append(byTitle, byText...))
	r.rows.SelectFunc(func(listed row) bool { return listed.Session == selected })
}

func (r *results) titleMatches(session *stored) bool {
	for _, word := range r.words {
		inFolder := r.catalog.everywhere && strings.Contains(session.folder, word)
		isID := len(word) >= minID && strings.HasPrefix(session.Session, word)
		if !strings.Contains(session.title, word) && !inFolder && !isID {
			return false
		}
	}
	return true
}

func (r *results) count() string {
	switch {
	case r.running:
		return fmt.Sprint(r.rows.Len(), " so far…")
	case len(r.words) > 0:
		return fmt.Sprint(r.rows.Len(), " found")
	case r.catalog.complete:
		return label.Plural(r.rows.Len(), "session")
	default:
		return ""
	}
}

func (r *results) whyEmpty() string {
	switch {
	case !r.catalog.begun || r.running:
		return ""
	case len(r.words) > 0 && r.catalog.everywhere:
		return "No session matches."
	case len(r.words) > 0:
		return "No session in this folder matches."
	case r.catalog.everywhere:
		return "No sessions yet."
	default:
		return "No sessions in this folder yet."
	}
}

// height is how many lines the list would like. It does not change as a search goes on.
func (r *results) height() int {
	if len(r.words) > 0 {
		return 2 * len(r.catalog.all)
	}
	return r.rows.Len()
}

// view names a session's state only if it is not the usual one, and puts a hit's passage on a second line.
func (r *results) view(width, height int) []string {
	const ageWidth, folderWidth, withFolders = 8, 12, 60
	muted := r.theme.Muted.Render
	return r.rows.View(width, height, func(i int, session row) string {
		facts := muted(fmt.Sprintf("%*s", ageWidth, label.Age(session.Updated)))
		if r.catalog.everywhere && width >= withFolders {
			facts = cells.Pad(marked(r.theme, r.pattern, r.theme.Muted, cells.Line(filepath.Base(session.origin))), folderWidth) + "  " + facts
		}
		if session.State != journal.Completed && session.State != journal.Idle {
			facts = label.State(r.theme, session.State) + "  " + facts
		}
		if session.Session == r.host.Current {
			facts = muted("current") + "  " + facts
		}
		mark := widgets.Marker(r.theme, i == r.rows.Index())
		if r.host.Worktrees.Holds(session.Workspace) {
			mark += "↳ "
		}
		line := label.Spread(mark+marked(r.theme, r.pattern, plain.Bold(i == r.rows.Index()), cells.Line(session.Title)), facts, width)
		if session.hit.Seq > 0 {
			line += "\n" + indent + indent + passage(r.theme, r.pattern, session.hit.Passage, width-2*len(indent))
		}
		return line
	})
}

var (
	plain = lipgloss.NewStyle()
	bold  = plain.Bold(true)
)

// passage draws one line so that its first match is in view.
func passage(theme *themes.Theme, pattern *regexp.Regexp, text string, width int) string {
	text = cells.Line(text)
	if match := pattern.FindStringIndex(text); match != nil && cells.Width(text) > width {
		after := text[match[0]:]
		text = label.End(text[:match[0]], max(width/3, width-cells.Width(after))) + after
	}
	return marked(theme, pattern, theme.Muted, cells.Cut(text, width))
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
