package journal

import (
	"encoding/json"
	"io/fs"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Changed is the difference between two snapshots of the workspace, which one call or one run of the checks lay between.
// A long call may have several. Those of a background command come later than its Result.
type Changed struct {
	ID        string    `json:"id,omitempty"`   // a session's sort in their order
	Task      string    `json:"task,omitempty"` // the one that made the call, if that is not the event's own
	Began     time.Time `json:"began,omitzero"` // when the call did
	Changes   []Change  `json:"changes"`
	Uncounted bool      `json:"uncounted,omitempty"` // there was too much text to count every line
}

// Undone is the user's putting back of a task's files, or their taking that back.
type Undone struct {
	Task    string   `json:"task"`
	Changes []Change `json:"changes"`
	Redo    bool     `json:"redo,omitempty"`
	Pending bool     `json:"pending,omitempty"` // this is only the intent; another follows, with the changes that were made

	Failed bool `json:"failed,omitempty"` // some changes could not be made just then, so the next undo tries them again

	// Rewind is the number of a message, if the files went back to before it. Task is then a new ID, by which that can be undone.
	Rewind int `json:"rewind,omitempty"`
}

// Change is what one path held before and after.
type Change struct {
	Path    string `json:"path"` // with slashes; relative to the workspace if it lies inside, and else absolute
	Before  File   `json:"before,omitzero"`
	After   File   `json:"after,omitzero"`
	Added   int    `json:"added,omitempty"` // lines
	Removed int    `json:"removed,omitempty"`

	Doubt     string `json:"doubt,omitempty"`      // why it may be someone else's change
	ByTool    bool   `json:"by_tool,omitempty"`    // a file tool made it, so the content is the model's own
	ByProduct bool   `json:"by_product,omitempty"` // a tool's cache, or one of git's own files
	Git       bool   `json:"git,omitempty"`        // the latter

	Reflog int64 `json:"reflog,omitempty"` // for git's index: the size of HEAD's log, which each commit or checkout adds to
}

// File is what a path holds. The zero File is nothing.
type File struct {
	Kind FileKind    `json:"kind"`
	Mode fs.FileMode `json:"mode,omitempty"` // its permissions
	Size int64       `json:"size,omitempty"`
	Hash string      `json:"hash,omitempty"` // the SHA-256 of its content, or of a link's target

	Uncopied string `json:"uncopied,omitempty"` // why no copy is kept; Hash is then of its size, time and inode
	Staged   string `json:"staged,omitempty"`   // for git's index, a hash of what is staged, which `git status` does not alter
	Inode    uint64 `json:"inode,omitempty"`    // if it has hard links
	AnyMode  bool   `json:"any_mode,omitempty"` // Mode was not observed
}

// FileKind is the type of a File.
type FileKind string

// The kinds of file.
const (
	Regular FileKind = "file"
	Folder  FileKind = "folder"
	Link    FileKind = "link"
	Special FileKind = "special" // a socket, a pipe or a device
)

// Exists reports whether there is anything at the path.
func (f File) Exists() bool { return f.Kind != "" }

// Same reports whether two files have one kind, mode and content.
func (f File) Same(other File) bool {
	return f.Kind == other.Kind && (f.Mode == other.Mode || f.AnyMode || other.AnyMode) &&
		(f.Hash == other.Hash || f.Staged != "" && f.Staged == other.Staged)
}

// Reversed returns the change that takes this one back.
func (c Change) Reversed() Change {
	c.Before, c.After, c.Added, c.Removed = c.After, c.Before, c.Removed, c.Added
	return c
}

// IsWork is false for what a run of the tests leaves behind. A by-product's removal may have been the task's whole point.
func (c Change) IsWork() bool {
	return !c.ByProduct || c.Git || !c.After.Exists()
}

// IsFolder reports whether the path is a folder, or nothing, on both sides.
func (c Change) IsFolder() bool {
	return (c.Before.Kind == Folder || !c.Before.Exists()) && (c.After.Kind == Folder || !c.After.Exists())
}

// Name is the path as a person would list it: a folder's ends in a slash.
func (c Change) Name() string {
	if c.IsFolder() {
		return c.Path + "/"
	}
	return c.Path
}

// quotedPath starts a path that is stored in Go's quoting, since JSON cannot hold bytes that are not UTF-8.
const quotedPath = "\x00"

type plainChange Change

// MarshalJSON keeps every byte of the path.
func (c Change) MarshalJSON() ([]byte, error) {
	if !utf8.ValidString(c.Path) {
		c.Path = quotedPath + strconv.Quote(c.Path)
	}
	return json.Marshal(plainChange(c))
}

// UnmarshalJSON undoes MarshalJSON.
func (c *Change) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, (*plainChange)(c))
	if quoted, isQuoted := strings.CutPrefix(c.Path, quotedPath); isQuoted && err == nil {
		c.Path, err = strconv.Unquote(quoted)
	}
	return err
}
