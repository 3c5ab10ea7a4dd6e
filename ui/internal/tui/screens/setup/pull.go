package setup

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/charmbracelet/bubbles/progress"
	"github.com/muesli/termenv"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
)

// Pull is one download of a model. View may be called while Run runs.
type Pull struct {
	latest atomic.Pointer[engine.PullProgress]
}

// Run has an Ollama server download a model, and returns when it has.
func (pull *Pull) Run(ctx context.Context, server *engine.Server, name string) error {
	return server.Pull(ctx, name, func(progress engine.PullProgress) { pull.latest.Store(&progress) })
}

// View is a blank line, the bar, and its figures.
func (pull *Pull) View(theme *themes.Theme, width int) []string {
	p := cmp.Or(pull.latest.Load(), &engine.PullProgress{})
	done, status := 0.0, cells.Line(p.Status)
	if p.Total > 0 {
		done = min(float64(p.Done)/float64(p.Total), 1)
		if done < 1 {
			status = fmt.Sprintf("%d%% · %s of %s", int(done*100), size(p.Done), size(p.Total))
		}
	}
	bar := progress.New(progress.WithWidth(width), progress.WithoutPercentage(), progress.WithColorProfile(termenv.Ascii),
		progress.WithFillCharacters('━', '─')).ViewAs(done)
	full := strings.TrimRight(bar, "─")
	return []string{"", theme.Accent.Render(full) + theme.Faint.Render(bar[len(full):]), theme.Muted.Render(status)}
}

// Describe gives a model's size, as far as its server says.
func Describe(m engine.ModelInfo) string {
	if m.Size == 0 {
		return m.Parameters
	}
	return strings.TrimPrefix(m.Parameters+" · "+size(m.Size), " · ")
}

// size writes bytes as Ollama does.
func size(bytes int64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}
