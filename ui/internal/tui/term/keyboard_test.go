package term

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// readAll lists what a keyboard makes of chunks: each escape sequence, each character and each paste.
func readAll(t *testing.T, chunks <-chan []byte) (got []string) {
	k := &keyboard{chunks: chunks, send: func(msg tea.Msg) {
		if paste, ok := msg.(tea.KeyMsg); ok {
			got = append(got, "paste "+string(paste.Runes))
		}
	}}
	buffer := make([]byte, 256)
	for {
		n, err := k.Read(buffer)
		switch read := string(buffer[:n]); {
		case err != nil:
			return got
		case n == 0 || n == len(buffer):
			t.Fatalf("a read of %d bytes", n)
		case read[0] == ansi.ESC:
			got = append(got, read)
		default:
			got = append(got, strings.Split(read, "")...)
		}
	}
}

func inChunks(input []byte, size int) <-chan []byte {
	chunks := make(chan []byte, len(input)/size+1)
	for chunk := range slices.Chunk(input, size) {
		chunks <- chunk
	}
	close(chunks)
	return chunks
}

func TestEverySplitGivesTheSameKeys(t *testing.T) {
	keys := []string{"你", "\x1b[1;5A", "🙂", "\x1b", "\x1bOP", "\x1b好", "\x1b\x1b[D", "\x1b[<64;10;20M", "\x1b[M !!", "\x1b[[A", "\x1b[2$", "\x1b]", "x", "\r"}
	input := strings.Join(keys, "") + "\x1b]11;rgb:0/0/0\a\x1b[200~a\x1b[20\r\x1b[201~\x1b[?62c\x1b"
	want := slices.Concat(keys, []string{"paste a\x1b[20\r", "\x1b"})
	synctest.Test(t, func(t *testing.T) {
		for size := 1; size <= len(input); size++ {
			if got := readAll(t, inChunks([]byte(input), size)); !slices.Equal(got, want) {
				t.Fatalf("in chunks of %d:\n got %q\nwant %q", size, got, want)
			}
		}
	})
}

func TestPausesEndWhatIsUnfinished(t *testing.T) {
	for _, test := range []struct {
		first  string
		pause  time.Duration
		second string
		want   []string
	}{
		{"\x1b", escapeWait / 2, "[A", []string{"\x1b[A"}},
		{"\x1b", escapeWait * 2, "x", []string{"\x1b", "x"}},
		{"\x1b\x1b", escapeWait * 3, "x", []string{"\x1b", "\x1b", "x"}},
		{"\x1b[1;", stallWait / 2, "5A", []string{"\x1b[1;5A"}},
		{"\x1b[1;", stallWait * 2, "A", []string{"A"}},
		{"\x1b[200~one", stallWait / 2, "two\x1b[201~", []string{"paste onetwo"}},
		{"\x1b[200~one", stallWait * 2, "\x03", []string{"paste one", "\x03"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			chunks := make(chan []byte)
			go func() {
				defer close(chunks)
				chunks <- []byte(test.first)
				time.Sleep(test.pause)
				chunks <- []byte(test.second)
			}()
			if got := readAll(t, chunks); !slices.Equal(got, test.want) {
				t.Errorf("%q, %v, %q gave %q", test.first, test.pause, test.second, got)
			}
		})
	}
}

func TestEndOfAHugePasteIsNotTyped(t *testing.T) {
	input := ansi.BracketedPasteStart + strings.Repeat("y", maxPaste+10_000) + ansi.BracketedPasteEnd + "n"
	got := readAll(t, inChunks([]byte(input), 4096))
	if !slices.Equal(got, []string{"paste " + strings.Repeat("y", maxPaste), "n"}) {
		t.Errorf("got %d pieces, the first of %d bytes", len(got), len(got[0]))
	}
}

func FuzzKeyboard(f *testing.F) {
	f.Add([]byte("a你\x1b[A\x1b\x1b]11;rgb:0/0/0\x1b\\\x1b[200~x\x1b[201~\xff"), uint8(2))
	f.Add([]byte(strings.Repeat("好", 100)), uint8(255))
	f.Fuzz(func(t *testing.T, input []byte, size uint8) {
		synctest.Test(t, func(t *testing.T) {
			whole, split := readAll(t, inChunks(input, len(input)+1)), readAll(t, inChunks(input, int(size)+1))
			if !slices.Equal(whole, split) {
				t.Errorf("whole %q, split %q", whole, split)
			}
			if utf8.Valid(input) && bytes.IndexByte(input, ansi.ESC) < 0 && strings.Join(split, "") != string(input) {
				t.Errorf("text became %q", split)
			}
		})
	})
}
