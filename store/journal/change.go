package journal

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Changed is the difference between the snapshots before and after a call, or a run of the checks.
// A long call may have several. Those of a background command come later than its Result.
type Changed struct {
	ID        string    `json:"id,omitempty"`   // in one session, later IDs sort after earlier ones
	Task      string    `json:"task,omitempty"` // the one that made the call, if that is not the event's own
	Began     time.Time `json:"began,omitzero"` // when the call began
	Changes   []Change  `json:"changes"`
	Uncounted bool      `json:"uncounted,omitempty"`  // there was too much text to count every line
	TakenBack bool      `json:"taken_back,omitempty"` // reins made them, to take back an attempt
}

// Undone records an undo of a task's changes to files, or a redo.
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
	Git       bool   `json:"git,omitempty"`        // it is one of git's own files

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

// IsWork is false for a by-product that was made or changed, as by a run of the tests. Removing one is work, since that may be the task.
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

// NetChange is the sum of several changes to one path.
type NetChange struct {
	Change
	Midway bool // something else changed the path between two of them, so Before is from then
}

// Net adds up changes that were made in this order. It returns the paths that they left different, sorted.
func Net(changes []Change) []NetChange {
	nets := make([]NetChange, 0, len(changes))
	places := make(map[string]int, len(changes))
	for _, change := range changes {
		if i, known := places[change.Path]; known {
			nets[i].add(change)
		} else {
			places[change.Path] = len(nets)
			nets = append(nets, NetChange{Change: change})
		}
	}
	nets = slices.DeleteFunc(nets, func(net NetChange) bool { return net.Before.Same(net.After) })
	slices.SortFunc(nets, func(a, b NetChange) int { return strings.Compare(a.Path, b.Path) })
	return nets
}

func (n *NetChange) add(next Change) {
	follows := n.After.Same(next.Before) || n.After.Kind == Folder && next.Before.Kind == Folder
	takesBack := next.After.Same(n.Before)
	switch {
	case n.Before.Same(n.After) && !n.Midway:
		n.Change = next
	case !follows, n.Doubt != "" && next.Doubt == "" && !takesBack: // undoing the earlier changes could lose someone else's
		*n = NetChange{Change: next, Midway: !n.Before.Same(next.Before)}
	default:
		n.After, n.Reflog, n.Added, n.Removed = next.After, next.Reflog, n.Added+next.Added, n.Removed+next.Removed
		n.Doubt, n.ByTool, n.ByProduct = cmp.Or(next.Doubt, n.Doubt), n.ByTool && next.ByTool, n.ByProduct && next.ByProduct
	}
}

// Visible returns the changes to show to the user. It leaves out by-products, and a folder that was made or removed
// along with files that are listed.
func Visible(nets []NetChange) []NetChange {
	holds := map[string]bool{}
	for _, net := range nets {
		for folder := path.Dir(net.Path); !holds[folder]; folder = path.Dir(folder) {
			holds[folder] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(nets), func(net NetChange) bool {
		return net.ByProduct || net.IsFolder() && holds[net.Path] && net.Before.Exists() != net.After.Exists() && net.Before.Uncopied+net.After.Uncopied == ""
	})
}

// Moves pairs each new path with a removed one that held the same content. It returns the old paths, by the new.
func Moves(nets []NetChange) map[string]string {
	type content struct {
		kind       FileKind
		hash, name string
	}
	if !slices.ContainsFunc(nets, func(net NetChange) bool { return !net.Before.Exists() }) {
		return nil
	}
	removed, moves, taken := map[content][]string{}, map[string]string{}, map[string]bool{}
	for _, net := range nets {
		if old := net.Before; old.Hash != "" && !net.After.Exists() {
			for _, name := range []string{path.Base(net.Path), ""} {
				removed[content{old.Kind, old.Hash, name}] = append(removed[content{old.Kind, old.Hash, name}], net.Path)
			}
		}
	}
	for _, sameName := range []bool{true, false} { // among equal files, pair those of the same name first
		for _, net := range nets {
			wanted := content{kind: net.After.Kind, hash: net.After.Hash}
			if sameName {
				wanted.name = path.Base(net.Path)
			} else if net.After.Size == 0 && net.After.Uncopied == "" { // all empty files are alike
				continue
			}
			for ; !net.Before.Exists() && moves[net.Path] == "" && len(removed[wanted]) > 0; removed[wanted] = removed[wanted][1:] {
				if from := removed[wanted][0]; !taken[from] {
					moves[net.Path], taken[from] = from, true
				}
			}
		}
	}
	return moves
}

// Tally is the size of some changes.
type Tally struct {
	Files          int // a moved file is one, and so is a folder that is shown
	Added, Removed int // lines
	Unsure         int // of Files, those that may be someone else's changes
	Git            bool
}

// TallyOf measures the visible part of changes that were made in this order.
func TallyOf(changes []Change) (tally Tally) {
	nets := Net(changes)
	shown := Visible(nets)
	moves := Moves(shown)
	for _, net := range shown {
		tally.Added, tally.Removed = tally.Added+net.Added, tally.Removed+net.Removed
		if moves[net.Path] != "" {
			continue
		}
		if tally.Files++; net.Doubt != "" {
			tally.Unsure++
		}
	}
	tally.Git = slices.ContainsFunc(nets, func(net NetChange) bool { return net.Git })
	return tally
}
