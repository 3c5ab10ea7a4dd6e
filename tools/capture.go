package tools

import (
	"sync"
	"time"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/spool"
	"agent/reins/tools/secret"
)

const (
	liveBytes    = 4 << 10
	liveInterval = 50 * time.Millisecond
)

// capture takes a command's output as it comes, in constant memory. It hides secrets, holds the two ends,
// shows the latest, and keeps the whole in a file once it is too long for a result.
type capture struct {
	spoke chan struct{} // holds a token if there has been output since one was last taken

	mu      sync.Mutex
	secrets *secret.Stream
	ends    clip.Buffer
	outputs *spool.Folder // nil once a file has been tried, or if there is nowhere to keep one
	file    *spool.File
	name    string // the file's, unless it could not be written
	live    func(tail string)
	due     bool // a call of live is on its way
}

func (e Env) newCapture() *capture {
	c := &capture{spoke: make(chan struct{}, 1), ends: clip.Buffer{Limit: e.room()}, live: e.Live, secrets: e.Mask.Stream()}
	if e.Shells != nil {
		c.outputs = e.Shells.outputs
	}
	return c
}

func (c *capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.take([]byte(c.secrets.Next(data)))
	return len(data), nil
}

func (c *capture) take(data []byte) {
	if len(data) == 0 {
		return
	}
	if len(c.ends.Start())+len(data) > c.ends.Limit {
		_ = c.spill() // without a file, the result still has both ends
	}
	_, _ = c.ends.Write(data)
	if c.file != nil {
		_, _ = c.file.Write(data)
	}
	select {
	case c.spoke <- struct{}{}:
	default:
	}
	if c.live != nil && !c.due {
		c.due = true
		time.AfterFunc(liveInterval, c.show)
	}
}

// spill starts the file, with what has come so far.
func (c *capture) spill() (err error) {
	outputs := c.outputs
	if c.outputs = nil; outputs == nil {
		return nil
	}
	if c.file, err = outputs.Create(); err != nil {
		return err
	}
	c.name = outputName(c.file.Number)
	_, _ = c.file.Write(c.ends.Start())
	return nil
}

func (c *capture) show() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.due = false; c.live != nil {
		c.live(c.ends.End(liveBytes))
	}
}

// hide ends the live view.
func (c *capture) hide() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.live = nil
}

// close ends the output, and the file with a note if that is not empty.
func (c *capture) close(note string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.live = nil
	c.take([]byte(c.secrets.Rest()))
	if len(clip.Valid(string(c.ends.Start()))) > c.ends.Limit { // marks for bad bytes made it too long
		_ = c.spill()
	}
	if c.file != nil && c.file.Close(note) != nil {
		c.name = ""
	}
}

// soFar returns the output's ends, and the name of the whole if that is kept.
func (c *capture) soFar() (text, kept string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ends.Ends(c.name), c.name
}
