//go:build !linux

package control

import "net"

// startedByCommand is false where commands have no reaper to be known by. The challenge still holds there.
func startedByCommand(*net.UnixConn) bool { return false }
