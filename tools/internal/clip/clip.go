// Package clip shortens text to a number of bytes, always leaving valid UTF-8.
package clip

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const notice = "\n[%d bytes cut. To see them, ask for less: fewer lines, or a narrower command.]\n"

// Valid replaces whatever is not UTF-8.
func Valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// Head is the start of valid text, in whole characters.
func Head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := max(limit, 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// Tail is the end of valid text, in whole characters.
func Tail(text string, limit int) string {
	start := max(len(text)-limit, 0)
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[start:]
}

// Ends is the head and the tail of text, with a notice of what lay between.
func Ends(text string, limit int) string {
	if text = Valid(text); len(text) <= limit {
		return text
	}
	return join(text, text, int64(len(text)), limit)
}

func join(head, tail string, total int64, limit int) string {
	room := limit - len(fmt.Sprintf(notice, total))
	if room < 0 {
		return Head(head, limit)
	}
	head, tail = Head(head, room/2), Tail(tail, room/2)
	// Whole lines read better, unless they cost most of the room.
	if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
		head = head[:end]
	}
	if start := strings.IndexByte(tail, '\n'); start >= 0 && start < len(tail)/2 {
		tail = tail[start+1:]
	}
	return head + fmt.Sprintf(notice, total-int64(len(head)+len(tail))) + tail
}

// Buffer is a writer that keeps only the ends of a stream.
type Buffer struct {
	Limit      int
	head, tail []byte
	total      int64
}

func (b *Buffer) Write(data []byte) (int, error) {
	b.total += int64(len(data))
	taken := min(len(data), b.Limit-len(b.head))
	b.head = append(b.head, data[:taken]...)
	b.tail = append(b.tail, data[taken:]...)
	if len(b.tail) > 2*b.Limit {
		b.tail = append(b.tail[:0], b.tail[len(b.tail)-b.Limit:]...)
	}
	return len(data), nil
}

// String is like Ends, of all that was written.
func (b *Buffer) String() string {
	if b.total == int64(len(b.head)+len(b.tail)) {
		return Ends(string(b.head)+string(b.tail), b.Limit)
	}
	return join(Valid(string(b.head)), Valid(string(b.tail)), b.total, b.Limit)
}
