package shell

import (
	"path"
	"slices"
	"strings"
)

// Runs reports whether the line runs a command that a deny pattern names. It matches loosely: the program may be in any
// folder, options may be in any order and grouping, and more words may follow. perhaps means that it depends on values known
// only at run time.
func (l *Line) Runs(p Pattern) (surely, perhaps bool) {
	perhaps = l.unknown
	for _, words := range slices.Concat(l.parts, l.files) {
		if p.words[0].matchesProgram(words[0].text) {
			args := withOptionSynonyms(words)
			surely = surely || p.matchesArgs(args, wordPattern.matchesWord)
			perhaps = perhaps || p.matchesArgs(args, wordPattern.mayMatchWord)
		}
	}
	return surely, perhaps
}

func (s wordPattern) matchesProgram(program string) bool {
	name := programName(program)
	return s.fits(name) || s.matchesWord(word{text: program}) || !s.isWild() && programName(s[0]) == name
}

// matchesArgs matches a pattern's arguments. A plain word such as "push" must be in its place, so that "git push" does not
// forbid git stash push.
func (p Pattern) matchesArgs(args []word, like func(wordPattern, word) bool) bool {
	next, inPlace := 0, true
	for i, s := range p.words[1:] {
		isValue := strings.HasPrefix(p.words[i][0], "-")
		switch {
		case s.isAnyWords():
			inPlace = false
		case isValue || s.isWild() || strings.HasPrefix(s[0], "-") || strings.ContainsAny(s[0], "/.~"):
			if !s.matchesAny(args, like) {
				return false
			}
		default:
			at := slices.IndexFunc(args[next:], func(w word) bool { return like(s, w) })
			if at < 0 || inPlace && !onlyOptions(args[next:next+at]) {
				return false
			}
			if next += at; !args[next].isUncertain() {
				next++
			}
		}
	}
	return true
}

// matchesAny reports whether any argument matches. It also finds -rf in -f -r.
func (s wordPattern) matchesAny(args []word, like func(wordPattern, word) bool) bool {
	const longestGroup = len("-rfv") // longer ones are names, such as -delete
	among := func(s wordPattern) bool { return slices.ContainsFunc(args, func(w word) bool { return like(s, w) }) }
	if among(s) {
		return true
	}
	if s.isWild() || !(word{text: s[0]}).isShortOption() || len(s[0]) > longestGroup {
		return false
	}
	return !strings.ContainsFunc(s[0][1:], func(letter rune) bool {
		return !hasOption(args, string(letter)) && !among(wordPattern{"-" + string(letter)})
	})
}

// onlyOptions reports whether args are all options, taking any word after an option to be its value.
func onlyOptions(args []word) bool {
	for i, w := range args {
		if !w.isOption() && !strings.HasPrefix(w.text, "+") && (i == 0 || !args[i-1].isOption()) {
			return false
		}
	}
	return true
}

func (s wordPattern) matchesWord(w word) bool {
	name, value, _ := strings.Cut(w.text, "=")
	return !w.unknown && (s.fits(w.text) || w.isOption() && (s.fits(name) || s.fits(value)) || s.cleaned().fits(path.Clean(w.text)))
}

func (s wordPattern) mayMatchWord(w word) bool {
	if !w.glob || w.unknown {
		return w.unknown || s.matchesWord(w)
	}
	s, other := s.cleaned(), wordPattern(strings.Split(path.Clean(w.text), "*"))
	if !s.isWild() {
		return other.fits(s[0])
	}
	eitherWay := func(has func(string, string) bool, a, b string) bool { return has(a, b) || has(b, a) }
	return eitherWay(strings.HasPrefix, s[0], other[0]) && eitherWay(strings.HasSuffix, s[len(s)-1], other[len(other)-1])
}

// cleaned returns the pattern with path.Clean applied.
func (s wordPattern) cleaned() wordPattern {
	return strings.Split(path.Clean(strings.Join(s, "\x00")), "\x00")
}

// optionSynonyms lists, for the programs that deny rules most often name, the options that mean the same.
var optionSynonyms = map[string][]string{
	"rm":           {"-r -R --recursive", "-f --force", "-d --dir"},
	"cp":           {"-r -R --recursive", "-f --force"},
	"mv":           {"-f --force"},
	"ln":           {"-f --force", "-s --symbolic"},
	"chmod":        {"-R --recursive"},
	"chown":        {"-R --recursive"},
	"chgrp":        {"-R --recursive"},
	"sed":          {"-i --in-place"},
	"kill":         {"-9 -KILL -SIGKILL"},
	"pkill":        {"-9 -KILL -SIGKILL", "-f --full"},
	"killall":      {"-9 -KILL -SIGKILL"},
	"curl":         {"-X --request", "-d --data", "-F --form", "-T --upload-file", "-k --insecure"},
	"npm":          {"-g --global", "-f --force"},
	"docker":       {"-f --force", "-a --all"},
	"kubectl":      {"-n --namespace", "-A --all-namespaces"},
	"git push":     {"-f --force", "-d --delete"},
	"git clean":    {"-f --force"},
	"git checkout": {"-f --force"},
	"git switch":   {"-f --force --discard-changes"},
	"git rm":       {"-f --force"},
	"git add":      {"-f --force", "-A --all"},
	"git commit":   {"-n --no-verify", "-a --all"},
	"git branch":   {"-f --force", "-d --delete"},
	"git tag":      {"-f --force", "-d --delete"},
}

// withOptionSynonyms returns a command's arguments, and then the other spellings of its options.
func withOptionSynonyms(command []word) []word {
	program, args := programName(command[0].text), command[1:]
	groups := optionSynonyms[program]
	for _, arg := range args {
		groups = append(slices.Clip(groups), optionSynonyms[program+" "+arg.text]...)
	}
	var others []string
	for _, group := range groups {
		if spellings := strings.Fields(group); slices.ContainsFunc(spellings, func(option string) bool { return isGiven(option, args) }) {
			others = append(others, spellings...)
		}
	}
	if program == "git" && hasWord(args, "push") && hasPrefixedWord(args, "+") { // as in +main
		others = append(others, "-f", "--force")
	}
	if program == "git" && hasWord(args, "branch") && slices.Contains(others, "-d") && slices.Contains(others, "-f") {
		others = append(others, "-D")
	}
	args = slices.Clone(args)
	for _, option := range others {
		args = append(args, word{text: option})
	}
	return args
}

// isGiven reports whether an option is among args. Short options may be grouped, and long ones abbreviated.
func isGiven(option string, args []word) bool {
	if len(option) == len("-f") {
		return hasOption(args, option[1:])
	}
	return slices.ContainsFunc(args, func(arg word) bool {
		name, _, _ := strings.Cut(arg.text, "=")
		return name == option || len(name) > len("--") && strings.HasPrefix(name, "--") && strings.HasPrefix(option, name)
	})
}
