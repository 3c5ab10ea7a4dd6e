// Package label formats what the console and the command line both show, so that it reads the same everywhere.
//
// label.go has numbers, times, states and key hints, changes.go has paths and changes to files, and evidence.go a task's checks.
package label

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
)

const (
	meterCells = 5
	nearlyFull = 0.8
)

// Count is a number in at most five cells: 950, 12.4k, 410k, 1.2M.
func Count(n int) string {
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n < 99_950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	default:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	}
}

// Clock is a running time: 7s, 2m05s.
func Clock(d time.Duration) string {
	seconds := max(0, int(d.Seconds()))
	if seconds < 60 {
		return fmt.Sprintf("%ds", seconds)
	}
	return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
}

// Age is how long ago something was, in its largest unit.
func Age(then time.Time) string {
	switch d := time.Since(then); {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%dm ago", int(d.Minutes()))
	case d < 24*time.Hour:
		return fmt.Sprintf("%dh ago", int(d.Hours()))
	default:
		return fmt.Sprintf("%dd ago", int(d.Hours()/24))
	}
}

// Folder is a path with ~ for the home folder.
func Folder(path string) string {
	if home, err := os.UserHomeDir(); err == nil {
		if below, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(below) {
			path = filepath.Join("~", below)
		}
	}
	return cells.Line(path)
}

// Meter is a Bar that is marked with ! from 80%.
func Meter(theme *themes.Theme, used, limit int) string {
	if float64(used) >= nearlyFull*float64(max(1, limit)) {
		return bar(theme, theme.Warning, used, limit) + theme.Warning.Render(" !")
	}
	return Bar(theme, used, limit)
}

// Bar shows a part's share of a whole.
func Bar(theme *themes.Theme, part, whole int) string { return bar(theme, theme.Muted, part, whole) }

func bar(theme *themes.Theme, style lipgloss.Style, part, whole int) string {
	full := int(min(1, float64(part)/float64(max(1, whole)))*meterCells + 0.5)
	return style.Render(strings.Repeat("▰", full)) + theme.Faint.Render(strings.Repeat("▱", meterCells-full))
}

// State is a task's state as a word, in its colour.
func State(theme *themes.Theme, state journal.State) string {
	word := cells.Line(string(state))
	switch {
	case state == journal.Waiting:
		return theme.Warning.Bold(true).Render("needs you")
	case state.Active():
		return theme.Accent.Render(word)
	case state == journal.Paused:
		return theme.Warning.Render(word)
	case state == journal.Failed:
		return theme.Danger.Render(word)
	case state == journal.Completed:
		return theme.Success.Render(word)
	default:
		return theme.Muted.Render(word)
	}
}

// Tally counts the tasks that are under way: "2 running · 1 needs you".
func Tally(theme *themes.Theme, tasks []journal.Summary) string {
	var running, waiting int
	for _, task := range tasks {
		if task.State == journal.Waiting {
			waiting++
		} else if task.State.Active() {
			running++
		}
	}
	var parts []string
	if running > 0 {
		parts = append(parts, theme.Muted.Render(fmt.Sprintf("%d running", running)))
	}
	if waiting == 1 {
		parts = append(parts, theme.Warning.Render("1 needs you"))
	} else if waiting > 1 {
		parts = append(parts, theme.Warning.Render(fmt.Sprintf("%d need you", waiting)))
	}
	return Join(theme, parts...)
}

// Join puts dots between the parts.
func Join(theme *themes.Theme, parts ...string) string {
	return strings.Join(parts, theme.Faint.Render(" · "))
}

// Hints lists keys and what they do. Each hint is a key, a space and its meaning.
func Hints(theme *themes.Theme, hints ...string) string {
	styled := make([]string, len(hints))
	for i, hint := range hints {
		key, meaning, _ := strings.Cut(hint, " ")
		styled[i] = key + " " + theme.Muted.Render(meaning)
	}
	return strings.Join(styled, "   ")
}

// Spread puts two texts at the two ends of a line. If both do not fit, the left one is cut.
func Spread(left, right string, width int) string {
	if right == "" {
		return cells.Cut(left, width)
	}
	room := width - cells.Width(right) - 2
	if room < 1 {
		return cells.Cut(right, width)
	}
	return cells.Pad(left, room) + "  " + right
}

// End keeps the end of a path, which says the most, within width cells.
func End(path string, width int) string {
	over := cells.Width(path) - width
	if over <= 0 {
		return path
	}
	return ansi.TruncateLeft(path, over+1, "…")
}
