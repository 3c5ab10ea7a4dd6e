package snapshot

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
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

// staged hashes what a git index has staged. It leaves out each file's stat, which git refreshes even when it only reads. It
// returns "" for an index that it cannot parse. The format is in gitformat-index(5).
func staged(index []byte) string {
	const header, statSize, modeAt = 12, 40, 24
	idSize := sha1.Size
	if end := len(index) - sha256.Size; end > 0 && sha256.Sum256(index[:end]) == [sha256.Size]byte(index[end:]) {
		idSize = sha256.Size
	}
	if len(index) < header+idSize || string(index[:4]) != "DIRC" {
		return ""
	}
	version, count := binary.BigEndian.Uint32(index[4:]), binary.BigEndian.Uint32(index[8:])
	rest, sum := index[header:len(index)-idSize], sha256.New()
	for range count {
		nameAt := statSize + idSize + 2
		if len(rest) <= nameAt {
			return ""
		}
		if extended := rest[nameAt-2]&0x40 != 0; extended {
			nameAt += 2
		}
		from := nameAt
		for more := version == 4; more && from < len(rest); from++ { // how much of the name before it to drop
			more = rest[from]&0x80 != 0
		}
		length := bytes.IndexByte(rest[min(from, len(rest)):], 0)
		end := from + length + 1
		next := end
		if version != 4 {
			next = (end + 7) &^ 7
		}
		if length < 0 || next > len(rest) {
			return ""
		}
		sum.Write(rest[modeAt : modeAt+4])
		sum.Write(rest[statSize:end])
		rest = rest[next:]
	}
	if bytes.Contains(rest, []byte("link\x00")) { // most of it is in another file
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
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
