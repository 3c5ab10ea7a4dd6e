package term

import (
	"bytes"
	"io"
	"strings"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

const (
	escapeWait = 50 * time.Millisecond // for the rest of what may be a whole key already, such as Esc
	stallWait  = 10 * time.Second      // for the rest of anything else
	burstWait  = 5 * time.Millisecond  // for more, after text and Enter that came at once
	pasteWait  = 60 * time.Millisecond // for more of a paste that has no brackets

	// maxPaste is how many bytes of a paste are kept. It is well above what a message may hold,
	// so a paste that has been cut is one that gets refused.
	maxPaste = 4 << 20
)

// keyboard turns the terminal's bytes, however they were split, into reads that Bubble Tea cannot misread:
// whole characters, or one whole escape sequence. It takes out the terminal's replies to queries.
type keyboard struct {
	chunks <-chan []byte // closed when there will be no more
	send   func(tea.Msg) // takes pastes, on which Bubble Tea's own parser spends quadratic time

	mu   sync.Mutex // Bubble Tea may still be in Read when its program has ended
	held []byte
}

// Read never fills p, which Bubble Tea would take as a sign to wait for more.
func (k *keyboard) Read(p []byte) (int, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for len(k.held) > 0 || k.more(nil) {
		if text := k.barePaste(); text != nil {
			k.send(tea.KeyMsg{Type: tea.KeyRunes, Paste: true, Runes: bytes.Runes(text)})
			continue
		}
		switch piece := k.next(len(p) - 1); {
		case string(piece) == ansi.BracketedPasteStart:
			k.send(tea.KeyMsg{Type: tea.KeyRunes, Paste: true, Runes: bytes.Runes(k.paste())})
		case bytes.HasPrefix(piece, []byte(colourReportStart)):
			k.send(colourIn(piece))
		case len(piece) > 0 && !isReply(piece):
			return copy(p, piece), nil
		}
	}
	return 0, io.EOF
}

// next takes the first piece of what is held, waiting for its end if need be. One that never ends is dropped.
func (k *keyboard) next(limit int) []byte {
	for {
		if n := pieceLength(k.held, limit); n > 0 {
			return k.take(n)
		}
		if n := keyLength(k.held); n > 0 {
			if !k.more(time.After(escapeWait)) {
				return k.take(n)
			}
		} else if !k.more(time.After(stallWait)) {
			k.held = nil
			return nil
		}
	}
}

// paste takes the text up to the end of a paste, or all that came if the end does not.
func (k *keyboard) paste() (text []byte) {
	keep := func(part []byte) { text = append(text, part[:min(len(part), maxPaste-len(text))]...) }
	for {
		if part, rest, found := bytes.Cut(k.held, []byte(ansi.BracketedPasteEnd)); found {
			keep(part)
			k.held = rest
			return text
		}
		keep(k.take(max(0, len(k.held)-len(ansi.BracketedPasteEnd)))) // the last few may be the start of the end
		if !k.more(time.After(stallWait)) {
			keep(k.take(len(k.held)))
			return text
		}
	}
}

// barePaste takes a paste that the terminal has not marked, or returns nil. It knows one by text that follows an Enter
// at once, as no typing does. Its lines would otherwise be sent, or run, one by one.
func (k *keyboard) barePaste() (text []byte) {
	if n := textRun(k.held); n > 1 && n == len(k.held) && k.held[n-1] == '\r' {
		k.more(time.After(burstWait))
	}
	if run := k.held[:textRun(k.held)]; !bytes.Contains(bytes.TrimRight(run, "\r\n"), []byte("\r")) {
		return nil
	}
	for {
		part := k.take(textRun(k.held))
		if text = append(text, part[:min(len(part), maxPaste-len(text))]...); len(k.held) > 0 || !k.more(time.After(pasteWait)) {
			return text
		}
	}
}

// textRun measures the start of some input that holds no key but text, Tab and Enter.
func textRun(input []byte) int {
	if n := bytes.IndexFunc(input, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) || r == ansi.DEL }); n >= 0 {
		return n
	}
	return len(input)
}

// background waits for the device report, and returns the colour in the reply before it, if any.
// All of it stays held: Read takes out the replies and passes on the keys between them.
func (k *keyboard) background(wait time.Duration) backgroundReply {
	for timeout := time.After(wait); !deviceReport().Match(k.held); {
		if !k.more(timeout) {
			break
		}
	}
	return colourIn(k.held)
}

func colourIn(input []byte) backgroundReply {
	if reply := colourReport().FindSubmatch(input); reply != nil {
		return backgroundReply(reply[1])
	}
	return ""
}

// rest waits for chunks to be closed, and gives up all that has not been read.
func (k *keyboard) rest() []byte {
	k.mu.Lock()
	defer k.mu.Unlock()
	for chunk := range k.chunks {
		k.held = append(k.held, chunk...)
	}
	return k.take(len(k.held))
}

// more adds a chunk to what is held, and reports whether one came in time.
func (k *keyboard) more(timeout <-chan time.Time) bool {
	select {
	case chunk, ok := <-k.chunks:
		k.held = append(k.held, chunk...)
		return ok
	case <-timeout:
		return false
	}
}

func (k *keyboard) take(n int) []byte {
	taken := k.held[:n]
	k.held = k.held[n:]
	return taken
}
