package textfile

import (
	"bytes"
	"io"
	"unsafe"

	"golang.org/x/text/encoding"
)

// Skim reports whether a file is worth a Scan: test holds for a block of its whole lines, or it cannot tell. It copies
// nothing, which makes it twice as quick, so test must not keep the block. A block has the file's own line ends.
func Skim(r io.Reader, test func(block string) bool) (bool, error) {
	buffer := buffers.Get().(*[blockSize]byte)
	defer buffers.Put(buffer)
	for kept, isFirst := 0, true; ; isFirst = false {
		n, err := io.ReadFull(r, buffer[kept:])
		block := buffer[:kept+n]
		switch {
		case err != nil && !ended(err):
			return false, err
		case isFirst && isBinary(block, encoding.Nop):
			return false, ErrBinary
		case isFirst && n > 0 && block[0] >= 0xFE: // UTF-16
			return true, nil
		case err == nil:
			block = block[:bytes.LastIndexByte(block, '\n')+1]
		}
		if isOneLongLine := err == nil && len(block) == 0; isOneLongLine || test(unsafe.String(&buffer[0], len(block))) {
			return true, nil
		} else if err != nil {
			return false, nil
		}
		kept = copy(buffer[:], buffer[len(block):])
	}
}
