package command

import (
	"sync"
	"time"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/secret"
)

const (
	liveBytes    = 4 << 10
	liveInterval = 50 * time.Millisecond
)

// capture collects a command's output in constant memory. It drops what a terminal would not show, hides secrets, holds the start and the end for the result,
// feeds the live view, and writes everything to a file once it is too long for a result.
type capture struct {
	printed chan struct{} // receives a token when there is new output

	mu          sync.Mutex
	screen      screen
	mask        *secret.Mask
	secrets     *secret.Stream
	ends        clip.Buffer
	outputs     *Outputs // nil once a file has been tried, or if there is nowhere to keep one
	file        *outputFile
	name        string // the file's, unless it could not be written
	live        func(tail string)
	livePending bool // a call of live is scheduled
}

func newCapture(r Runner) *capture {
	return &capture{printed: make(chan struct{}, 1), mask: r.Mask, secrets: r.Mask.Stream(r.Shows), ends: clip.Buffer{Limit: r.MaxOutput}, outputs: r.Outputs, live: r.Live}
}

func (c *capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.store([]byte(c.secrets.Next(c.screen.next(data))))
	if c.live != nil && !c.livePending {
		c.livePending = true
		time.AfterFunc(liveInterval, c.sendLive)
	}
	return len(data), nil
}

func (c *capture) store(data []byte) {
	if len(data) == 0 {
		return
	}
	if len(c.ends.Start())+len(data) > c.ends.Limit {
		_ = c.openFile() // without a file, the result still has both ends
	}
	_, _ = c.ends.Write(data)
	if c.file != nil {
		_, _ = c.file.Write(data)
	}
	select {
	case c.printed <- struct{}{}:
	default:
	}
}

// openFile starts keeping the output in a file, beginning with what has come so far. It tries only once.
func (c *capture) openFile() (err error) {
	outputs := c.outputs
	if c.outputs = nil; outputs == nil {
		return nil
	}
	if c.file, err = outputs.create(); err != nil {
		return err
	}
	c.name = OutputName(c.file.number)
	_, _ = c.file.Write(c.ends.Start())
	return nil
}

func (c *capture) sendLive() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.livePending = false; c.live != nil {
		c.live(clip.Tail(c.ends.End(liveBytes)+c.mask.Hide(c.screen.held()), liveBytes))
	}
}

// stopLive ends the calls of live.
func (c *capture) stopLive() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.live = nil
}

// close flushes the output and closes the file. A note that is not empty becomes the file's last line.
func (c *capture) close(note string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.live = nil
	c.store([]byte(c.secrets.Next(c.screen.rest()) + c.secrets.Rest()))
	if len(clip.Valid(string(c.ends.Start()))) > c.ends.Limit { // replacing invalid UTF-8 made it too long
		_ = c.openFile()
	}
	if c.file != nil && c.file.Close(note) != nil {
		c.name = ""
	}
}

// snapshot returns the output so far, with its middle cut if it is too long, and the name of the kept whole if there is one.
func (c *capture) snapshot() (text, kept string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ends.Ends(c.name), c.name
}

// hasRedrawn reports whether some line has lost text by being drawn again.
func (c *capture) hasRedrawn() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.screen.dropped
}
