package engine

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agent/reins/store/journal"
)

// In bytes.
const (
	largestCopy    = 16 << 20 // as for the file tools
	largestWatched = 64 << 20 // and the most that is copied for one commit
)

// snapshot is a file as it was at one moment.
type snapshot struct {
	hash     string      // empty if there was no file
	info     fs.FileInfo // nil likewise
	folder   string      // then, the outermost of its folders that was missing too
	settled  bool        // any later change will show in info
	held     []byte      // its content, if that has not been offered to the store
	uncopied string      // why no copy of it is kept
}

// snap fails for what is not a plain file, or is too large to watch. It returns the content if that is small enough to copy.
func snap(workspace, path string) (now snapshot, content []byte, err error) {
	began := time.Now()
	now.info, err = os.Lstat(inWorkspace(workspace, path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return snapshot{folder: missingFolder(workspace, path), settled: true}, nil, nil
	case err != nil:
		return now, nil, err
	case !now.info.Mode().IsRegular() || now.info.Size() > largestWatched:
		return now, nil, errors.New("too large, or not a plain file")
	}
	file, err := os.OpenFile(inWorkspace(workspace, path), os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe may just have taken its place
	if err != nil {
		return now, nil, err
	}
	defer file.Close()
	sum := sha256.New()
	content, err = io.ReadAll(io.TeeReader(io.LimitReader(file, largestCopy+1), sum))
	if err == nil {
		_, err = io.Copy(sum, io.LimitReader(file, largestWatched))
	}
	now.hash, now.settled = hex.EncodeToString(sum.Sum(nil)), began.Sub(now.info.ModTime()).Abs() > clockTick(now.info)
	return now, content, err
}

// clockTick is how far apart two writes may be and still leave a file with the same time.
func clockTick(info fs.FileInfo) time.Duration {
	if info.ModTime().Nanosecond() == 0 {
		return 2 * time.Second
	}
	return 20 * time.Millisecond
}

// isCurrent reports, without reading the file, that it is surely still as it was.
func (s snapshot) isCurrent(workspace, path string) bool {
	info, err := os.Lstat(inWorkspace(workspace, path))
	if s.info == nil || err != nil {
		return s.settled && s.info == nil && errors.Is(err, fs.ErrNotExist)
	}
	return s.settled && os.SameFile(s.info, info) && info.Size() == s.info.Size() && info.ModTime().Equal(s.info.ModTime()) && info.Mode() == s.info.Mode()
}

// to describes the change from this snapshot to other content.
func (s snapshot) to(path, hash string) journal.Change {
	change := journal.Change{Path: path, Before: s.hash, After: hash, Folder: s.folder}
	if s.info != nil {
		change.Mode = uint32(s.info.Mode().Perm())
	}
	return change
}

func holds(workspace, path, hash string) bool {
	now, _, err := snap(workspace, path)
	return err == nil && now.hash == hash
}

func missingFolder(workspace, path string) (outermost string) {
	for folder := filepath.Dir(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(inWorkspace(workspace, folder)); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		outermost = filepath.ToSlash(folder)
	}
	return outermost
}

// copier keeps contents for the next commit.
type copier struct {
	log  *log
	keys []string
	kept int // bytes
}

func (t *task) copier() *copier {
	return &copier{log: t.log, keys: t.keys.values}
}

// keep says why, if it keeps no copy.
func (c *copier) keep(hash string, content []byte) (whyNot string) {
	switch {
	case hash == "":
	case len(content) > largestCopy:
		return fmt.Sprintf("it is over %d MB", largestCopy>>20)
	case c.kept+len(content) > largestWatched:
		return fmt.Sprintf("the files to copy at once came to over %d MB", largestWatched>>20)
	case slices.ContainsFunc(c.keys, func(key string) bool { return hasKey(content, key) }):
		return "it holds the server's key"
	default:
		c.kept += len(content)
		c.log.keep(hash, content)
	}
	return ""
}

func hasKey(content []byte, key string) bool {
	return bytes.Contains(content, []byte(key)) || bytes.Contains(decoded(content), []byte(key))
}

func decoded(content []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content) // it replaces bad input, and never fails
	return text
}
