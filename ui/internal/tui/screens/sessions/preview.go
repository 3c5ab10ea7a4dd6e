package sessions

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/export"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

// preview is the selected session's conversation. It draws only the entries that are in view, where a
// viewport would need all of them drawn, at each step down the list.
type preview struct {
	theme    *themes.Theme
	history  engine.History
	markdown *markdown.Renderer

	of      journal.Summary // as it stood when it was read
	reading bool
	doc     export.Document
	err     error

	target   target
	top      position // the first line in view
	scrolled bool     // by the user, away from the target

	layout layout
	drawn  map[int][]string // by entry
}

// target is what the preview should show: an event, or the end if that is 0.
type target struct {
	session string
	seq     int
	pattern *regexp.Regexp
}

type position struct{ entry, line int }

// layout is all that an entry's lines depend on.
type layout struct {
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
	p.of, p.doc, p.err, p.layout, p.drawn = of, doc, err, layout{}, nil
	p.scrolled = p.scrolled && p.top.entry < len(doc.Entries)
}

// view returns height lines.
func (p *preview) view(target target, width, height int) []string {
	if target.session != p.of.Session {
		return widgets.Fit(nil, height)
	}
	if p.err != nil {
		return widgets.Fit(cells.Wrap(widgets.Error(p.theme, p.err.Error()), width), height)
	}
	if now := (layout{width, p.theme.Name, target.pattern}); now != p.layout {
		p.layout, p.drawn = now, map[int][]string{}
	}
	if p.scrolled = p.scrolled && target == p.target; !p.scrolled {
		p.target, p.top = target, p.positionOf(target)
	}
	lines := p.from(p.top, height)
	if len(lines) < height {
		p.top = p.moved(p.top, len(lines)-height)
		lines = p.from(p.top, height)
	}
	if len(lines) > 0 && lines[0] == "" {
		lines = lines[1:]
	}
	return widgets.Fit(lines, height)
}

// positionOf starts two lines above a match. A result is drawn with its call, which an earlier event made.
func (p *preview) positionOf(target target) position {
	if target.seq == 0 {
		return position{entry: len(p.doc.Entries)}
	}
	for i, entry := range slices.Backward(p.doc.Entries) {
		if entry.Seq <= target.seq && entry.Seq > 0 && (target.pattern == nil || p.matches(entry.Text) || p.matches(entry.Tool+" "+entry.Arguments)) {
			if line := slices.IndexFunc(p.lines(i), func(line string) bool { return p.matches(ansi.Strip(line)) }); line >= 0 {
				return p.moved(position{i, line}, -2)
			}
			return position{entry: i}
		}
	}
	return position{}
}

func (p *preview) scroll(by int) {
	if p.drawn != nil {
		p.top, p.scrolled = p.moved(p.top, by), true
	}
}

// moved returns the position some lines further down, within the conversation.
func (p *preview) moved(at position, by int) position {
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

func (p *preview) from(at position, height int) (lines []string) {
	for at = p.moved(at, 0); at.entry < len(p.doc.Entries) && len(lines) <= height; at = (position{entry: at.entry + 1}) {
		lines = append(lines, p.lines(at.entry)[at.line:]...)
	}
	return lines
}

// What the preview shows of one entry: bytes of a message or a reply, and matching lines of a call.
const (
	longestShown = 4096
	mostMatches  = 3
)

const indent = "  "

// lines draws an entry once for each layout.
func (p *preview) lines(i int) []string {
	if _, known := p.drawn[i]; !known {
		entry, lines := p.doc.Entries[i], p.draw(p.doc.Entries[i])
		if len(lines) > 0 && i > 0 && (entry.Kind == export.User || p.doc.Entries[i-1].Kind == export.User) {
			lines = append([]string{""}, lines...)
		}
		p.drawn[i] = lines
	}
	return p.drawn[i]
}

func (p *preview) draw(entry export.Entry) []string {
	text, width := p.excerpt(entry.Text), p.layout.width-len(indent)
	switch {
	case entry.Kind == export.User:
		return hang(p.theme.Accent.Render("› "), p.wrapped(text, bold, width))
	case entry.Kind == export.Tool:
		return hang(indent, p.call(entry, width))
	case entry.Kind == export.Note:
		return hang(indent, p.wrapped(text, p.theme.Muted, width))
	case p.matches(text): // as it was written, so that the match shows wherever it lies
		return hang(indent, p.wrapped(text, plain, width))
	default:
		return hang(indent, p.markdown.Render(text, width))
	}
}

func (p *preview) call(entry export.Entry, width int) []string {
	mark := p.theme.Danger.Render("✗")
	if entry.Outcome == string(journal.OK) {
		mark = p.theme.Success.Render("✓")
	} else if entry.Outcome == "" {
		mark = p.theme.Accent.Render("…")
	}
	subject := p.marked(plain, cells.Cut(cells.Line(p.excerpt(entry.Subject)), width))
	note := cells.Cut(cells.Line(entry.Ending()), width/2)
	lines := []string{label.Spread(mark+" "+p.marked(p.theme.Muted, cells.Line(entry.Tool))+"  "+subject, p.theme.Muted.Render(note), width)}
	text := p.excerpt(entry.Text)
	if !p.matches(text) && !p.matches(entry.Subject) {
		text = p.excerpt(entry.Arguments)
	}
	for line := range strings.SplitSeq(text, "\n") {
		if len(lines) <= mostMatches && p.matches(line) {
			lines = append(lines, indent+passage(p.theme, p.layout.pattern, line, width-len(indent)))
		}
	}
	return lines
}

// excerpt keeps the start of a long text, or the part around its first match.
func (p *preview) excerpt(text string) string {
	if len(text) <= longestShown {
		return text
	}
	if p.layout.pattern != nil {
		if match := p.layout.pattern.FindStringIndex(text); match != nil && match[0] > longestShown/2 {
			text = "…" + text[match[0]-longestShown/2:]
		}
	}
	if len(text) > longestShown {
		text = text[:longestShown] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

func (p *preview) wrapped(text string, style lipgloss.Style, width int) (lines []string) {
	for line := range strings.SplitSeq(strings.TrimSpace(cells.Clean(text)), "\n") {
		lines = append(lines, cells.Wrap(p.marked(style, line), width)...)
	}
	return lines
}

func (p *preview) matches(text string) bool {
	return p.layout.pattern != nil && p.layout.pattern.MatchString(text)
}

func (p *preview) marked(style lipgloss.Style, line string) string {
	return marked(p.theme, p.layout.pattern, style, line)
}

// hang puts a lead beside the first line, and indents the rest.
func hang(lead string, body []string) []string {
	lines := make([]string, len(body))
	for i, line := range body {
		lines[i], lead = lead+line, indent
	}
	return lines
}
