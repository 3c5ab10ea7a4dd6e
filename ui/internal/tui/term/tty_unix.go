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
	chunks chan []byte
	hangUp func()
	cooked *xterm.State

	reader cancelreader.CancelReader
	pumped chan struct{} // closed once all that reader read has been taken
}

// openTTY calls hangUp if the terminal closes.
func openTTY(hangUp func()) (*tty, error) {
	cooked, err := xterm.MakeRaw(os.Stdin.Fd())
	if err != nil {
		return nil, err
	}
	t := &tty{chunks: make(chan []byte), hangUp: hangUp, cooked: cooked}
	t.keys = &keyboard{chunks: t.chunks, held: typedAhead}
	if err := t.listen(); err != nil {
		return nil, errors.Join(err, xterm.Restore(os.Stdin.Fd(), cooked))
	}
	return t, nil
}

// listen reads stdin until the reader is cancelled.
func (t *tty) listen() error {
	reader, err := cancelreader.NewReader(os.Stdin)
	if err != nil {
		return err
	}
	earlier, pumped := t.pumped, make(chan struct{})
	t.reader, t.pumped = reader, pumped
	go func() {
		defer close(pumped)
		defer reader.Close()
		if earlier != nil {
			<-earlier
		}
		if err := pump(reader, t.chunks); !errors.Is(err, cancelreader.ErrCanceled) {
			t.hangUp()
		}
	}()
	return nil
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
	go func() {
		<-t.pumped
		close(t.chunks)
	}()
	typedAhead = t.keys.rest()
	_ = xterm.Restore(os.Stdin.Fd(), t.cooked)
}

// lend leaves raw mode, and reads no keys, while borrower runs.
func (t *tty) lend(borrower func()) {
	t.reader.Cancel()
	_ = xterm.Restore(os.Stdin.Fd(), t.cooked)
	borrower()
	_, _ = xterm.MakeRaw(os.Stdin.Fd())
	if t.listen() != nil {
		t.hangUp()
	}
}
