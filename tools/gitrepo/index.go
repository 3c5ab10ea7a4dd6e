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

// statSize is how many bytes of an entry come before its object's ID.
const statSize = 40

type index struct {
	paths   []string
	entries [][]byte // one for each path, as stored but with no padding
	shared  string   // if the index is split, the ID of the file that has the other entries
}

// trackedPaths returns the sorted paths in the index of the repository whose top is folder.
func trackedPaths(folder string) []string {
	gitDir := ownDir(folder)
	own, _ := parseIndex(readRegular(filepath.Join(gitDir, "index"), maxIndexSize))
	if own.shared != "" {
		shared, _ := parseIndex(readRegular(filepath.Join(gitDir, "sharedindex."+own.shared), maxIndexSize))
		own.paths = append(own.paths, shared.paths...)
		slices.Sort(own.paths)
	}
	return own.paths
}

// HashStaged hashes what an index file has staged. It leaves out each file's stat, which git refreshes even when it only reads.
// It returns "" for an index that is damaged or split. Snapshots store the hash, so its method must not change.
func HashStaged(file []byte) string {
	const modeAt = 24
	parsed, ok := parseIndex(file)
	if !ok || parsed.shared != "" {
		return ""
	}
	sum := sha256.New()
	for _, entry := range parsed.entries {
		sum.Write(entry[modeAt : modeAt+4])
		sum.Write(entry[statSize:])
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// parseIndex reads the format of gitformat-index(5).
func parseIndex(file []byte) (parsed index, ok bool) {
	for _, idSize := range []int{sha1.Size, sha256.Size} { // the index does not say which
		parsed, rest, ok := parseEntries(file, idSize)
		if !ok || len(parsed.paths) == 0 && idSize == sha1.Size && extensionsEnd(rest) != idSize {
			continue
		}
		const extensionHeader = 8
		if at := bytes.Index(rest, []byte("link\x00")); at >= 0 && len(rest) >= at+extensionHeader+idSize {
			parsed.shared = hex.EncodeToString(rest[at+extensionHeader:][:idSize])
		}
		return parsed, true
	}
	return index{}, false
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
func parseEntries(file []byte, idSize int) (parsed index, rest []byte, ok bool) {
	const header, extendedFlag, lengthMask = 12, 0x4000, 0xFFF
	if len(file) < header || string(file[:4]) != "DIRC" {
		return index{}, nil, false
	}
	isCompressed, count := binary.BigEndian.Uint32(file[4:]) == 4, binary.BigEndian.Uint32(file[8:])
	most := min(uint64(count), uint64(len(file)/statSize))
	rest, parsed.paths, parsed.entries = file[header:], make([]string, 0, most), make([][]byte, 0, most)
	var all strings.Builder // one allocation holds many paths
	path := ""
	for range count {
		at := statSize + idSize + 2
		if len(rest) < at+4 {
			return index{}, nil, false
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
			return index{}, nil, false
		}
		start := all.Len()
		all.WriteString(path[:kept])
		all.Write(rest[at : at+length])
		path = all.String()[start:]
		at += length + 1
		parsed.paths, parsed.entries = append(parsed.paths, path), append(parsed.entries, rest[:at])
		if !isCompressed {
			at = (at + 7) &^ 7
		}
		rest = rest[min(at, len(rest)):]
	}
	return parsed, rest, true
}
