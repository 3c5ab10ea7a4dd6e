package plugin

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/tools/internal/process"
)

// child is a server that reins runs. Its messages end only once its trouble is known.
type child struct {
	messages *io.PipeReader
	requests *io.PipeWriter
	failure  atomic.Pointer[fault]
	stop     context.CancelFunc
	gone     chan struct{}
}

func startChild(ctx context.Context, config Config, workspace string, log *log) *child {
	cmd := exec.Command(config.Command, config.Args...)
	if cmd.Dir = config.Dir; !filepath.IsAbs(cmd.Dir) {
		cmd.Dir = filepath.Join(workspace, cmd.Dir)
	}
	messages, toClient := io.Pipe()
	fromClient, requests := io.Pipe()
	stdout, printed := io.Pipe()
	cmd.Env, cmd.Stdout, cmd.Stderr = config.environ(), printed, log
	c := &child{messages: messages, requests: requests, gone: make(chan struct{})}
	ctx, c.stop = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() {
		fromClient.Close()
		toClient.Close()
	})
	go func() {
		defer close(c.gone)
		defer printed.Close()
		exit, err := process.RunServer(ctx, cmd, func(cmd *exec.Cmd) error { return startFed(cmd, fromClient) })
		if ctx.Err() == nil {
			c.failure.CompareAndSwap(nil, ending(cmd, exit, err))
		}
	}()
	go func() {
		if errors.Is(sift(stdout, toClient, log), bufio.ErrTooLong) {
			c.failure.Store(faultf("Ask it for less at a time.", "sent a message of over %d MB", largestMessage>>20))
		}
		stdout.Close()
		c.stop()
	}()
	return c
}

func startFed(cmd *exec.Cmd, requests io.Reader) error {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(stdin, requests)
		stdin.Close()
		_, _ = io.Copy(io.Discard, requests) // its exit will say more than a broken pipe
	}()
	return cmd.Start()
}

// sift passes on the lines that are messages, since one banner or stray print would end the SDK's session.
func sift(stdout io.Reader, messages io.Writer, log *log) error {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, largestMessage)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if _, err := jsonrpc.DecodeMessage(line); err != nil {
			log.skipped(line)
			continue
		}
		_, _ = messages.Write(append(bytes.Clone(line), '\n')) // it fails only once the run is over
	}
	return lines.Err()
}

func ending(cmd *exec.Cmd, exit process.Exit, err error) *fault {
	if err == nil {
		return faultf("Its stderr may say why; check its args and env.", "exited with status %d", exit.Status)
	}
	switch folder, missing := os.Stat(cmd.Dir); {
	case missing != nil || !folder.IsDir():
		return faultf("Create it, or correct the plugin's dir.", "cannot start, as there is no folder %s", cmd.Dir)
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return faultf("Install it or give its full path, and put its arguments in args.", "cannot start, as there is no program %q", cmd.Args[0])
	}
	return faultf("Check that its command is a program that you may run.", "cannot start: %v", err)
}

func (c *child) transport() mcp.Transport {
	return &mcp.IOTransport{Reader: c.messages, Writer: c.requests, MaxLineLength: -1} // sift has the limit
}

func (c *child) trouble() *fault { return c.failure.Load() }

func (c *child) close() {
	c.stop()
	<-c.gone
}
