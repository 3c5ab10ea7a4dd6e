package gitrepo

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"
)

// maxIndexSize is in bytes, and holds about two million files. It also bounds the paths, which version 4 compresses.
const maxIndexSize = 256 << 20

// trackedPaths returns the sorted paths in the index of the repository whose top is folder.
func trackedPaths(folder string) []string {
	gitDir := filepath.Join(folder, ".git")
	if own := readPathFile(gitDir, "gitdir: "); own != "" { // a worktree and a submodule each have their own index
		gitDir = own
	}
	paths, shared := parseIndex(readRegular(filepath.Join(gitDir, "index"), maxIndexSize))
	if shared != "" {
		more, _ := parseIndex(readRegular(filepath.Join(gitDir, "sharedindex."+shared), maxIndexSize))
		paths = append(paths, more...)
		slices.Sort(paths)
	}
	return paths
}

// parseIndex returns an index's paths. If it is split, shared is the ID of the file that has the others. The format is in
// gitformat-index(5).
func parseIndex(index []byte) (paths []string, shared string) {
	for _, idSize := range []int{sha1.Size, sha256.Size} { // the index does not say which
		paths, rest, ok := parseEntries(index, idSize)
		if !ok || len(paths) == 0 && idSize == sha1.Size && extensionsEnd(rest) != idSize {
			continue
		}
		const extensionHeader = 8
		if at := bytes.Index(rest, []byte("link\x00")); at >= 0 && len(rest) >= at+extensionHeader+idSize {
			shared = hex.EncodeToString(rest[at+extensionHeader:][:idSize])
		}
		return paths, shared
	}
	return nil, ""
}

// extensionsEnd returns how many bytes follow an index's extensions, which is the size of its checksum.
func extensionsEnd(rest []byte) int {
	for len(rest) > sha256.Size {
		size := 8 + uint64(binary.BigEndian.Uint32(rest[4:]))
		if size > uint64(len(rest)) {
			break
		}
		rest = rest[size:]
	}
	return len(rest)
}

// parseEntries fails if an entry's path is not as long as its flags say, as when idSize is wrong.
func parseEntries(index []byte, idSize int) (paths []string, rest []byte, ok bool) {
	const header, statSize, extendedFlag, lengthMask = 12, 40, 0x4000, 0xFFF
	if len(index) < header || string(index[:4]) != "DIRC" {
		return nil, nil, false
	}
	isCompressed, count := binary.BigEndian.Uint32(index[4:]) == 4, binary.BigEndian.Uint32(index[8:])
	rest, paths = index[header:], make([]string, 0, min(uint64(count), uint64(len(index)/statSize)))
	var all strings.Builder // one allocation holds many paths
	path := ""
	for range count {
		at := statSize + idSize + 2
		if len(rest) < at+4 {
			return nil, nil, false
		}
		flags, kept := int(binary.BigEndian.Uint16(rest[at-2:])), 0
		if flags&extendedFlag != 0 {
			at += 2
		}
		if isCompressed { // it starts with how much of the path before it to drop
			dropped := int(rest[at] & 0x7F)
			if at++; rest[at-1] >= 0x80 { // two bytes count to 16,511, which is longer than any path
				dropped, at = (dropped+1)<<7|int(rest[at]), at+1
			}
			kept = len(path) - dropped
		}
		length := bytes.IndexByte(rest[at:], 0)
		if kept < 0 || length < 0 || min(kept+length, lengthMask) != flags&lengthMask || all.Len() > maxIndexSize {
			return nil, nil, false
		}
		start := all.Len()
		all.WriteString(path[:kept])
		all.Write(rest[at : at+length])
		path = all.String()[start:]
		if at += length + 1; !isCompressed {
			at = (at + 7) &^ 7
		}
		paths, rest = append(paths, path), rest[min(at, len(rest)):]
	}
	return paths, rest, true
}
