package chat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screens/review"
)

// foldedMessage is how many lines of a long message show until it is opened.
const foldedMessage = 12

// blockKind is what the user can do with a block.
type blockKind int

const (
	inert     blockKind = iota // nothing
	foldable                   // select, open and copy it
	reasoning                  // that, and hide it
	answer                     // select it, and copy it or its code
)

// block is one thing in the conversation. It is drawn only when it comes into view.
type block struct {
	draw        func(painter) []string
	kind        blockKind
	title, text string // both are searched, and the text is what is copied
	tight       bool   // it needs no blank line between it and other tight blocks
	attached    bool   // it needs none after any block

	lines      []string // as last drawn
	searchText string   // as last searched
}

// setText has the block drawn and searched afresh.
func (b *block) setText(title, text string) {
	b.title, b.text, b.lines, b.searchText = title, text, nil, ""
}

func messageBlock(text string) *block {
	return &block{kind: foldable, text: text, draw: func(p painter) []string {
		lines := p.head(cells.Wrap(cells.Clean(text), p.width-len(indent)), foldedMessage, lipgloss.NewStyle().Bold(true))
		return marked(p.theme.Accent.Bold(true).Render("› "), lines)
	}}
}

func replyBlocks(thoughts, text string, thinking bool) (blocks []*block) {
	if strings.TrimSpace(thoughts) != "" {
		blocks = append(blocks, reasoningBlock(thoughts, thinking))
	}
	if strings.TrimSpace(text) != "" {
		blocks = append(blocks, &block{kind: answer, text: text, draw: func(p painter) []string { return p.markdownLines(text) }})
	}
	return blocks
}

// reasoningBlock is folded to its start, or to its last few lines while the model is still thinking.
func reasoningBlock(text string, thinking bool) *block {
	const liveLines, enoughBytes = 3, 2048
	text = strings.TrimSpace(text)
	return &block{kind: reasoning, text: text, tight: true, draw: func(p painter) []string {
		p = p.narrower()
		style := p.theme.Muted.Italic(true)
		var lines []string
		switch {
		case p.expanded:
			lines = p.prose(text, style)
		case thinking:
			end := text[max(0, len(text)-enoughBytes)/(enoughBytes/2)*(enoughBytes/2):] // its start seldom moves, so its lines keep still
			lines = cells.Wrap(cells.Line(strings.ToValidUTF8(end, "")), p.width-len(indent))
			lines = painted(lines[max(0, len(lines)-liveLines):], style)
		default:
			lines = []string{style.Render(cells.Cut("Thought: "+cells.Line(text[:min(len(text), enoughBytes)]), p.width-len(indent)))}
		}
		return marked(indent+p.theme.Muted.Render("∴ "), lines)
	}}
}

func noticeBlock(text string) *block {
	return &block{text: text, tight: true, draw: func(p painter) []string {
		return marked(p.theme.Warning.Render("! "), p.prose(text, p.theme.Muted))
	}}
}

// quietBlock is something that reins did, or has to say, which needs no attention.
func quietBlock(mark, text string) *block {
	return &block{text: text, tight: true, draw: func(p painter) []string {
		return marked(indent+p.theme.Muted.Render(mark+" "), p.narrower().prose(text, p.theme.Muted))
	}}
}

// foldedBlock is a quiet line with more behind it.
func foldedBlock(mark, line, more string) *block {
	return &block{kind: foldable, title: line, text: more, tight: true, draw: func(p painter) []string {
		if p.expanded && more != "" {
			return quietBlock(mark, line+"\n"+more).draw(p)
		}
		return quietBlock(mark, line).draw(p)
	}}
}

// noteBlock shows something that reins did. It returns nil for an entry that the chat leaves out.
func noteBlock(e *transcript.Entry) *block {
	if e.Kind == transcript.Undo {
		return undoBlock(e.Undone)
	}
	if e.Text == "" {
		return nil
	}
	switch e.Kind {
	case transcript.Notice, transcript.Escalation, transcript.Attempt:
		return noticeBlock(e.Text)
	case transcript.Guard, transcript.Context:
		return foldedBlock("↺", e.Text, e.Detail)
	case transcript.Compaction:
		return foldedBlock("≡", e.Text, e.Detail)
	case transcript.Memory:
		return quietBlock("✎", strings.TrimSuffix(e.Text+"\n"+e.Detail, "\n"))
	case transcript.RuleChange, transcript.SideRequest:
		return quietBlock("·", e.Text)
	default:
		return nil
	}
}

func undoBlock(undone *journal.Undone) *block {
	const named = 3
	mark, what := "↶", "undone: put back "
	if undone.Redo {
		mark, what = "↷", "took the undo back: changed "
	} else if undone.Rewind > 0 {
		what = fmt.Sprintf("rewound to before message %d: put back ", undone.Rewind)
	}
	var names []string
	for _, file := range transcript.NetFiles(undone.Changes) {
		names = append(names, label.Path(file.Name()))
	}
	var all string
	if len(names) > named {
		all, names = strings.Join(names, "\n"), []string{label.Plural(len(names), "file")}
	}
	if slices.ContainsFunc(undone.Changes, func(change journal.Change) bool { return change.Git }) {
		names = append(names, "git's own files")
	} else if names == nil {
		names = []string{"files that tools had made"}
	}
	if all != "" {
		return foldedBlock(mark, what+strings.Join(names, ", "), all)
	}
	return quietBlock(mark, what+strings.Join(names, ", "))
}

func stopBlocks(stop *transcript.Move) (blocks []*block) {
	switch {
	case stop.Reason == journal.Unchanged: // the reply may be a fair question, so this is no alarm
		blocks = append(blocks, quietBlock("└", "not complete: "+stop.Detail+". Reply, or press Enter to have it try again."))
	case stop.Detail != "":
		blocks = append(blocks, stoppedShortBlock(stop.Moved))
	case stop.Evidence != nil && !stop.Typed:
		blocks = append(blocks, evidenceBlock(*stop.Evidence))
	}
	for _, text := range stop.Unsent {
		blocks = append(blocks, noticeBlock("Not sent (↑ brings it back): "+text))
	}
	return blocks
}

// evidenceBlock stands under every answer, so that a claim with nothing behind it is plain to see.
func evidenceBlock(evidence journal.Evidence) *block {
	return &block{attached: true, draw: func(p painter) []string {
		text := label.Evidence(evidence)
		if cells.Width(text) > p.width-2*len(indent) {
			text = strings.ReplaceAll(text, " · ", "\n")
		}
		return quietBlock("└", text).draw(p)
	}}
}

// stoppedShortBlock says why a task stopped short. The user who stopped it needs no report.
func stoppedShortBlock(moved journal.Moved) *block {
	return &block{kind: foldable, text: moved.Report, draw: func(p painter) []string {
		headline, facts, _ := strings.Cut(moved.Report, "\n\n- ")
		mark, style := "‖ ", p.theme.Warning
		if moved.To == journal.Failed {
			mark, style = "✗ ", p.theme.Danger
		}
		lines := marked(style.Render(mark), p.prose(headline, style))
		if p.expanded || moved.Reason == journal.OverBudget || moved.Reason == journal.Guarded || moved.Reason == journal.Unproven {
			lines = append(lines, p.markdownLines("- "+facts)...)
		}
		return lines
	}}
}

// reportBlock shows what came of /undo or /rewind.
func reportBlock(report review.Report) *block {
	b := &block{text: strings.Join(slices.Concat(report.Lines, report.More), "\n"), tight: true}
	if len(report.More) > 0 {
		b.kind = foldable
	}
	b.draw = func(p painter) []string {
		if p = p.narrower(); p.expanded {
			return marked(indent+indent, p.prose(b.text, p.theme.Muted))
		}
		return marked(indent+indent, append(p.prose(strings.Join(report.Lines, "\n"), p.theme.Muted), p.more(len(report.More))...))
	}
	return b
}
