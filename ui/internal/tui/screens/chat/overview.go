package chat

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// overview is the task's plan and the files that it has changed.
type overview struct {
	reader   *transcript.Reader
	unfolded bool // a narrow window shows all of it, and not only its summary
}

// view is the whole plan and every changed file, in at most height lines.
func (o *overview) view(p painter, width, height int) (lines []string) {
	theme, bold := p.theme, p.theme.Muted.Bold(true)
	p.width = width + len(indent)
	if plan := o.reader.Plan; len(plan) > 0 {
		lines = slices.Concat([]string{bold.Render("Plan " + progress(plan))}, checklist(p, plan))
	}
	files := o.reader.ChangedFiles()
	if len(files) > 0 {
		if lines != nil {
			lines = append(lines, "")
		}
		lines = append(lines, bold.Render("Changed")+theme.Muted.Render("  /diff  /undo"))
	}
	for _, file := range files[:min(len(files), height)] {
		counts := label.Lines(theme, file.Added, file.Removed)
		lines = append(lines, label.End(label.Path(file.Name()), width-cells.Width(counts)-2)+"  "+counts)
	}
	if len(lines) > height && height > 0 {
		return append(lines[:height-1], theme.Muted.Render("…"))
	}
	return lines[:min(len(lines), height)]
}

// summary is the overview for the two ends of one line: the plan's next step, and as many files as fit.
func (o *overview) summary(theme *themes.Theme, width int) (step, files string) {
	plan := o.reader.Plan
	if len(plan) == 0 {
		return "", o.fileList(theme, width*3/4)
	}
	step = theme.Muted.Render("plan " + progress(plan))
	if next := slices.IndexFunc(plan, isOpenItem); next >= 0 {
		step += "  " + cells.Line(plan[next].Text)
	}
	return step, o.fileList(theme, width/2)
}

func (o *overview) fileList(theme *themes.Theme, width int) (list string) {
	files := o.reader.ChangedFiles()
	var named []string
	for i, file := range files {
		name := theme.Muted.Render(label.Path(path.Base(file.Path) + file.Name()[len(file.Path):]))
		named = append(named, strings.TrimSuffix(name+" "+label.Lines(theme, file.Added, file.Removed), " "))
		longer := label.Join(theme, named...)
		if rest := len(files) - i - 1; rest > 0 {
			longer = label.Join(theme, longer, theme.Muted.Render(fmt.Sprintf("%d more", rest)))
		}
		if cells.Width(longer) > width {
			break
		}
		list = longer
	}
	if list == "" && len(files) > 0 {
		return theme.Muted.Render(label.Plural(len(files), "file"))
	}
	return list
}

func checklist(p painter, plan []journal.PlanItem) (lines []string) {
	next := slices.IndexFunc(plan, isOpenItem)
	for i, item := range plan {
		box, style := p.theme.Muted.Render("[ ] "), p.theme.Muted
		if item.Done {
			box = p.theme.Success.Render("[x] ")
		} else if i == next {
			box, style = p.theme.Accent.Render("[ ] "), lipgloss.NewStyle()
		}
		lines = append(lines, marked(box, p.narrower().narrower().prose(item.Text, style))...)
	}
	return lines
}

func progress(plan []journal.PlanItem) string {
	return fmt.Sprintf("%d/%d", len(slices.DeleteFunc(slices.Clone(plan), isOpenItem)), len(plan))
}

func isOpenItem(item journal.PlanItem) bool { return !item.Done }
