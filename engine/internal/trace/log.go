package trace

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"agent/reins/store/journal"
)

// maxLog is the size at which the log is rotated, in bytes.
const maxLog = 4 << 20

// Log is reins.log in the data folder: a line of JSON for each step, with names and numbers and none of anyone's words.
// A line that cannot be written is dropped, since the journal holds the same and more.
type Log struct {
	lines *slog.Logger
}

// NewLog touches no file yet.
func NewLog(folder string) *Log {
	return &Log{slog.New(slog.NewJSONHandler(logFile{filepath.Join(folder, "reins.log"), maxLog}, nil)).With("pid", os.Getpid())}
}

// Step logs a step, unless it is a move within a round, which the other steps imply.
func (l *Log) Step(s Step) {
	if s.Type == State && !s.endsRun() && s.Name != string(journal.Parsing) {
		return
	}
	fields := []slog.Attr{slog.String("session", s.Session), slog.String("task", s.Task), slog.Int("round", s.Round), slog.Float64("seconds", s.Seconds)}
	for _, field := range [][2]string{{"name", s.publicName()}, {"mode", s.Mode}, {"outcome", s.Outcome}} {
		if field[1] != "" {
			fields = append(fields, slog.String(field[0], field[1]))
		}
	}
	if s.Usage != nil {
		fields = append(fields, slog.Any("usage", s.Usage))
	}
	if s.Repairs != "" {
		fields = append(fields, slog.Bool("repaired", true))
	}
	if s.Type == Compaction {
		fields = append(fields, slog.Int("before", s.Before), slog.Int("after", s.After))
	}
	level := slog.LevelInfo
	if s.fault() != "" || s.Type == Guard {
		level = slog.LevelWarn
	}
	line := slog.NewRecord(s.Start.Add(s.Took()), level, string(s.Type), 0)
	line.AddAttrs(fields...)
	_ = l.lines.Handler().Handle(context.Background(), line)
}

// logFile is opened for each line, so that any number of processes can append to it and any can rotate it.
type logFile struct {
	path  string
	limit int64
}

func (f logFile) Write(line []byte) (int, error) {
	if f.size() >= f.limit {
		f.rotate()
		if f.size() >= 2*f.limit {
			return 0, errors.New("the log is full, and cannot be set aside")
		}
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Write(line)
}

func (f logFile) size() int64 {
	info, err := os.Stat(f.path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// rotate checks the size again under a lock, or a second process would replace the full log with a nearly empty one.
func (f logFile) rotate() {
	lock := flock.New(f.path + ".lock")
	if held, _ := lock.TryLock(); held {
		defer lock.Close()
		if f.size() >= f.limit {
			_ = os.Rename(f.path, f.path+".1") // the next line tries again
		}
	}
}
