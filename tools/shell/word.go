package shell

import (
	"errors"
	"os"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const maxListed = 20_000

// word is an argument as the program will get it, unless it is a glob that matches.
type word struct {
	text    string
	glob    bool     // once judged, whatever it matches is in the workspace, and does not look like an option
	matches []string // what a judge found that it may match
	unknown bool     // it may be any number of any words; a judge passes none such
}

func (j *judge) words(sources []*syntax.Word) (words []word, err error) {
	words = make([]word, len(sources))
	for i, source := range sources {
		if words[i], err = j.word(source); err != nil {
			return nil, err
		}
	}
	return words, nil
}

func (j *judge) word(source *syntax.Word) (word, error) {
	var s spelling
	if err := s.add(source.Parts, false); err != nil {
		return word{}, err
	}
	w, bare := word{text: string(s.text)}, string(s.bare)
	switch {
	case strings.HasPrefix(bare, "~") || strings.Contains(bare, "=~") || strings.Contains(bare, ":~"):
		return w, errOutside
	case hasBraces(bare):
		return w, errUnclear
	case !strings.ContainsAny(bare, "*?["):
		return w, nil
	case strings.ContainsAny(w.text, `[\`):
		return w, errUnclear
	}
	w.glob = true
	for _, dir := range j.dirs {
		// The locale decides how much ? takes, so let it take anything.
		if err := j.glob(&w, dir, "", strings.ReplaceAll(w.text, "?", "*")); err != nil {
			return w, err
		}
	}
	return w, nil
}

func hasBraces(bare string) bool {
	return strings.Contains(bare, "{") && (strings.Contains(bare, ",") || strings.Contains(bare, ".."))
}

// spelling gathers a word's bytes: all of them, and the same with the quoted ones blanked.
type spelling struct{ text, bare []byte }

func (s *spelling) add(parts []syntax.WordPart, inQuotes bool) error {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			s.literal(part.Value, inQuotes)
		case *syntax.SglQuoted:
			if part.Dollar {
				return errUnclear
			}
			s.quoted(part.Value)
		case *syntax.DblQuoted:
			if part.Dollar {
				return errUnclear
			}
			if err := s.add(part.Parts, true); err != nil {
				return err
			}
		case *syntax.ParamExp:
			return errors.New("uses a variable")
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return errors.New("runs a command within a command")
		default:
			return errUnclear
		}
	}
	return nil
}

func (s *spelling) literal(text string, inQuotes bool) {
	for i := 0; i < len(text); i++ {
		escaped := text[i] == '\\' && i+1 < len(text) && (!inQuotes || strings.ContainsAny(text[i+1:i+2], "$`\"\\"))
		if escaped {
			i++
		}
		if escaped || inQuotes {
			s.quoted(text[i : i+1])
		} else {
			s.text, s.bare = append(s.text, text[i]), append(s.bare, text[i])
		}
	}
}

func (s *spelling) quoted(text string) {
	s.text, s.bare = append(s.text, text...), append(s.bare, strings.Repeat(" ", len(text))...)
}

// glob checks all that pattern could match after the path so far. It looks into no folder outside the workspace.
func (j *judge) glob(w *word, dir, soFar, pattern string) error {
	plain := len(pattern)
	if before, _, wild := strings.Cut(pattern, "*"); wild {
		plain = strings.LastIndexByte(before, '/') + 1
	}
	soFar, pattern = soFar+pattern[:plain], pattern[plain:]
	at := j.resolve(dir, soFar)
	switch {
	case !at.Inside:
		return errOutside
	case strings.HasPrefix(soFar, "-"):
		return errors.New("matches a name that looks like an option")
	case pattern == "":
		w.matches = append(w.matches, joined(dir, soFar))
		return nil
	}
	part, _, _ := strings.Cut(pattern, "/")
	names := namesIn(at.Abs(), strings.HasPrefix(part, "."))
	if j.listed += len(names); j.listed > maxListed {
		return errors.New("matches too many files to check")
	}
	for _, name := range names {
		if matched, _ := path.Match(part, name); matched {
			if err := j.glob(w, dir, soFar+name, pattern[len(part):]); err != nil {
				return err
			}
		}
	}
	return nil
}

// namesIn lists a folder as a glob sees it: hidden names only if asked for, and in some shells .. among them.
func namesIn(folder string, hidden bool) []string {
	var names []string
	if hidden {
		names = []string{".", ".."}
	}
	entries, _ := os.ReadDir(folder) // the shell will find nothing there either
	for _, entry := range entries {
		if hidden || !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}
