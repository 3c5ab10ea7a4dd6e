package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word is one argument, with its quotes removed.
type word struct {
	text    string
	glob    bool     // once checked, whatever it matches is in the workspace, and does not look like an option
	matches []string // the paths that the glob may match
	unknown bool     // it may be any number of any words; a checker never passes such a word
}

func hasBraces(unquoted string) bool {
	return strings.Contains(unquoted, "{") && (strings.Contains(unquoted, ",") || strings.Contains(unquoted, ".."))
}

// wordBuilder collects a word's bytes. unquoted is the same as text, with each quoted byte replaced by a space.
type wordBuilder struct{ text, unquoted []byte }

func (s *wordBuilder) add(parts []syntax.WordPart, inQuotes bool) error {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			s.literal(part.Value, inQuotes)
		case *syntax.SglQuoted:
			if part.Dollar {
				return errTooComplex
			}
			s.quoted(part.Value)
		case *syntax.DblQuoted:
			if part.Dollar {
				return errTooComplex
			}
			if err := s.add(part.Parts, true); err != nil {
				return err
			}
		case *syntax.ParamExp:
			return errors.New("uses a variable")
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return errors.New("runs a command within a command")
		default:
			return errTooComplex
		}
	}
	return nil
}

func (s *wordBuilder) literal(text string, inQuotes bool) {
	for i := 0; i < len(text); i++ {
		escaped := text[i] == '\\' && i+1 < len(text) && (!inQuotes || strings.ContainsAny(text[i+1:i+2], "$`\"\\"))
		if escaped {
			i++
		}
		if escaped || inQuotes {
			s.quoted(text[i : i+1])
		} else {
			s.text, s.unquoted = append(s.text, text[i]), append(s.unquoted, text[i])
		}
	}
}

func (s *wordBuilder) quoted(text string) {
	s.text, s.unquoted = append(s.text, text...), append(s.unquoted, strings.Repeat(" ", len(text))...)
}

func anyWords() word { return word{text: "*", unknown: true} }

func (w word) isUncertain() bool { return w.unknown || w.glob }

// staticWord returns what can be known of a word without running anything, with a * for the rest.
func staticWord(source *syntax.Word) (w word) {
	var s wordBuilder
	for _, part := range source.Parts {
		parts, inQuotes := []syntax.WordPart{part}, false
		if quoted, ok := part.(*syntax.DblQuoted); ok && !quoted.Dollar {
			parts, inQuotes = quoted.Parts, true
		}
		for i, part := range parts {
			if s.add(parts[i:i+1], inQuotes) != nil {
				s.literal("*", false)
				w.unknown = w.unknown || !inQuotes || isList(part)
			}
		}
	}
	unquoted := string(s.unquoted)
	w.text, w.glob, w.unknown = string(s.text), strings.Contains(unquoted, "*"), w.unknown || hasBraces(unquoted)
	if at := strings.IndexAny(unquoted, "?["); at >= 0 && w.text != "[" {
		w.text, w.glob = w.text[:at]+"*", true
	}
	return w
}

// isList reports whether an expansion can give several words even in quotes, as "$@" does.
func isList(part syntax.WordPart) bool {
	variable, ok := part.(*syntax.ParamExp)
	return ok && (!variable.Short || variable.Param.Value == "@")
}

func (w word) isOption() bool { return len(w.text) > 1 && w.text[0] == '-' }

func (w word) isShortOption() bool { return w.isOption() && w.text[1] != '-' }

// hasOption looks for any of the letters, alone or among other short options.
func hasOption(args []word, letters string) bool {
	return slices.ContainsFunc(args, func(w word) bool { return w.isShortOption() && strings.ContainsAny(w.text[1:], letters) })
}

func hasPrefixedWord(args []word, start string) bool {
	return slices.ContainsFunc(args, func(w word) bool { return strings.HasPrefix(w.text, start) })
}

func hasWord(args []word, text string) bool {
	return slices.ContainsFunc(args, func(w word) bool { return w.text == text })
}
