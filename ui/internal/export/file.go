package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agent/reins/engine"
	"agent/reins/ui/internal/plain"
)

// Format is a way to write a document, named by the ending of its files.
type Format string

// The formats.
const (
	AsMarkdown Format = ".md"
	AsJSON     Format = ".json"
)

// FormatOf goes by a file's name.
func FormatOf(name string) Format {
	if strings.EqualFold(filepath.Ext(name), string(AsJSON)) {
		return AsJSON
	}
	return AsMarkdown
}

// Write writes a document in this format.
func (f Format) Write(w io.Writer, d Document) error {
	if f == AsJSON {
		return plain.WriteJSON(w, d)
	}
	return markdown(w, d)
}

// ToFile saves an open session, and returns the new file's path. A relative name is in the session's workspace,
// and one that ends in .json gets JSON. "", "md" and "json" leave the choice of a name to it.
func ToFile(session engine.Session, name string) (path string, err error) {
	past, err := session.Watch().Next(context.Background()) // the first one does not wait
	if err != nil {
		return "", err
	}
	d := Of(session.ID(), past.Events)
	if len(d.Entries) == 0 {
		return "", errors.New("there is nothing to export yet")
	}
	switch name {
	case "", "md", "markdown":
		return AsMarkdown.SaveIn(d.Workspace, d)
	case "json":
		return AsJSON.SaveIn(d.Workspace, d)
	}
	if name = engine.ExpandHome(name); !filepath.IsAbs(name) {
		name = filepath.Join(d.Workspace, name)
	}
	return FormatOf(name).Save(name, d)
}

// Save writes a new file that only its owner can read, and returns its path. Given a folder, it is SaveIn.
func (f Format) Save(path string, d Document) (string, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return f.SaveIn(path, d)
	}
	return path, f.create(path, d)
}

// SaveIn is Save under a name that the folder does not have yet.
func (f Format) SaveIn(folder string, d Document) (path string, err error) {
	for n, suffix := 2, ""; ; n, suffix = n+1, fmt.Sprint("-", n) {
		path = filepath.Join(folder, "reins-"+d.ID+suffix+string(f))
		if err = f.create(path, d); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

func (f Format) create(path string, d Document) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("cannot export to %s: %w; choose another name or folder", path, errors.Unwrap(err))
	}
	if err := errors.Join(f.Write(file, d), file.Close()); err != nil {
		_ = os.Remove(path) // half an export would pass for a whole one
		return fmt.Errorf("cannot export to %s: %w", path, err)
	}
	return nil
}
