package snapshot

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
)

// isObject reports whether a file below a git folder's objects/ is named after its content.
func isObject(name string, now stat) bool {
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "pack-"), ".")
	return now.mode.IsRegular() && len(name) >= 38 && strings.Trim(name, "0123456789abcdef") == ""
}

// asObject drops what changes while an object stays the same: our hard link alters its ctime, and git touches its mtime.
func asObject(now stat) stat {
	now.mtime, now.ctime, now.mode = 0, objectTime, now.mode&^hardLinked
	return now
}

// objectTime marks a stat as a git object's, in place of its ctime.
const objectTime = -1

func (s stat) isObject() bool { return s.ctime == objectTime }

// InGit splits a path at the end of the git folder that it is or lies in. Both parts are empty if there is none.
func (sc *Scanner) InGit(name string) (folder, rest string) {
	end := strings.Index("/"+name+"/", "/.git/") + len(".git")
	if outside := filepath.ToSlash(sc.Git); outside != "" && strings.HasPrefix(name+"/", outside+"/") {
		end = len(outside)
	} else if end < len(".git") {
		return "", ""
	}
	return name[:end], strings.TrimPrefix(name[end:], "/")
}

// IsObjects reports whether a path within a git folder is, or lies in, its objects or a submodule's.
func IsObjects(rest string) bool {
	return strings.HasPrefix(rest+"/", "objects/") || strings.HasPrefix(rest, "modules/") && strings.Contains(rest+"/", "/objects/")
}

// Reflog is the size of HEAD's log beside an index, or 0 if there is none.
func (sc *Scanner) Reflog(index string) int64 {
	log, _ := lstat(filepath.Join(filepath.Dir(sc.Abs(index)), "logs", "HEAD"))
	return log.size
}

// isTransient reports whether a name is one of git's lock or temporary files. Restoring one would lock the repository.
func isTransient(name string) bool {
	return strings.HasSuffix(name, ".lock") || strings.HasSuffix(name, ".ipc") || name == "gc.pid" ||
		strings.HasPrefix(name, "tmp_obj_") || strings.HasPrefix(name, "tmp_pack_") || strings.HasPrefix(name, "tmp_idx_")
}

// MayHaveObject is false only if a git folder surely lacks the object with this ID, in hex.
func MayHaveObject(gitFolder, id string) bool {
	objects := filepath.Join(gitFolder, "objects")
	raw, err := hex.DecodeString(id)
	for _, name := range []string{filepath.Join(id[:2], id[2:]), filepath.Join("info", "alternates")} {
		if _, missing := lstat(filepath.Join(objects, name)); missing == nil || err != nil {
			return true
		}
	}
	packs, _ := os.ReadDir(filepath.Join(objects, "pack")) // there may be none
	return slices.ContainsFunc(packs, func(file fs.DirEntry) bool {
		return strings.HasSuffix(file.Name(), ".idx") && packMayContain(filepath.Join(objects, "pack", file.Name()), raw)
	})
}

// packMayContain searches a pack's index of version 2: a header, 256 running counts by first byte, and then the IDs in order.
func packMayContain(path string, id []byte) bool {
	var header struct {
		Magic, Version uint32
		Counts         [256]uint32
	}
	index, err := os.Open(path)
	if err != nil {
		return true
	}
	defer index.Close()
	if binary.Read(index, binary.BigEndian, &header) != nil || header.Version != 2 {
		return true
	}
	listed := make([]byte, len(id))
	_, found := sort.Find(int(header.Counts[255]), func(i int) int {
		if _, err := index.ReadAt(listed, int64(binary.Size(header)+i*len(id))); err != nil {
			return 0
		}
		return bytes.Compare(id, listed)
	})
	return found
}
