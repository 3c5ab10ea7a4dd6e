package plugin

import (
	"sync"

	"agent/reins/tools/internal/clip"
)

// log is what a child has said outside MCP. It keeps more than is shown, so that a secret is masked before it is cut.
type log struct {
	mu     sync.Mutex
	stderr clip.Buffer
	junk   string // the first line on stdout that was no message
}

func newLog() *log { return &log{stderr: clip.Buffer{Limit: 4 * stderrKept}} }

func (l *log) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stderr.Write(data)
}

func (l *log) skipped(line []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.junk == "" {
		l.junk = string(line[:min(len(line), l.stderr.Limit)])
	}
}

func (l *log) read() (stderr, junk string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stderr.End(l.stderr.Limit), l.junk
}
