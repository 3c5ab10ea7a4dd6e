package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent/reins/engine"
)

const (
	startLimit = time.Minute // finding the GPUs can be slow
	startPoll  = 100 * time.Millisecond
	tailLines  = 4
)

// serve starts an Ollama that outlives reins, and waits until it answers.
func serve(ctx context.Context, m machine, config engine.ModelConfig, logDir string) error {
	logPath := filepath.Join(logDir, "ollama.log")
	exited, err := launch(m, environ(config), logPath)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		var trouble string
		select {
		case <-time.After(startPoll):
		case state := <-exited:
			trouble = fmt.Sprintf("It stopped (%s).", state)
		case <-ctx.Done():
			trouble = fmt.Sprintf("It has not answered in %.0f seconds.", startLimit.Seconds())
		}
		// Even if this one stopped, it may be because the system's own service has just taken the port.
		if _, err := engine.Connect(ctx, config); ctx.Err() == nil && !errors.Is(err, engine.ErrUnreachable) {
			return nil
		}
		if trouble != "" {
			return fmt.Errorf("%s The end of %s:\n\n%s", trouble, logPath, tail(logPath))
		}
	}
}

func launch(m machine, environ []string, logPath string) (<-chan *os.ProcessState, error) {
	if err := os.MkdirAll(filepath.Dir(logPath), 0o700); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(m.ollama, "serve")
	cmd.Env = slices.Concat(environ, []string{"OLLAMA_HOST=" + m.address})
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = filepath.Dir(logPath), log, log, detached()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan *os.ProcessState, 1)
	go func() {
		_ = cmd.Wait()
		exited <- cmd.ProcessState
	}()
	return exited, nil
}

func tail(path string) string {
	log, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	for i, line := range lines {
		const limit = 72 // the last line matters most, and Ollama's first lists its whole environment
		if len(line) > limit && i < len(lines)-1 {
			lines[i] = strings.ToValidUTF8(line[:limit], "") + "…"
		}
	}
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
