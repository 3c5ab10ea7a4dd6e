package sessions

import (
	"errors"
	"regexp"
	"slices"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/export"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

// preview is the selected session's conversation. It draws only the entries that are in view.
type preview struct {
	theme    *themes.Theme
	history  engine.History
	markdown *markdown.Renderer

	of      journal.Summary // as it stood when it was read
	reading bool
	doc     export.Document
	err     error

	target   target
	place    place // of the first line in view
	scrolled bool  // by the user, away from the target

	look  look
	drawn map[int][]string // by entry
}

// target is what the preview should show: an event, or the end if that is 0.
type target struct {
	session string
	seq     int
	pattern *regexp.Regexp
}

type place struct{ entry, line int }

// look is all that an entry's lines depend on.
type look struct {
	width   int
	theme   string
	pattern *regexp.Regexp
}

func newPreview(theme *themes.Theme, history engine.History) *preview {
	return &preview{theme: theme, history: history, markdown: markdown.New(theme)}
}

// follow reads the session that selected returns, unless that is none or is already shown.
// It reads one session at a time, so that running down the list reads few.
func (p *preview) follow(selected func() journal.Summary) tea.Cmd {
	wanted := selected()
	if p.reading || wanted.Session == "" || wanted.Session == p.of.Session && wanted.Updated.Equal(p.of.Updated) {
		return nil
	}
	p.reading = true
	return screen.After(func() (export.Document, error) { return readDocument(p.history, wanted.Session) }, func(doc export.Document, err error) tea.Cmd {
		if p.reading = false; selected().Session != "" {
			p.show(wanted, doc, err)
		}
		return p.follow(selected)
	})
}

// readDocument returns what can be read of a session with a damaged end.
func readDocument(history engine.History, session string) (export.Document, error) {
	events, _, err := history.Events(session, 0)
	if errors.Is(err, engine.ErrDamagedJournal) && len(events) > 0 {
		events, err = append(events, journal.Event{Body: journal.Notice{Text: err.Error()}, Time: events[len(events)-1].Time}), nil
	}
	return export.Of(session, events), err
}

func (p *preview) show(of journal.Summary, doc export.Document, err error) {
	p.of, p.doc, p.err, p.look, p.drawn = of, doc, err, look{}, nil
	p.scrolled = p.scrolled && p.place.entry < len(doc.Entries)
}

// view returns height lines.
func (p *preview) view(target target, width, height int) []string {
	if target.session != p.of.Session {
		return widgets.Fit(nil, height)
	}
	if p.err != nil {
		return widgets.Fit(cells.Wrap(widgets.Error(p.theme, p.err.Error()), width), height)
	}
	if now := (look{width, p.theme.Name, target.pattern}); now != p.look {
		p.look, p.drawn = now, map[int][]string{}
	}
	if p.scrolled = p.scrolled && target == p.target; !p.scrolled {
		p.target, p.place = target, p.placeOf(target)
	}
	lines := p.from(p.place, height)
	if len(lines) < height {
		p.place = p.moved(p.place, len(lines)-height)
		lines = p.from(p.place, height)
	}
	if len(lines) > 0 && lines[0] == "" {
		lines = lines[1:]
	}
	return widgets.Fit(lines, height)
}

// placeOf starts two lines above a match. A result is drawn with its call, which an earlier event made.
func (p *preview) placeOf(target target) place {
	if target.seq == 0 {
		return place{entry: len(p.doc.Entries)}
	}
	for i, entry := range slices.Backward(p.doc.Entries) {
		if entry.Seq <= target.seq && entry.Seq > 0 && (target.pattern == nil || p.matches(entry.Text) || p.matches(entry.Tool+" "+entry.Arguments)) {
			if line := slices.IndexFunc(p.lines(i), func(line string) bool { return p.matches(ansi.Strip(line)) }); line >= 0 {
				return p.moved(place{i, line}, -2)
			}
			return place{entry: i}
		}
	}
	return place{}
}

func (p *preview) scroll(by int) {
	if p.drawn != nil {
		p.place, p.scrolled = p.moved(p.place, by), true
	}
}

func (p *preview) moved(at place, by int) place {
	for at.line += by; at.line < 0 && at.entry > 0; at.line += len(p.lines(at.entry)) {
		at.entry--
	}
	for ; at.entry < len(p.doc.Entries) && at.line >= len(p.lines(at.entry)); at.entry++ {
		at.line -= len(p.lines(at.entry))
	}
	if at.line < 0 || at.entry == len(p.doc.Entries) {
		at.line = 0
	}
	return at
}

func (p *preview) from(at place, height int) (lines []string) {
	for at = p.moved(at, 0); at.entry < len(p.doc.Entries) && len(lines) <= height; at = (place{entry: at.entry + 1}) {
		lines = append(lines, p.lines(at.entry)[at.line:]...)
	}
	return lines
}
