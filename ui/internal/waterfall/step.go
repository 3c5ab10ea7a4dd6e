package waterfall

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/engine"
	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

func (p *page) step(s engine.TraceStep, everyMove bool) {
	theme := p.theme
	switch s.Type {
	case "model":
		p.model(s)
	case "tool":
		p.tool(s)
	case "aside":
		p.timed(s, theme.Muted.Render("○"), s.Subject, "", tokens(s))
	case "approval":
		p.timed(s, theme.Warning.Render("?"), "approval", s.Name, s.Outcome)
	case "checks":
		p.checks(s)
	case "message":
		p.line(p.number(s.Round) + theme.Accent.Render("› ") + cells.Cut(cells.Line(s.Note), p.width-p.gutter-3))
	case "guard":
		if s.Name != "completion" { // the checks have said it
			p.event(s, "↺", transcript.GuardText(s.Name, s.Note), theme.Warning)
		}
	case "compaction":
		p.event(s, "≡", transcript.CompactionText(s.Before, s.After), theme.Muted)
	case "escalation":
		p.event(s, "↑", transcript.EscalationText(s.Name, s.Note), theme.Warning)
	case "notice":
		p.event(s, "!", s.Note, theme.Muted)
	case "pause":
		p.event(s, "→", duration(s.Took())+" later, "+s.Start.Add(s.Took()).Local().Format("2 Jan 15:04"), theme.Muted)
	case "state":
		p.move(s, everyMove)
	}
}

// event draws something that took no time.
func (p *page) event(s engine.TraceStep, mark, text string, style lipgloss.Style) {
	p.prose(p.number(s.Round)+style.Render(mark)+" ", cells.Line(text), style)
}

// timed draws a step's row. A short note keeps its place at the right, and the subject gives way to it.
func (p *page) timed(s engine.TraceStep, mark, name, subject, note string) {
	left := mark + " " + cells.Line(name) + " " + p.theme.Muted.Render(cells.Line(subject))
	if note != "" {
		note = p.theme.Muted.Render(cells.Cut(cells.Line(note), p.words/2))
	}
	p.row(s.Round, label.Spread(left, note, p.words), s.Took(), p.drawn(timesOf(s)))
}

func (p *page) model(s engine.TraceStep) {
	mark, outcome := p.theme.Accent.Render("●"), strings.ReplaceAll(s.Outcome, "_", " ")
	switch s.Outcome {
	case "calls":
		outcome = ""
	case "error", "garbled", "babbled", "cut_off":
		mark = p.theme.Danger.Render("✗")
	}
	p.timed(s, mark, "model", outcome, tokens(s))
	if s.Note != "" {
		p.remark(s.Note, p.theme.Warning)
	}
	if s.Why != "" {
		p.remark("why: "+s.Why, p.theme.Muted)
	}
}

func tokens(s engine.TraceStep) string {
	if s.Usage == nil {
		return ""
	}
	return label.Count(s.Usage.Prompt) + " → " + label.Count(s.Usage.Completion)
}

func (p *page) tool(s engine.TraceStep) {
	mark, note, fault := p.theme.Warning.Render("⊘"), s.Outcome, s.Note
	switch journal.Outcome(s.Outcome) {
	case journal.OK:
		mark, note, fault = p.theme.Success.Render("✓"), s.Note, ""
	case journal.Errored, journal.Invalid:
		mark = p.theme.Danger.Render("✗")
	case "running":
		mark = p.theme.Accent.Render("○")
	}
	if fault != "" && cells.Width(fault) <= p.words/3 {
		note, fault = fault, ""
	}
	p.timed(s, mark, s.Name, s.Subject, note)
	if s.Why != "" {
		p.remark("why: "+s.Why, p.theme.Muted)
	}
	if s.Repairs != "" {
		p.remark("mended: "+s.Repairs, p.theme.Muted)
	}
	if fault != "" {
		p.remark(cells.Cut(cells.Line(fault), p.width-p.gutter-3), p.theme.Warning)
	}
}

func (p *page) checks(s engine.TraceStep) {
	mark, failed := p.theme.Success.Render("✓"), []string{}
	for _, check := range s.Checks {
		if !check.Passed {
			mark, failed = p.theme.Danger.Render("✗"), append(failed, "failed: "+check.Kind+" "+check.Subject)
		}
	}
	p.timed(s, mark, "checks", "", fmt.Sprintf("%d of %d passed", len(s.Checks)-len(failed), len(s.Checks)))
	for _, text := range failed {
		p.remark(text, p.theme.Warning)
	}
}

func (p *page) move(s engine.TraceStep, evenWithinARound bool) {
	state := journal.State(s.Name)
	text := cmp.Or(transcript.StopText(state, s.Note), s.Name)
	switch {
	case state == journal.Completed:
		p.event(s, "→", text, p.theme.Success)
	case state == journal.Failed:
		p.event(s, "→", text, p.theme.Danger)
	case !state.Active():
		p.event(s, "→", text, p.theme.Warning)
	case evenWithinARound:
		p.event(s, "→", text, p.theme.Muted)
	}
}
