package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"agent/reins/ui/internal/cells"
)

// warn prints each message on stderr.
func warn(messages ...string) {
	for _, message := range messages {
		fmt.Fprintln(os.Stderr, "reins:", cells.Clean(message))
	}
}

// printTable prints rows, of which the first is the heading, in columns two spaces apart.
//
// text/tabwriter counts runes, and so misaligns Chinese. lipgloss/table takes 0.95 s for 10,000 rows of
// `reins audit`, where this takes 0.07 s, and it pads every row to the length of the longest command.
func printTable(rows [][]string) error {
	widths := make([]int, len(rows[0])-1)
	for _, row := range rows {
		for i := range widths {
			widths[i] = max(widths[i], cells.Width(row[i]))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		for i, width := range widths {
			table.WriteString(row[i] + strings.Repeat(" ", width+2-cells.Width(row[i])))
		}
		table.WriteString(row[len(widths)] + "\n")
	}
	_, err := io.WriteString(os.Stdout, table.String())
	return err
}

// listEntry is a heading with a wrapped description under it.
func listEntry(heading, description string) string {
	const width = 76
	lines := append([]string{heading}, cells.Wrap(cells.Line(description), width)...)
	return strings.Join(lines, "\n    ") + "\n"
}

func asLines(lines ...string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
