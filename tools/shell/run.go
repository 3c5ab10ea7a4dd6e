package shell

import (
	"context"
	"os/exec"
	"time"

	"agent/reins/tools/internal/clip"
)

// grace is how long a command has to clean up once told to stop, and how long its children may hold its output open.
const grace = time.Second

// Outcome is what came of a command.
type Outcome struct {
	Output     string // stdout and stderr together, as valid UTF-8
	Status     int    // as a shell reports it: 128 plus the number of a signal that ended it
	Stragglers bool   // it left processes behind, which were ended
}

// Run runs the command with no input and no terminal, and keeps the ends of its output within maxOutput bytes.
// When it exits or ctx ends, so does all that it started. The error is ctx's, or says why it did not start.
func (c Command) Run(ctx context.Context, maxOutput int) (Outcome, error) {
	output := &clip.Buffer{Limit: maxOutput}
	cmd := exec.CommandContext(ctx, interpreter(), "-c", "--", c.text)
	cmd.Dir, cmd.Env = c.workspace, c.environ
	cmd.Stdout, cmd.Stderr = output, output
	cmd.WaitDelay = grace
	isolate(cmd)
	var interrupted error // Wait returns only after Cancel has
	cmd.Cancel = func() error {
		interrupted = ctx.Err()
		askToStop(cmd.Process)
		return nil
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Outcome{}, err
	}
	return Outcome{Stragglers: endAll(cmd.Process), Output: output.String(), Status: status(cmd.ProcessState)}, interrupted
}
