package control

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	maxClients = 128             // at once; more are turned away, so that the task keeps its descriptors
	patience   = 5 * time.Second // for a client to send a line, or to take one
)

var errOwnCommand = errors.New("a command that reins has started, or that is in its sandbox, cannot steer a task; use a terminal of your own")

// Handler carries out a request. Its context ends if the client goes, or the server closes.
type Handler func(context.Context, Request) (Reply, error)

// Server answers at one socket. No client can make its owner wait.
type Server struct {
	socket   Socket
	listener *net.UnixListener
	handle   Handler
	ctx      context.Context
	stop     context.CancelFunc
	replying sync.RWMutex // read-locked while a request is carried out and answered
}

// Listen takes the socket over from any process that has died. The caller owns the session.
func (s Socket) Listen(handle Handler) (*Server, error) {
	if err := os.MkdirAll(s.folder(), 0o700); err != nil {
		return nil, err
	}
	_ = os.Remove(string(s)) // there is seldom one
	server := &Server{socket: s, handle: handle}
	err := s.withShortPath(func(path string) (err error) {
		server.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
		return err
	})
	if err != nil {
		return nil, err
	}
	server.listener.SetUnlinkOnClose(false)
	server.ctx, server.stop = context.WithCancel(context.Background())
	go server.accept()
	return server, nil
}

// Close removes the socket, calls release to give the session up, and then tells the watchers. A nil Server only releases.
func (s *Server) Close(release func()) {
	if s == nil {
		release()
		return
	}
	_ = os.Remove(string(s.socket)) // the next owner removes what is missed
	release()
	s.stop()
	s.listener.Close()
}

// Wait returns once each request that has been carried out is answered. One may have ended the task, and so the process.
func (s *Server) Wait() {
	if s != nil {
		s.replying.Lock()
		defer s.replying.Unlock()
	}
}

func (s *Server) accept() {
	clients := make(chan struct{}, maxClients)
	for s.ctx.Err() == nil {
		conn, err := s.listener.AcceptUnix()
		if err != nil {
			time.Sleep(10 * time.Millisecond) // the process may be out of descriptors
			continue
		}
		select {
		case clients <- struct{}{}:
			go func() {
				defer func() { <-clients }()
				s.serve(conn)
			}()
		default:
			conn.Close()
		}
	}
}

func (s *Server) serve(conn *net.UnixConn) {
	defer conn.Close()
	in := json.NewDecoder(io.LimitReader(conn, maxLine))
	send := func(reply Reply) error {
		reply.Protocol = protocol
		_ = conn.SetDeadline(time.Now().Add(patience)) // it fails only on a connection that has closed
		return json.NewEncoder(conn).Encode(reply)
	}
	var request Request
	_ = conn.SetDeadline(time.Now().Add(patience))
	if err := in.Decode(&request); err != nil || request.Protocol != protocol {
		_ = send(Reply{Error: "the request cannot be read"})
		return
	}
	if request.Op != Watch {
		challenge := "proof-" + rand.Text()
		if startedByCommand(conn) || send(Reply{Challenge: challenge}) != nil || in.Decode(&struct{}{}) != nil ||
			os.Remove(filepath.Join(s.socket.folder(), challenge)) != nil {
			_ = send(Reply{Error: errOwnCommand.Error()})
			return
		}
		s.replying.RLock()
		defer s.replying.RUnlock()
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	_ = conn.SetDeadline(time.Time{})
	go func() {
		_, _ = io.Copy(io.Discard, io.LimitReader(conn, maxLine)) // it returns when the client goes
		cancel()
	}()
	reply, err := s.handle(ctx, request)
	if err != nil {
		reply.Error = err.Error()
	}
	for _, known := range knownErrors {
		if errors.Is(err, known) {
			reply.Is = known.Error()
		}
	}
	_ = send(reply) // the client has gone
}
