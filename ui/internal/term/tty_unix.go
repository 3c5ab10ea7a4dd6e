//go:build unix

package term

import (
	"errors"
	"io"
	"os"
	"slices"

	xterm "github.com/charmbracelet/x/term"
	"github.com/muesli/cancelreader"
)

// typedAhead is what one tty read and did not use. The next starts with it.
var typedAhead []byte

// tty is stdin in raw mode, being read into a keyboard. Only one is open at a time.
type tty struct {
	keys   *keyboard
	reader cancelreader.CancelReader
	cooked *xterm.State
}

// openTTY calls hangUp if the terminal closes.
func openTTY(hangUp func()) (*tty, error) {
	cooked, err := xterm.MakeRaw(os.Stdin.Fd())
	if err != nil {
		return nil, err
	}
	reader, err := cancelreader.NewReader(os.Stdin)
	if err != nil {
		return nil, errors.Join(err, xterm.Restore(os.Stdin.Fd(), cooked))
	}
	chunks := make(chan []byte)
	go func() {
		defer close(chunks)
		if err := pump(reader, chunks); !errors.Is(err, cancelreader.ErrCanceled) {
			hangUp()
		}
	}()
	return &tty{keys: &keyboard{chunks: chunks, held: typedAhead}, reader: reader, cooked: cooked}, nil
}

func pump(reader io.Reader, chunks chan<- []byte) error {
	buffer := make([]byte, 4096)
	for {
		n, err := reader.Read(buffer)
		if err != nil {
			return err
		}
		chunks <- slices.Clone(buffer[:n])
	}
}

// close returns once nothing is reading stdin. Restoring fails only on a terminal that has gone.
func (t *tty) close() {
	t.reader.Cancel()
	typedAhead = t.keys.rest()
	_ = t.reader.Close()
	_ = xterm.Restore(os.Stdin.Fd(), t.cooked)
}

// lend leaves raw mode while borrower runs.
func (t *tty) lend(borrower func()) {
	_ = xterm.Restore(os.Stdin.Fd(), t.cooked)
	borrower()
	_, _ = xterm.MakeRaw(os.Stdin.Fd())
}
