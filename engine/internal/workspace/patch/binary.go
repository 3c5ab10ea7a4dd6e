package patch

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"fmt"
)

const (
	// lineLengths has the letter that starts a line of 1 to 52 bytes.
	lineLengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	digits      = "0123456789" + lineLengths + "!#$%&()*+-;<=>?@^_`{|}~"
)

// writeBinary writes the new content and then the old, which git apply -R needs.
func writeBinary(out *bufio.Writer, old, next blob) error {
	fmt.Fprint(out, "GIT binary patch\n")
	if err := writeLiteral(out, next); err != nil {
		return err
	}
	return writeLiteral(out, old)
}

func writeLiteral(out *bufio.Writer, content blob) error {
	fmt.Fprintf(out, "literal %d\n", content.Size)
	lines := &base85Lines{out: out}
	deflated, _ := zlib.NewWriterLevel(lines, zlib.BestSpeed) // the level is valid
	if err := content.writeTo(deflated); err != nil {
		return err
	}
	if err := deflated.Close(); err != nil {
		return err
	}
	if err := lines.flush(); err != nil {
		return err
	}
	return out.WriteByte('\n')
}

// base85Lines writes git's base 85, which has other digits than encoding/ascii85 and no short form for zeros.
type base85Lines struct {
	out     *bufio.Writer
	pending [len(lineLengths)]byte
	filled  int
}

func (l *base85Lines) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		n := copy(l.pending[l.filled:], data[written:])
		written += n
		if l.filled += n; l.filled == len(l.pending) {
			err = l.flush()
		}
	}
	return written, err
}

func (l *base85Lines) flush() error {
	if l.filled == 0 {
		return nil
	}
	clear(l.pending[l.filled:])
	line := append(l.out.AvailableBuffer(), lineLengths[l.filled-1])
	for at := 0; at < l.filled; at += 4 {
		n := binary.BigEndian.Uint32(l.pending[at:])
		line = append(line, digits[n/(85*85*85*85)], digits[n/(85*85*85)%85], digits[n/(85*85)%85], digits[n/85%85], digits[n%85])
	}
	l.filled = 0
	_, err := l.out.Write(append(line, '\n'))
	return err
}
