package gitrepo

import (
	"strings"

	"github.com/git-pkgs/gitignore"
)

// sieve is a quick test of whether any rule could ignore a path. Few paths pass it, and the matcher is slow: it tries every
// rule on each of a path's parents too.
type sieve []needs

// needs is what a path must have to fit one rule.
type needs struct {
	inName, inFolder pairSet
	name             *gitignore.Matcher // of the rule's last part
}

// pairSet has a bit for each pair of neighbouring bytes in a text. Several pairs share a bit.
type pairSet uint64

func pairsOf(text string) (set pairSet) {
	for i := 1; i < len(text); i++ {
		set |= 1 << ((uint(text[i-1])*7 + uint(text[i])) % 64)
	}
	return set
}

// pairsNeeded returns the pairs that are in every text that fits a pattern.
func pairsNeeded(pattern string) (set pairSet) {
	pattern, _, _ = strings.Cut(pattern, "[")
	for literal := range strings.FieldsFuncSeq(pattern, func(c rune) bool { return strings.ContainsRune("*?\\/ \r", c) }) {
		set |= pairsOf(literal)
	}
	return set
}

// with adds the rules of an ignore file.
func (s sieve) with(content []byte) sieve {
	for rule := range strings.SplitSeq(strings.TrimPrefix(string(content), "\uFEFF"), "\n") {
		trimmed := strings.TrimRight(rule, " \r")
		if rule == "" || rule[0] == '#' || rule[0] == '!' {
			continue
		}
		nameAt := strings.LastIndexByte(strings.TrimSuffix(trimmed, "/"), '/') + 1
		name := gitignore.New("")
		name.AddPatterns([]byte("/"+rule[nameAt:]), "")
		s = append(s, needs{pairsNeeded(rule[nameAt:]), pairsNeeded(rule[:nameAt]), name})
	}
	return s
}

// passes is false only if no rule ignores the path itself. One may still ignore a folder above it.
func (s sieve) passes(path string, isDir bool) bool {
	nameAt := strings.LastIndexByte(path, '/') + 1
	inName, inFolder := pairsOf(path[nameAt:]), pairsOf(path[:nameAt])
	for i := range s {
		if rule := &s[i]; rule.inName&^inName|rule.inFolder&^inFolder == 0 && rule.name.MatchPath(path[nameAt:], isDir) {
			return true
		}
	}
	return false
}
