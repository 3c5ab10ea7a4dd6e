package skill

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// What one skill may hold, since all of it is hashed whenever it is loaded or run.
const (
	mostFiles = 10_000
	mostBytes = 256 << 20
)

// Contents is what a skill's folder holds just now.
type Contents struct {
	Hash  string   // SHA-256, in hex, of every name and content: a script may read any of them
	Files []string // those that the model might want: relative and with slashes, less SKILL.md, its tools and hidden ones
}

// Contents reads the whole folder.
func (s Skill) Contents() (Contents, error) {
	t := tally{sum: sha256.New()}
	if err := t.walk(s.Folder, ""); err != nil {
		return Contents{}, fmt.Errorf("the skill %s cannot be used: %w", s.Name, err)
	}
	contents := Contents{Hash: fmt.Sprintf("%x", t.sum.Sum(nil))}
	for _, name := range t.names {
		isTool := len(s.Scripts) > 0 && strings.HasPrefix(name, "tools/")
		if !isTool && !strings.EqualFold(name, FileName) && !strings.Contains("/"+name, "/.") {
			contents.Files = append(contents.Files, name)
		}
	}
	return contents, nil
}

type tally struct {
	sum     hash.Hash
	names   []string
	entries int
	bytes   int64
}

// walk follows links, or what they lead to could change unseen. The limits end a circle of them.
func (t *tally) walk(folder, prefix string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path, name := filepath.Join(folder, entry.Name()), prefix+entry.Name()
		info, err := os.Stat(path)
		switch t.entries++; {
		case entry.Name() == ".git" || entry.Name() == ".DS_Store" || absent(err):
			continue
		case err != nil:
		case t.entries > mostFiles || t.bytes+info.Size() > mostBytes:
			err = fmt.Errorf("it holds over %d files or %d MB; move its data out", mostFiles, mostBytes>>20)
		case info.IsDir():
			err = t.walk(path, name+"/")
		case info.Mode().IsRegular():
			err = t.add(path, name, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tally) add(path, name string, info fs.FileInfo) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	t.names, t.bytes = append(t.names, name), t.bytes+info.Size()
	fmt.Fprintf(t.sum, "%q %d\n", name, info.Size())
	_, err = io.CopyN(t.sum, file, info.Size())
	return err
}
