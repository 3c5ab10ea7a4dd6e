package sessions

import (
	"errors"
	"regexp"
	"slices"

	"agent/reins/engine"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/export"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

// preview is the selected session's conversation. It draws only the entries that are in view.
type preview struct {
	theme    *themes.Theme
	markdown *markdown.Renderer

	of      journal.Summary // as it stood when it was read
	reading bool
	doc     export.Document
	fault   error

	aim      aim
	place    place // of the first line in view
	scrolled bool  // by the user, away from the aim

	look  look
	drawn map[int][]string // by entry
}

// aim is what the preview should show: an event, or the end if that is 0.
type aim struct {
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

func newPreview(theme *themes.Theme) preview {
	return preview{theme: theme, markdown: markdown.New(theme)}
}

// followSelection reads one session at a time, so that running down the list reads few.
func (b *browser) followSelection() tea.Cmd {
	p, wanted := &b.preview, b.selected().Summary
	if p.reading || wanted.Session == "" || b.step == forking || wanted.Session == p.of.Session && wanted.Updated.Equal(p.of.Updated) {
		return nil
	}
	p.reading = true
	return screen.After(func() (export.Document, error) { return b.document(wanted.Session) }, func(doc export.Document, err error) tea.Cmd {
		if p.reading = false; b.step != forking {
			p.show(wanted, doc, err)
		}
		return b.followSelection()
	})
}

// document holds what can be read of a session with a damaged end.
func (b *browser) document(session string) (export.Document, error) {
	events, _, err := b.host.History.Events(session, 0)
	if errors.Is(err, engine.ErrDamagedJournal) && len(events) > 0 {
		events, err = append(events, journal.Event{Body: journal.Notice{Text: err.Error()}, Time: events[len(events)-1].Time}), nil
	}
	return export.Of(session, events), err
}

func (p *preview) show(of journal.Summary, doc export.Document, fault error) {
	p.of, p.doc, p.fault, p.look, p.drawn = of, doc, fault, look{}, nil
	p.scrolled = p.scrolled && p.place.entry < len(doc.Entries)
}

// view returns height lines.
func (p *preview) view(aim aim, width, height int) []string {
	if aim.session != p.of.Session {
		return fit(nil, height)
	}
	if p.fault != nil {
		return fit(cells.Wrap(p.theme.Danger.Render("✗ "+cells.Line(p.fault.Error())), width), height)
	}
	if now := (look{width, p.theme.Name, aim.pattern}); now != p.look {
		p.look, p.drawn = now, map[int][]string{}
	}
	if p.scrolled = p.scrolled && aim == p.aim; !p.scrolled {
		p.aim, p.place = aim, p.placeOf(aim)
	}
	lines := p.from(p.place, height)
	if len(lines) < height {
		p.place = p.moved(p.place, len(lines)-height)
		lines = p.from(p.place, height)
	}
	if len(lines) > 0 && lines[0] == "" {
		lines = lines[1:]
	}
	return fit(lines, height)
}

// placeOf starts two lines above a match. A result is drawn with its call, which an earlier event made.
func (p *preview) placeOf(aim aim) place {
	if aim.seq == 0 {
		return place{entry: len(p.doc.Entries)}
	}
	for i, entry := range slices.Backward(p.doc.Entries) {
		if entry.Seq <= aim.seq && entry.Seq > 0 && (aim.pattern == nil || p.matches(entry.Text) || p.matches(entry.Tool+" "+entry.Arguments)) {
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
