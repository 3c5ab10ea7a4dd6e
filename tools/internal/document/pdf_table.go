package document

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxRowGap = 4   // between a table's rows, in heights of the text
	maxRows   = 500 // more than fit on a page; finding a table takes the square of this in time
)

// layOut gives a page's lines as text. A PDF has no tables, only text at places, so lines whose phrases stand in columns
// are taken for one, and marked as in Markdown.
func layOut(lines [][]phrase) string {
	var text strings.Builder
	for len(lines) > 0 {
		count, columns := tableAt(lines)
		for _, line := range lines[:count] {
			text.WriteString(rowOf(line, columns) + "\n")
		}
		lines = lines[count:]
	}
	return text.String()
}

// tableAt returns the number of rows and the columns of the table that lines start with. If there is none, it returns one
// line and no columns.
func tableAt(lines [][]phrase) (count int, columns []span) {
	if len(lines[0]) == 1 {
		return 1, nil
	}
	count = 1
	grown := widen(nil, lines[0])
	for i := 1; i < min(len(lines), maxRows); i++ {
		above, here := lines[i-1][0].across, lines[i][0].across
		grown = widen(grown, lines[i])
		if above.gapTo(here) > maxRowGap*here.length() || slices.ContainsFunc(lines[:i+1], func(line []phrase) bool { return isCrowded(line, grown) }) {
			break
		}
		if len(lines[i]) > 1 || columnOf(lines[i][0], grown) > 0 { // else it may be the prose after the table
			count, columns = i+1, grown
		}
	}
	return count, columns
}

// widen returns the columns that also hold a line's phrases, in order. Those that come to overlap are joined.
func widen(columns []span, line []phrase) (wider []span) {
	all := slices.Clone(columns)
	for _, cell := range line {
		all = append(all, cell.along)
	}
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for _, next := range all {
		if last := len(wider) - 1; last >= 0 && next.from <= wider[last].to {
			wider[last] = wider[last].join(next)
		} else {
			wider = append(wider, next)
		}
	}
	return wider
}

func columnOf(cell phrase, columns []span) int {
	return max(0, slices.IndexFunc(columns, func(column span) bool { return cell.along.from <= column.to }))
}

// isCrowded reports whether two of a line's phrases fall in one column.
func isCrowded(line []phrase, columns []span) bool {
	taken := make([]bool, len(columns))
	for _, cell := range line {
		column := columnOf(cell, columns)
		if taken[column] {
			return true
		}
		taken[column] = true
	}
	return false
}

func rowOf(line []phrase, columns []span) string {
	if columns == nil {
		texts := make([]string, len(line))
		for i, cell := range line {
			texts[i] = cell.text
		}
		return strings.Join(texts, "  ")
	}
	cells := make([]string, len(columns))
	for _, cell := range line {
		cells[columnOf(cell, columns)] = escapeBars(cell.text)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

// escapeBars keeps a cell's own bars from reading as the ends of cells.
func escapeBars(text string) string { return strings.ReplaceAll(text, "|", `\|`) }
