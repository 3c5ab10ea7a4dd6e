package markdown

import (
	"fmt"
	"slices"
	"strings"

	"agent/reins/ui/internal/cells"
)

const (
	columnGap = "  "
	minColumn = 10 // a column is not squeezed below this; the rows are stacked instead
)

func isRow(line string) bool { return strings.Contains(line, "|") }

func isDivider(line string) bool {
	return strings.Trim(line, "|-:> \t") == "" && isRow(line) && strings.Contains(line, "-")
}

// splitRow splits at each bar that is neither escaped nor in a code span.
func splitRow(line string) []string {
	line = strings.TrimPrefix(strings.TrimSpace(line), "|")
	paired := strings.Count(line, "`")%2 == 0
	var fields []string
	start, inCode := 0, false
	for i := range len(line) {
		switch {
		case line[i] == '`':
			inCode = paired && !inCode
		case line[i] == '|' && !inCode && !strings.HasSuffix(line[:i], `\`):
			fields, start = append(fields, line[start:i]), i+1
		}
	}
	if start < len(line) {
		fields = append(fields, line[start:])
	}
	return fields
}

func (r *Renderer) table(text string, width int) []string {
	source := strings.Split(text, "\n")
	lead, header := cutLead(source[0])
	for i, line := range source {
		source[i] = fence{lead: lead}.outdent(line)
	}
	dividers := splitRow(source[1])
	rows := [][]string{r.paintRow(block{heading, header}, r.bold)}
	for _, line := range source[2:] {
		rows = append(rows, r.paintRow(block{row, line}, r.plain))
	}
	widths, fits := columnWidths(rows, width)
	if !fits {
		return stack(rows, width)
	}
	var lines []string
	layout := fmt.Sprint(widths, dividers)
	for i, fields := range rows {
		k := key{block: block{row, strings.Join(fields, "\x00")}, context: layout}
		lines = append(lines, r.cache.get(k, func() []string { return layRow(fields, widths, dividers) })...)
		if i == 0 {
			lines = append(lines, r.underline(widths))
		}
	}
	return lines
}

func (r *Renderer) paintRow(b block, p painter) []string {
	return r.cache.get(key{block: b}, func() []string {
		fields := splitRow(b.text)
		for i, field := range fields {
			parts := strings.Split(strings.ReplaceAll(field, `\|`, "|"), "<br>")
			if strings.Contains(field, "`") { // it may be the tag itself that is meant
				parts = []string{strings.Join(parts, "<br>")}
			}
			for j, part := range parts {
				parts[j] = p.spans(strings.TrimSpace(part))
			}
			fields[i] = strings.Join(parts, "\n")
		}
		return fields
	})
}

// columnWidths gives each column what it needs, taking from the widest when there is not room.
func columnWidths(rows [][]string, width int) (widths []int, fits bool) {
	widths = []int{2}
	for _, fields := range rows {
		for i, field := range fields {
			if i == len(widths) {
				widths = append(widths, 2)
			}
			for line := range strings.SplitSeq(field, "\n") {
				widths[i] = max(widths[i], min(cells.Width(line), width))
			}
		}
	}
	excess := len(columnGap)*(len(widths)-1) - width
	for _, w := range widths {
		excess += w
	}
	for ; excess > 0 && len(widths) <= width && slices.Max(widths) > minColumn; excess-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths, excess <= 0
}

func layRow(fields []string, widths []int, dividers []string) []string {
	columns := make([][]string, len(fields))
	height := 1
	for i, field := range fields {
		columns[i] = cells.Wrap(field, widths[i])
		height = max(height, len(columns[i]))
	}
	lines := make([]string, height)
	for y := range lines {
		for i, column := range columns {
			text, divider := "", ""
			if y < len(column) {
				text = column[y]
			}
			if i < len(dividers) {
				divider = strings.TrimSpace(dividers[i])
			}
			lines[y] += align(text, widths[i], divider) + columnGap
		}
	}
	return lines
}

func align(text string, width int, divider string) string {
	spare := max(0, width-cells.Width(text))
	switch {
	case !strings.HasSuffix(divider, ":"):
		spare = 0
	case strings.HasPrefix(divider, ":"):
		spare /= 2
	}
	return cells.Pad(strings.Repeat(" ", spare)+text, width)
}

func (r *Renderer) underline(widths []int) string {
	rules := make([]string, len(widths))
	for i, width := range widths {
		rules[i] = strings.Repeat("─", width)
	}
	return r.theme.Faint.Render(strings.Join(rules, columnGap))
}

// stack shows a table that is too wide as one record for each row, with a line for each field.
func stack(rows [][]string, width int) []string {
	header := rows[0]
	if len(rows) == 1 {
		return cells.Wrap(strings.Join(header, "\n"), width)
	}
	var lines []string
	for n, fields := range rows[1:] {
		if n > 0 {
			lines = append(lines, "")
		} else if len(fields) < len(header) { // so that every heading shows at least once
			fields = slices.Concat(fields, make([]string, len(header)-len(fields)))
		}
		for i, field := range fields {
			if i < len(header) && header[i] != "" {
				field = header[i] + ": " + field
			}
			lines = append(lines, cells.Wrap(field, width)...)
		}
	}
	return lines
}
