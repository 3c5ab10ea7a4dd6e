package dashboard

import (
	"context"
	"errors"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets/input"
)

// composer is the box in which a new task is written.
type composer struct {
	theme      *themes.Theme
	host       Host
	draft      *input.Model
	inWorktree bool // the task is to get a git worktree of its own
}

// submit starts the task outside Update and then calls done. It returns nil if the draft is blank.
// After a failure the text is back in the box.
func (c *composer) submit(ctx context.Context, done func(engine.Session, error) tea.Cmd) tea.Cmd {
	text, start := c.draft.Value(), c.startIn
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if c.inWorktree {
		start = func(workspace, text string) (engine.Session, error) { return c.startInWorktreeOf(ctx, workspace, text) }
	}
	c.draft.Remember(text)
	c.draft.Reset()
	return screen.After(func() (engine.Session, error) { return start(c.host.Workspace, text) }, func(session engine.Session, err error) tea.Cmd {
		if err != nil {
			c.draft.SetValue(strings.TrimSuffix(text+"\n"+c.draft.Value(), "\n"))
		}
		return done(session, err)
	})
}

func (c *composer) startIn(workspace, text string) (engine.Session, error) {
	session, err := c.host.New(workspace)
	if err != nil {
		return nil, err
	}
	return session, session.Send(text)
}

func (c *composer) startInWorktreeOf(ctx context.Context, workspace, text string) (engine.Session, error) {
	tree, err := c.host.Worktrees.Add(ctx, workspace)
	if err != nil {
		return nil, err
	}
	session, err := c.startIn(tree.Workspace, text)
	if err != nil { // with no task, the worktree could never be found again
		_, notRemoved := tree.Remove(context.WithoutCancel(ctx))
		err = errors.Join(err, notRemoved)
	}
	return session, err
}

func (c *composer) view(width int) []string {
	where, other := "New task in ", "use a worktree"
	if c.inWorktree {
		where, other = "New task in a worktree of ", "no worktree"
	}
	title := c.theme.Accent.Render(where) + label.End(label.Folder(c.host.Workspace), width-len(where))
	return boxView(c.theme, title, c.draft, width, openKey.Hint("start"), zoomKey.Hint(other))
}
