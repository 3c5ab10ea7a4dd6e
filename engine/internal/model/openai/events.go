package openai

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"agent/reins/engine/internal/model/transport"
)

const (
	doneEvent = "[DONE]"
	maxLine   = 8 << 20 // bytes in one event
)

// readEvents passes each event of a response to take, until the body ends or take fails. The body holds server-sent
// events, or plain JSON if the server cannot stream. Its first byte decides which, since servers get Content-Type wrong.
func readEvents(body io.Reader, take func(event []byte) error) error {
	reader := bufio.NewReader(unicode.UTF8BOM.NewDecoder().Reader(body))
	first, err := firstByte(reader)
	switch {
	case err != nil:
		return transport.ErrCutShort
	case first == '{':
		return readJSON(reader, take)
	case strings.ContainsRune(":deir", rune(first)): // a comment, data, event, id or retry
		return readSSE(reader, take)
	default:
		page, _ := io.ReadAll(io.LimitReader(reader, transport.MaxErrorBody))
		return &transport.Refusal{Status: http.StatusOK, Body: page}
	}
}

// firstByte skips white space and peeks at what follows.
func firstByte(reader *bufio.Reader) (byte, error) {
	for {
		b, err := reader.ReadByte()
		if err != nil || b > ' ' {
			return b, cmp.Or(err, reader.UnreadByte())
		}
	}
}

func readJSON(reader io.Reader, take func([]byte) error) error {
	decoder := json.NewDecoder(http.MaxBytesReader(nil, io.NopCloser(reader), transport.MaxPage))
	for decoder.More() {
		var value json.RawMessage
		if err := decoder.Decode(&value); transport.Is[*http.MaxBytesError](err) {
			return err
		} else if err != nil {
			return transport.ErrCutShort
		}
		if !transport.Mentions(value, `"choices"`, `"error"`, `"usage"`) {
			return &transport.Refusal{Status: http.StatusOK, Body: value[:min(len(value), transport.MaxErrorBody)]}
		}
		if err := take(value); err != nil {
			return err
		}
	}
	return nil
}

func readSSE(reader io.Reader, take func([]byte) error) error {
	lines := bufio.NewScanner(reader)
	lines.Buffer(nil, maxLine)
	lines.Split(new(lineSplitter).split)
	event := sseEvent{take: take}
	for lines.Scan() {
		if err := event.addLine(lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return transport.ErrTooLarge
	}
	return event.dispatch()
}

// sseEvent gathers the lines of one server-sent event. It accepts framing that breaks the standard, which a library
// does not: tmaxmax/go-sse v0.12.0 loses or merges events in 3 of the 8 SSE framings in TestEventFramings.
type sseEvent struct {
	take    func([]byte) error
	data    []byte
	isError bool
}

func (e *sseEvent) addLine(line []byte) error {
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimSpace(value)
	switch {
	case len(line) == 0:
		return e.dispatch()
	case line[0] == '{': // a server that fails in mid-stream may forget the framing
		value = line
	case string(field) == "event":
		e.isError = string(value) == "error"
		return nil
	case string(field) == "error":
		e.isError = true
	case string(field) != "data":
		return nil
	}
	if len(e.data) > 0 {
		e.data = append(e.data, '\n')
	}
	if e.data = append(e.data, value...); len(e.data) > maxLine {
		return transport.ErrTooLarge
	}
	// Not every server ends an event with an empty line.
	if len(e.data) == len(value) && (json.Valid(value) || string(value) == doneEvent) {
		return e.dispatch()
	}
	return nil
}

func (e *sseEvent) dispatch() error {
	data, isError := e.data, e.isError
	e.data, e.isError = data[:0], false
	switch {
	case isError:
		return transport.RefusalIn(data)
	case len(data) == 0:
		return nil
	default:
		return e.take(data)
	}
}

// lineSplitter ends a line at LF, CR or CRLF, without waiting to see what follows a CR.
type lineSplitter struct {
	afterCR  bool
	searched int // so that a long line in small pieces is read only once
}

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	start := 0
	if s.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	from := max(start, s.searched)
	if i := bytes.IndexAny(data[from:], "\r\n"); i >= 0 {
		end := from + i
		s.afterCR, s.searched = data[end] == '\r', 0
		return end + 1, data[start:end], nil
	}
	s.searched = len(data)
	if atEOF && len(data) > start {
		s.searched = 0
		return len(data), data[start:], nil
	}
	return 0, nil, nil
}
