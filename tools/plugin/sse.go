package plugin

import (
	"bufio"
	"bytes"
	"io"
)

// filterEvents passes on only the events of MCP's older HTTP transport, each in a read of its own. The SDK ends the session
// at any other event, such as a keep-alive, and loses what it has read together with the first.
func filterEvents(stream io.ReadCloser) io.ReadCloser {
	events, out := io.Pipe()
	go func() {
		lines := bufio.NewScanner(stream)
		lines.Buffer(nil, maxMessageSize)
		var event []byte
		name, hasData := "", false
		for len(event) <= maxMessageSize && lines.Scan() {
			if line := lines.Bytes(); len(line) > 0 {
				switch field, value, _ := bytes.Cut(line, []byte(":")); string(field) {
				case "event":
					name = string(bytes.TrimSpace(value))
				case "data":
					event, hasData = append(append(event, line...), '\n'), hasData || len(bytes.TrimSpace(value)) > 0
				}
				continue
			}
			if hasData && (name == "" || name == "message" || name == "endpoint") {
				_, _ = out.Write(append(event, "event: "+name+"\n\n"...)) // if it fails, the stream is closed too
			}
			event, name, hasData = nil, "", false
		}
		out.CloseWithError(lines.Err())
	}()
	return eventStream{events, stream}
}

type eventStream struct {
	*io.PipeReader
	source io.Closer
}

func (s eventStream) Close() error {
	s.PipeReader.Close()
	return s.source.Close()
}
