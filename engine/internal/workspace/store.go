// Package workspace finds what a call changed by comparing snapshots of the files, and can undo it. Start at [Workspace].
//
// A call runs inside a [Span]. Each scan of a workspace, by any process, attributes what has changed since the last scan to
// the spans that are open. With one span the change is certainly its own; with several it is marked as doubtful; with none
// it is the user's. The result is a [Record], which the session copies into its journal. Plan and Apply undo changes, and
// leave alone whatever has changed since.
//
// Each workspace has a folder below snapshots/, named by a hash of its path:
//
//	lock               held to scan, to write a file for a tool, to restore, or to prune
//	state              the last snapshot's hash, and the open spans
//	running/ID         locked by the process in which span ID is open; its time is when that was last seen alive
//	changes/SESSION/   the records, which also say which copies are still wanted
//	copies/            a pack, of files' contents and of the last snapshot
package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"agent/reins/engine/internal/workspace/pack"
	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/tools/gitrepo"
)

const (
	ownerOnlyFile   = 0o600
	ownerOnlyFolder = 0o700
)

// Store is the snapshots of every workspace. It is safe for concurrent use.
type Store struct {
	Limits snapshot.Limits
	Cap    int64 // bytes, for all of the copies

	// Older returns a content that store format 1 kept in its database, or nil.
	Older func(hash string) ([]byte, error)

	// Exists reports whether a session is still stored. If it is not, a prune deletes its copies.
	Exists func(session string) bool

	dataDir string
	mu      sync.Mutex
	open    map[string]*Workspace // by folder
}

// NewStore returns the store in reins' data folder. It makes nothing until it is needed.
func NewStore(dataDir string) *Store {
	if abs, err := filepath.Abs(dataDir); err == nil {
		dataDir = abs
	}
	if resolved, err := filepath.EvalSymlinks(dataDir); err == nil { // scans skip it by its resolved path
		dataDir = resolved
	}
	return &Store{
		Limits: snapshot.DefaultLimits, Cap: 10 << 30, Older: func(string) ([]byte, error) { return nil, nil },
		Exists: func(string) bool { return true }, dataDir: dataDir, open: map[string]*Workspace{},
	}
}

func (s *Store) dir() string { return filepath.Join(s.dataDir, "snapshots") }

// folders lists the snapshot folders of all workspaces.
func (s *Store) folders() (dirs []string) {
	found, _ := os.ReadDir(s.dir()) // there may be none
	for _, entry := range found {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(s.dir(), entry.Name()))
		}
	}
	return dirs
}

// Workspace returns the Workspace for a folder, whose path is absolute and has no links in it.
func (s *Store) Workspace(root string) *Workspace {
	dir := s.folderOf(root)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[dir] == nil {
		s.open[dir] = s.workspaceIn(dir, root)
	}
	return s.open[dir]
}

func (s *Store) folderOf(root string) string {
	name := sha256.Sum256([]byte(root))
	return filepath.Join(s.dir(), hex.EncodeToString(name[:12]))
}

// Move hands a workspace's copies on to the path that it has been renamed to. It fails if that path has copies of its own.
func (s *Store) Move(from, to string) error {
	if err := os.Rename(s.folderOf(from), s.folderOf(to)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s *Store) workspaceIn(dir, root string) *Workspace {
	home, _ := os.UserHomeDir() // without one, no folder is taken for it
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	copies := pack.In(filepath.Join(dir, "copies"))
	w := &Workspace{
		scanner:  &snapshot.Scanner{Root: root, Git: gitFolderOutside(root), Skip: s.dataDir, Home: home, Copies: copies, Limits: s.Limits},
		contents: contents{pack: copies, store: s},
	}
	w.records = recordLog{dir: filepath.Join(dir, "changes"), contents: w.contents}
	w.tracker = &tracker{store: s, dir: dir, scanner: w.scanner, contents: w.contents, records: w.records, semaphore: make(chan struct{}, 1)}
	return w
}

// Close frees the files that the store holds open. Every span must have ended.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.open {
		w.contents.pack.Close()
	}
}

// gitFolderOutside finds the git folder of a worktree, or of a repository of which the workspace is a part.
func gitFolderOutside(root string) string {
	if root == "" {
		return ""
	}
	if folder := gitrepo.Dir(root); !Contains(root, folder) {
		return folder
	}
	return ""
}

// Contains reports whether a path is a folder, or lies in it. Both are absolute.
func Contains(folder, path string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}
