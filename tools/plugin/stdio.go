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
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/process"
)

// exitTimeout is how long a server has to exit by itself once its input has ended.
const exitTimeout = 2 * time.Second

// stdioServer is a server that runs as a child process. Its messages end only after failure has been set, so the cause is
// known in time.
type stdioServer struct {
	messages *io.PipeReader
	requests *io.PipeWriter
	failure  atomic.Pointer[fault]
	stop     context.CancelFunc
	gone     chan struct{}
}

func startStdioServer(inst *instance, config Config, workspace string) *stdioServer {
	cmd := exec.Command(config.Command, config.Args...)
	if cmd.Dir = config.Dir; !filepath.IsAbs(cmd.Dir) {
		cmd.Dir = filepath.Join(workspace, cmd.Dir)
	}
	messages, toClient := io.Pipe()
	fromClient, requests := io.Pipe()
	stdout, printed := io.Pipe()
	cmd.Env, cmd.Stdout, cmd.Stderr = config.environ(), printed, inst.log
	s := &stdioServer{messages: messages, requests: requests, gone: make(chan struct{})}
	ctx, stop := context.WithCancel(inst.ctx)
	s.stop = stop
	running, terminate := context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() {
		defer terminate()
		fromClient.Close()
		toClient.Close()
		if inst.isReady() { // until then it has no work to save
			select {
			case <-s.gone:
			case <-time.After(exitTimeout):
			}
		}
	})
	go func() {
		defer close(s.gone)
		defer printed.Close()
		exit, err := process.RunServer(running, cmd, func(cmd *exec.Cmd) error { return startWithStdin(cmd, fromClient) })
		if ctx.Err() == nil {
			s.failure.CompareAndSwap(nil, exitFault(cmd, exit, err))
		}
	}()
	go func() {
		if errors.Is(filterMessages(stdout, toClient, inst.log), bufio.ErrTooLong) {
			s.failure.Store(faultf("Ask it for less at a time.", "sent a message of over %d MB", maxMessageSize>>20))
		}
		stdout.Close()
		s.stop()
	}()
	return s
}

func startWithStdin(cmd *exec.Cmd, requests io.Reader) error {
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

// filterMessages passes on only the lines that are JSON-RPC messages, since one banner or stray print would end the SDK's
// session.
func filterMessages(stdout io.Reader, messages io.Writer, log *stderrLog) error {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxMessageSize)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if _, err := jsonrpc.DecodeMessage(line); err != nil {
			log.skipped(line)
			continue
		}
		_, _ = messages.Write(append(bytes.Clone(line), '\n')) // it fails only once the instance is over
	}
	return lines.Err()
}

func exitFault(cmd *exec.Cmd, exit process.Exit, err error) *fault {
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

func (s *stdioServer) transport() mcp.Transport {
	return &mcp.IOTransport{Reader: s.messages, Writer: s.requests, MaxLineLength: -1} // filterMessages has the limit
}

func (s *stdioServer) lastError() *fault { return s.failure.Load() }

func (s *stdioServer) close() {
	s.stop()
	<-s.gone
}

// stderrLog holds what a child has printed outside MCP. It keeps more than is shown, so that a secret is masked before the
// text is cut.
type stderrLog struct {
	mu        sync.Mutex
	stderr    clip.Buffer
	strayLine string // the first line on stdout that was no message
}

func newStderrLog() *stderrLog { return &stderrLog{stderr: clip.Buffer{Limit: 4 * maxStderr}} }

func (l *stderrLog) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stderr.Write(data)
}

func (l *stderrLog) skipped(line []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.strayLine == "" {
		l.strayLine = string(line[:min(len(line), l.stderr.Limit)])
	}
}

func (l *stderrLog) read() (stderr, strayLine string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stderr.End(l.stderr.Limit), l.strayLine
}
