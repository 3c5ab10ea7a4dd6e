//go:build unix

package process

import (
	_ "embed" // for the script
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

//go:embed watcher.sh
var watcherScript string

// watcher ends the running commands when reins dies, which after a SIGKILL only another process can do.
var watcher sessionWatcher

type sessionWatcher struct {
	mu       sync.Mutex
	input    io.Writer // nil until the first command
	sessions []string
}

// ready is called before a command starts, so that telling the watcher of it takes only one write.
func (w *sessionWatcher) ready() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.tell()
}

func (w *sessionWatcher) add(session int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sessions = append(w.sessions, strconv.Itoa(session))
	_ = w.tell() // it has just worked, and the next command tries again
}

func (w *sessionWatcher) remove(session int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := slices.Index(w.sessions, strconv.Itoa(session)); i >= 0 {
		w.sessions = slices.Delete(w.sessions, i, i+1)
	}
	_ = w.tell()
}

// tell sends the whole list, to a new watcher if there is none or it has been killed.
func (w *sessionWatcher) tell() error {
	line := strings.Join(w.sessions, " ") + "\n"
	if w.input != nil {
		if _, err := io.WriteString(w.input, line); err == nil {
			return nil
		}
	}
	cmd := exec.Command("/bin/sh", "-c", watcherScript)
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of a signal to reins' group
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("nothing could watch over it: %w", err)
	}
	go func() { _ = cmd.Wait() }()
	w.input = input
	_, err = io.WriteString(input, line)
	return err
}
