package model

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
)

const doneEvent = "[DONE]"

// readEvents hands take each event of a reply's body, until the body ends or take fails.
// It goes by the content, since servers mislabel it: server-sent events, or plain JSON from one that cannot stream.
func readEvents(body io.Reader, take func(event []byte) error) error {
	reader := bufio.NewReader(unicode.UTF8BOM.NewDecoder().Reader(body))
	first, err := firstByte(reader)
	switch {
	case err != nil:
		return errCutShort
	case first == '{':
		return readJSON(reader, take)
	case strings.ContainsRune(":deir", rune(first)): // a comment, data, event, id or retry
		return readSSE(reader, take)
	default:
		page, _ := io.ReadAll(io.LimitReader(reader, maxErrorBody))
		return &refusal{status: http.StatusOK, body: page}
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
	decoder := json.NewDecoder(http.MaxBytesReader(nil, io.NopCloser(reader), maxPage))
	for decoder.More() {
		var value json.RawMessage
		if err := decoder.Decode(&value); is[*http.MaxBytesError](err) {
			return err
		} else if err != nil {
			return errCutShort
		}
		if !mentions(value, `"choices"`, `"error"`, `"usage"`) {
			return &refusal{status: http.StatusOK, body: value[:min(len(value), maxErrorBody)]}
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
		return errTooLarge
	}
	return event.dispatch()
}

// sseEvent gathers the lines of one server-sent event.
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
		return errTooLarge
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
		return refusalIn(data)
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
