package cli

import (
	"strings"

	"agent/reins/ui/internal/cells"
)

// aligned makes a table by display cells, which text/tabwriter cannot.
func aligned(rows [][]string) string {
	widths := make([]int, len(rows[0])-1)
	for _, row := range rows {
		for i := range widths {
			widths[i] = max(widths[i], cells.Width(row[i]))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		for i, width := range widths {
			table.WriteString(cells.Pad(row[i], width+2))
		}
		table.WriteString(row[len(widths)] + "\n")
	}
	return table.String()
}
