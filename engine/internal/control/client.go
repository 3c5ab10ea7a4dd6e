package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"agent/reins/engine"
)

// remoteError is one that the other process has reported.
type remoteError struct{ text, is string }

func (e remoteError) Error() string        { return e.text }
func (e remoteError) Is(target error) bool { return e.is != "" && e.is == target.Error() }

// Call makes a request of the process that listens. It fails with engine.ErrNotRunning if none does.
func (s Socket) Call(ctx context.Context, request Request) (reply Reply, err error) {
	conn, err := s.dial(ctx)
	if err != nil {
		return reply, engine.ErrNotRunning
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	in, out := json.NewDecoder(io.LimitReader(conn, 2*maxLine)), json.NewEncoder(conn)
	request.Protocol = protocol
	_ = out.Encode(request) // if that fails, the reply says why, or is missing
	err = in.Decode(&reply)
	if ctx.Err() == nil && (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)) && !s.isListening(ctx) {
		return reply, engine.ErrNotRunning // it ended before it had carried anything out
	}
	if err == nil && reply.Protocol == protocol && reply.Challenge != "" {
		proof := filepath.Join(s.folder(), filepath.Base(reply.Challenge))
		defer os.Remove(proof)
		_ = os.WriteFile(proof, nil, 0o600) // likewise
		_ = out.Encode(struct{}{})
		reply = Reply{}
		err = in.Decode(&reply)
	}
	switch {
	case ctx.Err() != nil && err != nil:
		return reply, errors.New("the reins that runs this task does not answer; if it is suspended, bring it back with fg")
	case reply.Protocol != protocol && reply.Protocol != 0:
		return reply, fmt.Errorf("another version of reins runs this task (its protocol is %d, and this one's is %d); steer it with that version", reply.Protocol, protocol)
	case err != nil:
		return reply, errors.New("the reins that runs this task has just ended or is too busy; try again")
	case reply.Error != "":
		return reply, remoteError{reply.Error, reply.Is}
	}
	return reply, nil
}

func (s Socket) dial(ctx context.Context) (conn net.Conn, err error) {
	if _, err := os.Lstat(string(s)); err != nil {
		return nil, err
	}
	err = s.withShortPath(func(path string) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		return err
	})
	return conn, err
}

func (s Socket) isListening(ctx context.Context) bool {
	conn, err := s.dial(ctx)
	return err == nil && conn.Close() == nil
}
