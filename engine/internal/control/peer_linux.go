package control

import (
	"net"

	"golang.org/x/sys/unix"

	"agent/reins/tools/command"
)

// startedByCommand reports whether the other end belongs to a command of any task's, or cannot be identified.
func startedByCommand(conn *net.UnixConn) bool {
	raw, err := conn.SyscallConn()
	if err != nil {
		return true
	}
	var peer *unix.Ucred
	if raw.Control(func(fd uintptr) { peer, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) }) != nil || err != nil {
		return true
	}
	return command.Started(int(peer.Pid))
}
