// Package clip shortens text to a number of bytes, always leaving valid UTF-8.
package clip

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// notice is the text that replaces the cut part. If the whole is kept, it names it, and the line at which the cut starts.
func notice(cut, line int64, kept string) string {
	if kept == "" {
		return fmt.Sprintf("\n[%d bytes cut. To see them, ask for less: fewer lines, or a narrower command.]\n", cut)
	}
	return fmt.Sprintf("\n[%d bytes cut. To see them, use read_file with path %s and offset %d, or search that path.]\n", cut, kept, line)
}

// Valid replaces whatever is not UTF-8.
func Valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// Head returns at most limit bytes from the start of valid text, in whole characters.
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

// Tail returns at most limit bytes from the end of valid text, in whole characters.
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
	return join(text, text, int64(len(text)), limit, "")
}

func join(head, tail string, total int64, limit int, kept string) string {
	room := limit - len(notice(total, total, kept))
	if room < 0 {
		return Head(head, limit)
	}
	head, tail = Head(head, room/2), Tail(tail, room/2)
	line := int64(strings.Count(head, "\n") + 1)
	// Whole lines read better, unless they cost most of the room.
	if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
		head = head[:end]
	}
	if start := strings.IndexByte(tail, '\n'); start >= 0 && start < len(tail)/2 {
		tail = tail[start+1:]
	}
	return head + notice(total-int64(len(head)+len(tail)), line, kept) + tail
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

// Start is the first bytes that were written, up to Limit.
func (b *Buffer) Start() []byte { return b.head }

// End is the last of what was written, as valid text of at most limit bytes.
func (b *Buffer) End(limit int) string {
	text := string(b.tail)
	if b.isWhole() {
		text = string(b.head) + text
	}
	return Tail(Valid(Tail(text, limit)), limit)
}

// Ends is the function Ends for all that was written. Its notice points to kept, unless that is empty.
func (b *Buffer) Ends(kept string) string {
	if !b.isWhole() {
		return join(Valid(string(b.head)), Valid(string(b.tail)), b.total, b.Limit, kept)
	}
	text := Valid(string(b.head) + string(b.tail))
	if len(text) <= b.Limit {
		return text
	}
	return join(text, text, int64(len(text)), b.Limit, kept)
}

func (b *Buffer) isWhole() bool { return b.total == int64(len(b.head)+len(b.tail)) }
