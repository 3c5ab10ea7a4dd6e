package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
)

// progressFile holds the results of an unfinished run, one on each line.
type progressFile string

// read skips a line that a crash cut short, so that its task is tried again.
func (p progressFile) read() map[string]Result {
	saved, _ := os.ReadFile(string(p)) // there is none before the first result
	results := map[string]Result{}
	for line := range bytes.Lines(saved) {
		var result Result
		if json.Unmarshal(line, &result) == nil {
			results[result.Task] = result
		}
	}
	return results
}

func (p progressFile) add(result Result) error {
	line, err := json.Marshal(result)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(string(p), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte("\n"), line...))
	return errors.Join(err, file.Close())
}

func (p progressFile) remove() { _ = os.Remove(string(p)) }
