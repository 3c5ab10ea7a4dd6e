package shell

import (
	"path"
	"slices"
	"strings"
)

// Runs is the broad reading of a pattern, for forbidding things. The program may have any folder, options may come in
// any place and grouping, and more words may follow. perhaps means that it depends on what only the shell will know.
func (l *Line) Runs(p Pattern) (surely, perhaps bool) {
	perhaps = l.unknown
	for _, words := range slices.Concat(l.parts, l.files) {
		if p.words[0].names(words[0].text) {
			args := withOtherSpellings(words)
			surely = surely || p.foundIn(args, stencil.isLike)
			perhaps = perhaps || p.foundIn(args, stencil.mayBeLike)
		}
	}
	return surely, perhaps
}

func (s stencil) names(program string) bool {
	name := programName(program)
	return s.fits(name) || s.isLike(word{text: program}) || !s.isWild() && programName(s[0]) == name
}

// foundIn holds a plain word such as "push" to its place, so that "git push" does not forbid git stash push.
func (p Pattern) foundIn(args []word, like func(stencil, word) bool) bool {
	next, inPlace := 0, true
	for i, s := range p.words[1:] {
		isValue := strings.HasPrefix(p.words[i][0], "-")
		switch {
		case s.isAnyWords():
			inPlace = false
		case isValue || s.isWild() || strings.HasPrefix(s[0], "-") || strings.ContainsAny(s[0], "/.~"):
			if !s.isAmong(args, like) {
				return false
			}
		default:
			at := slices.IndexFunc(args[next:], func(w word) bool { return like(s, w) })
			if at < 0 || inPlace && !onlyOptions(args[next:next+at]) {
				return false
			}
			if next += at; !args[next].isVague() {
				next++
			}
		}
	}
	return true
}

// isAmong also finds -rf in -f -r.
func (s stencil) isAmong(args []word, like func(stencil, word) bool) bool {
	const longestGroup = len("-rfv") // longer ones are names, such as -delete
	among := func(s stencil) bool { return slices.ContainsFunc(args, func(w word) bool { return like(s, w) }) }
	if among(s) {
		return true
	}
	if s.isWild() || !(word{text: s[0]}).isShortOption() || len(s[0]) > longestGroup {
		return false
	}
	return !strings.ContainsFunc(s[0][1:], func(letter rune) bool {
		return !hasOption(args, string(letter)) && !among(stencil{"-" + string(letter)})
	})
}

// onlyOptions takes whatever follows an option for its value.
func onlyOptions(args []word) bool {
	for i, w := range args {
		if !w.isOption() && !strings.HasPrefix(w.text, "+") && (i == 0 || !args[i-1].isOption()) {
			return false
		}
	}
	return true
}

func (s stencil) isLike(w word) bool {
	name, value, _ := strings.Cut(w.text, "=")
	return !w.unknown && (s.fits(w.text) || w.isOption() && (s.fits(name) || s.fits(value)) || s.cleaned().fits(path.Clean(w.text)))
}

func (s stencil) mayBeLike(w word) bool {
	if !w.glob || w.unknown {
		return w.unknown || s.isLike(w)
	}
	s, other := s.cleaned(), stencil(strings.Split(path.Clean(w.text), "*"))
	if !s.isWild() {
		return other.fits(s[0])
	}
	eitherWay := func(has func(string, string) bool, a, b string) bool { return has(a, b) || has(b, a) }
	return eitherWay(strings.HasPrefix, s[0], other[0]) && eitherWay(strings.HasSuffix, s[len(s)-1], other[len(other)-1])
}

// cleaned is the stencil as a path in its shortest spelling.
func (s stencil) cleaned() stencil {
	return strings.Split(path.Clean(strings.Join(s, "\x00")), "\x00")
}
