package plugin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"agent/reins/tools"
	"agent/reins/tools/internal/clip"
)

const (
	stderrKept   = 2 << 10
	longestCause = 400
)

// fault is why a plugin is not running, in words that follow its name, and the next step.
type fault struct{ cause, fix string }

func (f *fault) Error() string { return f.cause }

func faultf(fix, format string, values ...any) *fault {
	return &fault{fmt.Sprintf(format, values...), fix}
}

// plugin is one server across all its runs.
type plugin struct {
	Config
	workspace string
	prefix    string          // of its tools' names
	life      context.Context // the Set's
	changed   func()

	mu    sync.Mutex
	run   *run
	tools []tools.Tool
	notes []string // on the list of tools
}

func (p *plugin) latest() *run {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.run
}

// running is the latest run, or a new one if that has failed.
func (p *plugin) running() *run {
	p.mu.Lock()
	defer p.mu.Unlock()
	if previous := p.run; previous == nil || previous.ctx.Err() != nil && p.life.Err() == nil {
		p.run = newRun(p.life)
		go p.serve(p.run, previous)
	}
	return p.run
}

func (p *plugin) status(r *run) Status {
	status := Status{Name: p.Name, State: Starting}
	select {
	case <-r.ready:
		status.State = Ready
	default:
	}
	if failure, ok := errors.AsType[*fault](context.Cause(r.ctx)); ok {
		status.State, status.Cause, status.Fix = Failed, brief(p.mask(failure.cause), longestCause), failure.fix
	}
	stderr, junk := r.log.read()
	status.Stderr = clip.Tail(strings.TrimSpace(p.mask(stderr)), stderrKept)
	if junk != "" {
		status.Notes = append(status.Notes, fmt.Sprintf("printed %q on stdout, which is for MCP alone; its logs belong on stderr", brief(p.mask(junk), 120)))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, tool := range p.tools {
		status.Tools = append(status.Tools, tool.Name)
	}
	for _, note := range p.notes {
		status.Notes = append(status.Notes, brief(p.mask(note), longestCause))
	}
	return status
}

// brief is text on one line of at most limit bytes.
func brief(text string, limit int) string {
	const more = "…"
	if text = strings.Join(strings.Fields(clip.Valid(text)), " "); len(text) <= limit {
		return text
	}
	return clip.Head(text, limit-len(more)) + more
}
