package transport

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Limits on the debug folder. The oldest records make way before each request.
const (
	maxRecords     = 1000
	maxRecordsSize = 100 << 20
	maxRecordPart  = 8 << 20 // of one request, and of one reply
)

const recordSuffix = ".reins.http"

// recorder keeps each request and its raw reply in a file of their own, without secrets.
// Once its folder is made, a record that cannot be written is lost: that is no reason to stop a task.
type recorder struct {
	folder  string
	secrets *strings.Replacer
	next    http.RoundTripper
}

func newRecorder(folder string, secrets *strings.Replacer, next http.RoundTripper) (recorder, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return recorder{}, fmt.Errorf("cannot make the folder for --debug: %w; put that right, or leave the flag out", err)
	}
	return recorder{folder, secrets, next}, nil
}

func (r recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.makeRoom()
	file, err := os.CreateTemp(r.folder, time.Now().UTC().Format("20060102-150405.000000")+"-*"+recordSuffix) // owner-only
	if err != nil {
		return r.next.RoundTrip(request)
	}
	out := &record{file: file, secrets: r.secrets}
	out.begin(request.Method+" "+Display(request.URL), request.Header)
	if request.GetBody != nil {
		if body, err := request.GetBody(); err == nil {
			_, _ = io.Copy(out, body)
		}
	}
	fmt.Fprint(out, "\n\n")
	response, err := r.next.RoundTrip(request)
	if err != nil {
		out.begin("No answer: "+err.Error(), nil)
		out.close()
		return nil, err
	}
	out.begin(response.Proto+" "+response.Status, response.Header)
	response.Body = recordedBody{response.Body, out}
	return response, nil
}

// makeRoom removes the oldest records, and no other file. Their names sort by age.
func (r recorder) makeRoom() {
	entries, _ := os.ReadDir(r.folder)
	kept, size := 1, int64(2*maxRecordPart) // the one to come
	for _, entry := range slices.Backward(entries) {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), recordSuffix) {
			if kept, size = kept+1, size+info.Size(); kept > maxRecords || size > maxRecordsSize {
				_ = os.Remove(filepath.Join(r.folder, entry.Name()))
			}
		}
	}
}

type recordedBody struct {
	body   io.ReadCloser
	record *record
}

func (b recordedBody) Read(data []byte) (int, error) {
	return io.TeeReader(b.body, b.record).Read(data)
}

func (b recordedBody) Close() error {
	b.record.close()
	return b.body.Close()
}

// record writes whole lines, so that a secret which arrives in two pieces is still hidden.
type record struct {
	file    *os.File
	secrets *strings.Replacer
	line    []byte
	room    int // left for the request, or for the reply
}

// begin starts the request or the reply.
func (r *record) begin(first string, header http.Header) {
	r.room = maxRecordPart
	fmt.Fprintln(r, first)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		value := hidden
		if slices.Contains([]string{"Accept", "Content-Length", "Content-Type", "Date", "Retry-After", "Retry-After-Ms", "Server"}, name) {
			value = strings.Join(header[name], ", ")
		}
		fmt.Fprintf(r, "%s: %s\n", name, value)
	}
	fmt.Fprintln(r)
}

// Write never fails, since that would break the reply that is being read.
func (r *record) Write(data []byte) (int, error) {
	if r.room < 0 {
		return len(data), nil
	}
	if r.room -= len(data); r.room < 0 {
		r.line = fmt.Appendf(nil, "[the rest is left out: it is over %d MB]\n\n", maxRecordPart>>20)
		r.flush()
		return len(data), nil
	}
	end := bytes.LastIndexByte(data, '\n') + 1
	if r.line = append(r.line, data[:end]...); end > 0 {
		r.flush()
	}
	r.line = append(r.line, data[end:]...)
	return len(data), nil
}

func (r *record) flush() {
	_, _ = r.file.WriteString(r.secrets.Replace(string(r.line)))
	r.line = r.line[:0]
}

func (r *record) close() {
	r.flush()
	_ = r.file.Close()
}
