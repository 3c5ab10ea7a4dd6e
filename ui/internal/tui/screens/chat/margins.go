package chat

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

const (
	wideWindow = 150 // from this width, the plan and the changed files stand beside the conversation
	sideWidth  = 44
	sideGap    = 4
)

// margins is what stays in view around the conversation.
type margins struct {
	unfolded bool   // a narrow window shows all of the changed files, and all of the plan
	flash    string // news, until the next key
}

func isOpenItem(item journal.PlanItem) bool { return !item.Done }

func checklist(l look, plan []journal.PlanItem) (lines []string) {
	next := slices.IndexFunc(plan, isOpenItem)
	for i, item := range plan {
		box, style := l.theme.Muted.Render("[ ] "), l.theme.Muted
		if item.Done {
			box = l.theme.Success.Render("[x] ")
		} else if i == next {
			box, style = l.theme.Accent.Render("[ ] "), lipgloss.NewStyle()
		}
		lines = append(lines, marked(box, l.narrower().narrower().prose(item.Text, style))...)
	}
	return lines
}

func progress(plan []journal.PlanItem) string {
	return fmt.Sprintf("%d/%d", len(slices.DeleteFunc(slices.Clone(plan), isOpenItem)), len(plan))
}

// overview is the whole plan and every changed file, in at most height lines.
func (m *Model) overview(width, height int) (lines []string) {
	l, bold := m.transcript.look, m.theme.Muted.Bold(true)
	l.width = width + len(indent)
	if plan := m.transcript.plan; len(plan) > 0 {
		lines = slices.Concat([]string{bold.Render("Plan " + progress(plan))}, checklist(l, plan))
	}
	files := m.transcript.changedFiles.Files()
	if len(files) > 0 {
		if lines != nil {
			lines = append(lines, "")
		}
		lines = append(lines, bold.Render("Changed")+m.theme.Muted.Render("  /diff  /undo"))
	}
	for _, file := range files[:min(len(files), height)] {
		counts := label.Lines(m.theme, file.Added, file.Removed)
		lines = append(lines, label.End(label.Path(file.Name()), width-cells.Width(counts)-2)+"  "+counts)
	}
	if len(lines) > height && height > 0 {
		return append(lines[:height-1], m.theme.Muted.Render("…"))
	}
	return lines[:min(len(lines), height)]
}

// beside puts the overview to the right of the conversation.
func (m *Model) beside(lines []string) []string {
	for i, line := range m.overview(sideWidth, len(lines)) {
		lines[i] = cells.Pad(lines[i], m.transcript.look.width+sideGap-2) + m.theme.Faint.Render("│ ") + line
	}
	return lines
}

// digest is the overview for the two ends of one line: the plan's next step, and as many files as fit.
func (m *Model) digest(width int) (step, files string) {
	plan := m.transcript.plan
	if len(plan) == 0 {
		return "", m.fileList(width * 3 / 4)
	}
	step = m.theme.Muted.Render("plan " + progress(plan))
	if next := slices.IndexFunc(plan, isOpenItem); next >= 0 {
		step += "  " + cells.Line(plan[next].Text)
	}
	return step, m.fileList(width / 2)
}

func (m *Model) fileList(width int) (list string) {
	files := m.transcript.changedFiles.Files()
	var named []string
	for i, file := range files {
		name := m.theme.Muted.Render(label.Path(path.Base(file.Path) + file.Name()[len(file.Path):]))
		named = append(named, strings.TrimSuffix(name+" "+label.Lines(m.theme, file.Added, file.Removed), " "))
		longer := label.Join(m.theme, named...)
		if rest := len(files) - i - 1; rest > 0 {
			longer = label.Join(m.theme, longer, m.theme.Muted.Render(fmt.Sprintf("%d more", rest)))
		}
		if cells.Width(longer) > width {
			break
		}
		list = longer
	}
	if list == "" && len(files) > 0 {
		return m.theme.Muted.Render(label.Plural(len(files), "file"))
	}
	return list
}
