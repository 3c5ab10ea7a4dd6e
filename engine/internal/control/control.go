// Package control is the socket through which one reins steers a task that another runs. Start at Request.
//
// The process that runs a session's task listens at sockets/ID in the data folder, which only its user can open.
// A connection carries one request, as lines of JSON:
//
//	client: the Request
//	server: a Reply. Unless the request only watches, this first one holds a challenge: the name of a file
//	client: an empty object, once it has made that file beside the socket
//	server: the Reply
//
// The sandbox keeps a task's commands from making the file. The server also refuses any process that a command has started
// (peer_linux.go). A client that has given up never answers the challenge, so its request cannot take effect late.
package control

import (
	"net/url"
	"os"
	"path/filepath"
	"time"

	"agent/reins/engine"
)

// protocol changes whenever a request or a reply means something else. Its JSON name must stay.
const protocol = 1

// maxLine bounds a request or a reply, in bytes. JSON can make a message six times as long.
const maxLine = 8 * engine.MaxMessage

// Op is what a Request asks for.
type Op string

// The operations. Each but Watch is the method of that name on engine.Session or engine.Settings.
const (
	Watch       Op = "watch" // the reply waits until the session's Live.Version is not Number
	Answer      Op = "answer"
	Send        Op = "send"
	TakeBack    Op = "take back"
	Pause       Op = "pause"
	Cancel      Op = "cancel"
	Rename      Op = "rename"
	SetApproval Op = "set approval"
	SetPlanning Op = "set planning"
)

// Request is one operation with its arguments.
type Request struct {
	Protocol int           `json:"protocol"`
	Op       Op            `json:"op"`
	Text     string        `json:"text,omitempty"`
	Number   int           `json:"number,omitempty"`
	On       bool          `json:"on,omitempty"`
	Answer   engine.Answer `json:"answer,omitzero"`
}

// Reply is what came of a Request.
type Reply struct {
	Protocol  int      `json:"protocol"`
	Challenge string   `json:"challenge,omitempty"`
	Error     string   `json:"error,omitempty"`
	Is        string   `json:"is,omitempty"` // the text of the error among knownErrors that it wraps
	Texts     []string `json:"texts,omitempty"`
	Live      Live     `json:"live,omitzero"`
}

// Live is what a watcher cannot read from the store.
type Live struct {
	Version  int          `json:"version"`
	Saved    int          `json:"saved"` // how many events the store has
	Draft    engine.Draft `json:"draft,omitzero"`
	Output   string       `json:"output,omitempty"`
	Activity string       `json:"activity,omitempty"`
	Since    time.Time    `json:"since"`
}

// knownErrors stay themselves, for errors.Is, on their way through the socket.
var knownErrors = []error{engine.ErrNotRunning, engine.ErrNotAsking, engine.ErrTooLong}

// Socket is the path of one session's.
type Socket string

// SocketOf returns a session's, in the data folder.
func SocketOf(dataDir, session string) Socket {
	return Socket(filepath.Join(dataDir, "sockets", url.PathEscape(session)))
}

func (s Socket) folder() string { return filepath.Dir(string(s)) }

// withShortPath calls use with a path to the socket that fits a socket's address, which has about 100 bytes.
func (s Socket) withShortPath(use func(path string) error) error {
	const longest = 100
	if len(s) <= longest {
		return use(string(s))
	}
	folder, err := filepath.Abs(s.folder())
	if err != nil {
		return err
	}
	temp := os.TempDir()
	if len(temp) > longest/2 {
		temp = "/tmp"
	}
	if temp, err = os.MkdirTemp(temp, "reins"); err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	if err := os.Symlink(folder, filepath.Join(temp, "s")); err != nil {
		return err
	}
	return use(filepath.Join(temp, "s", filepath.Base(string(s))))
}
