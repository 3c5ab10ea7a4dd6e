package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agent/reins/engine"
)

// withPipedInput returns the prompt followed by stdin, unless that is a terminal.
func withPipedInput(ctx context.Context, typed string) (string, error) {
	var piped string
	if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice == 0 {
		if piped, err = readStdin(ctx); err != nil {
			return "", err
		}
	}
	var parts []string
	for _, part := range []string{typed, piped} {
		if strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	prompt := strings.Join(parts, "\n\n")
	if max(len(prompt), len(piped)) > engine.MaxMessage {
		return "", usagef("the prompt and piped input are over %d KB; save the text to a file, and name that in the prompt", engine.MaxMessage>>10)
	}
	if strings.Contains(piped, "\ufffd") {
		warn("some of the piped input is not UTF-8 and was replaced; iconv can convert it first")
	}
	return strings.TrimRight(strings.ReplaceAll(prompt, "\r\n", "\n"), "\n"), nil
}

// readStdin stops just past the longest message, or when ctx ends.
func readStdin(ctx context.Context) (string, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		decoded := transform.NewReader(os.Stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
		var err error
		text, err = io.ReadAll(io.LimitReader(decoded, engine.MaxMessage+1))
		done <- err
	}()
	// Some callers leave a pipe open with nothing to send, which would look like a hang.
	defer time.AfterFunc(3*time.Second, func() { warn("waiting for piped input to end; if there is none, add < " + os.DevNull) }).Stop()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("cannot read the piped input: %w", err)
		}
		return string(text), nil
	}
}
