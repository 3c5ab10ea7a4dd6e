package check

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"syscall"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// The largest files, in bytes.
const (
	maxParsed = 1 << 20
	maxHashed = 64 << 20 // no tool reads a larger one
)

var errPassedOver = errors.New("too large, or not an ordinary file")

// Baselines describes files that the task may be about to change, unless it has done so already.
func Baselines(ctx context.Context, session journal.Session, paths []string, env tools.Env) []journal.Baseline {
	var files []snapshot
	for _, path := range paths {
		if _, known := session.Baselines[path]; known {
			continue
		}
		if file, err := snap(env.Workspace, path); err == nil {
			files = append(files, file)
		}
	}
	faults := parseAll(ctx, files, env)
	var baselines []journal.Baseline
	for _, file := range files {
		// A file that could not be parsed may have been broken, so it gets the benefit of the doubt.
		fault, parsed := faults[file.path]
		doubtful := !parsed && file.hash != "" && languageOf(file) != ""
		baselines = append(baselines, journal.Baseline{Path: file.path, Hash: file.hash, Broken: fault != "" || doubtful})
	}
	return baselines
}

// Changed lists the files that differ from their baselines, deleted ones too, by path.
func Changed(session journal.Session) []string {
	var paths []string
	for _, path := range slices.Sorted(maps.Keys(session.Baselines)) {
		file, err := snap(session.Task.Workspace, path)
		if file.hash != session.Baselines[path].Hash || err != nil && isFile(locate(session.Task.Workspace, path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// snapshot is a file as it is now.
type snapshot struct {
	path    string
	hash    string // empty if there is no file
	content []byte // nil if there is no file, or it is too large to parse
}

func snap(workspace, path string) (snapshot, error) {
	now := snapshot{path: path}
	file, err := os.OpenFile(locate(workspace, path), os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe would be waited on
	if errors.Is(err, fs.ErrNotExist) {
		return now, nil
	} else if err != nil {
		return now, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > maxHashed {
		return now, errPassedOver
	}
	sum := sha256.New()
	start, err := io.ReadAll(io.TeeReader(io.LimitReader(file, maxParsed+1), sum))
	if len(start) <= maxParsed {
		now.content = start
	} else if err == nil {
		_, err = io.Copy(sum, io.LimitReader(file, maxHashed))
	}
	now.hash = hex.EncodeToString(sum.Sum(nil))
	return now, err
}
