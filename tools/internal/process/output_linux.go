package process

import (
	"io"
	"os"
	"sync"
	"time"
)

// output copies what a command prints. exec.Cmd would do so, but shows the end of output only once its own process has
// exited, and a reaper outlasts its command.
type output struct {
	stdout, stderr *os.File // the ends that the command writes to
	readEnds       []*os.File
	copying        sync.WaitGroup
}

// newOutput uses one pipe if the writers are the same, which keeps the order of what is printed.
func newOutput(stdout, stderr io.Writer) (o *output, err error) {
	o = &output{}
	if o.stdout, err = o.pipeTo(stdout); err != nil {
		return nil, err
	}
	if stderr == stdout {
		o.stderr = o.stdout
	} else if o.stderr, err = o.pipeTo(stderr); err != nil {
		o.stdout.Close()
		return nil, err
	}
	return o, nil
}

func (o *output) pipeTo(w io.Writer) (*os.File, error) {
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if w == nil {
		w = io.Discard
	}
	o.readEnds = append(o.readEnds, readEnd)
	o.copying.Go(func() {
		defer readEnd.Close()
		_, _ = io.Copy(w, readEnd)
	})
	return writeEnd, nil
}

func (o *output) closeWriteEnds() {
	o.stdout.Close()
	o.stderr.Close()
}

// wait returns once no process holds the pipes, or the limit has passed. Nothing is copied after it.
func (o *output) wait(limit time.Duration) {
	for _, readEnd := range o.readEnds {
		_ = readEnd.SetReadDeadline(time.Now().Add(limit)) // it may be closed already
	}
	o.copying.Wait()
}
