package trace

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// Each line opens the file for itself, so these writers share no more than processes would.
func TestManyWritersKeepTheLogWholeAndBounded(t *testing.T) {
	const most = 20_000
	file := logFile{filepath.Join(t.TempDir(), "reins.log"), most}
	var writers sync.WaitGroup
	for writer := range 8 {
		writers.Go(func() {
			for line := range 500 {
				_, _ = fmt.Fprintf(file, "{\"writer\": %d, \"line\": %d}\n", writer, line)
			}
		})
	}
	writers.Wait()
	for _, name := range []string{file.path, file.path + ".1"} {
		text, _ := os.ReadFile(name)
		if len(text) > 2*most+1000 || name != file.path && len(text) < most {
			t.Errorf("%s has %d bytes", name, len(text))
		}
		for line := range bytes.Lines(text) {
			if !json.Valid(line) {
				t.Fatalf("a torn line: %q", line)
			}
		}
	}
}

func TestALogThatCannotBeSetAsideStopsGrowing(t *testing.T) {
	file := logFile{filepath.Join(t.TempDir(), "reins.log"), 100}
	if err := os.MkdirAll(filepath.Join(file.path+".1", "in the way"), 0o700); err != nil {
		t.Fatal(err)
	}
	for range 100 {
		_, _ = file.Write([]byte("123456789\n"))
	}
	if file.size() != 200 {
		t.Errorf("it has %d bytes", file.size())
	}
}

// BenchmarkLogARound logs a request and a call.
func BenchmarkLogARound(b *testing.B) {
	log := NewLog(b.TempDir())
	for b.Loop() {
		log.Step(Step{Type: Model, Start: time.Now(), Name: "m", Mode: "native", Outcome: "calls", Usage: &Usage{Prompt: 1200, Completion: 40}})
		log.Step(Step{Type: Tool, Start: time.Now(), Name: "read_file", Outcome: "ok"})
	}
}
