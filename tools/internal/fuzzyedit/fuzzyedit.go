// Package fuzzyedit applies an edit whose old text differs from the file only in white space. Start at [Replace].
//
// The file keeps its own white space wherever the edit does not change it, and new lines are indented as the file is.
package fuzzyedit

import (
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// maxText bounds the old and the new text, in bytes. Longer ones must match exactly.
const maxText = 64 << 10

// The reasons that an edit is not made.
var (
	ErrNoPlace    = errors.New("no place fits")
	ErrManyPlaces = errors.New("several places fit")
	ErrLayout     = errors.New("the new text's layout would be a guess")
)

// Replace returns text with to in the one place that from fits. All three have LF line ends.
func Replace(text, from, to string) (string, error) {
	if len(from) > maxText || len(to) > maxText {
		return "", ErrNoPlace
	}
	start, end, err := locate(text, split(from))
	if errors.Is(err, ErrNoPlace) && strings.Contains(from, `\n`) {
		return replaceEscaped(text, from, to)
	}
	if err != nil {
		return "", err
	}
	e := edit{from: split(from), found: split(text[start:end]), to: split(to), step: commonStep(text)}
	e.startsLine = start == 0 || text[start-1] == '\n'
	fitted, ok := e.adaptNewText()
	if !ok {
		return "", ErrLayout
	}
	return text[:start] + fitted + text[end:], nil
}

// replaceEscaped reads a backslash and an n as a line break.
func replaceEscaped(text, from, to string) (string, error) {
	unescape := strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace
	if strings.Contains(to, "\n") {
		return Replace(text, unescape(from), to)
	}
	replaced, err := Replace(text, unescape(from), unescape(to))
	for line := range strings.Lines(unescape(to)) {
		// In say("hi\n"), it is no line break.
		if err == nil && (strings.Count(line, `"`)%2 == 1 || strings.Count(line, "'")%2 == 1 || strings.Contains(line, `\`)) {
			return "", ErrLayout
		}
	}
	return replaced, err
}

// edit is a change that has been located. found is the file's version of from, token for token.
type edit struct {
	from, found, to tokens
	startsLine      bool
	step            string // one level of the file's indentation; empty if it has none
}

// adaptNewText returns the new text with the file's white space. It fails if that would take a guess.
func (e edit) adaptNewText() (string, bool) {
	switch {
	case e.to.words() == e.from.words(): // a change to white space alone, by one who has it wrong
		return "", false
	case len(e.to) == 1:
		return e.to[0], true
	case e.onlyFromIsCollapsed():
		e.to[0] = e.found[0]
		e.from = slices.Concat(e.found[:len(e.found)-1], []string{e.from.last()})
	}
	indents := e.learnIndents()
	changes := lcs.DiffLines(e.from.inner(), e.to.inner())
	first, firstOK := e.firstGap(indents)
	last, lastOK := e.lastGap()
	if !firstOK || !lastOK || e.dependsOnLostSpace(changes, indents.conflicts()) {
		return "", false
	}
	out, done := tokens{first}, 0
	for _, change := range changes {
		out = append(out, e.found.inner()[done:change.Start]...)
		done = change.End
		for _, token := range e.to.inner()[change.ReplStart:change.ReplEnd] {
			if hasNewline(token) {
				var ok bool
				if token, ok = indents.reindent(token); !ok {
					return "", false
				}
			}
			out = append(out, token)
		}
	}
	return strings.Join(append(out, e.found.inner()[done:]...), "") + last, true
}

// onlyFromIsCollapsed reports whether from joins the file's lines into one, while to breaks its first line where the file
// does.
func (e edit) onlyFromIsCollapsed() bool {
	from, found, to := e.from.inner(), e.found.inner(), e.to.inner()
	i := slices.IndexFunc(found, hasNewline)
	return i >= 0 && !slices.ContainsFunc(from, hasNewline) && slices.IndexFunc(to, hasNewline) == i &&
		indentOf(to[i]) == indentOf(found[i]) && (e.to[0] == e.from[0] || e.to[0] == e.found[0])
}

func (e edit) firstGap(indents indents) (string, bool) {
	switch {
	case e.to[0] == e.from[0]:
		return e.found[0], true
	case !e.startsLine:
		return e.to[0], !hasNewline(e.to[0])
	}
	gap, ok := indents.reindent(e.to[0])
	return gap, ok && !indents.conflicts()
}

// lastGap returns the white space that ends the new text. It fails if that would change the next line's indentation.
func (e edit) lastGap() (string, bool) {
	from, to := e.from.last(), e.to.last()
	if from == to {
		return e.found.last(), true
	}
	return to, (!hasNewline(from) || indentOf(from) == "") && (!hasNewline(to) || indentOf(to) == "")
}

// dependsOnLostSpace reports whether the changes depend on white space that from got wrong: line breaks, tabs between
// columns, or relative indentation. Replacing one word, or changing text away from such gaps, does not.
func (e edit) dependsOnLostSpace(changes []lcs.Diff, flattened bool) bool {
	from, found, to := e.from.inner(), e.found.inner(), e.to.inner()
	lost := make([]bool, len(from))
	for i := range from {
		lost[i] = hasNewline(from[i]) != hasNewline(found[i]) ||
			hasNewline(from[i]) && flattened ||
			!hasNewline(from[i]) && strings.Contains(from[i], "\t") != strings.Contains(found[i], "\t")
	}
	isList := true // each word has a line of its own, so another might need one too
	for i := 1; i < len(found); i += 2 {
		isList = isList && hasNewline(found[i])
	}
	return slices.Contains(lost, true) && slices.ContainsFunc(changes, func(change lcs.Diff) bool {
		added := to[change.ReplStart:change.ReplEnd]
		if swapsWord := change.Start%2 == 0 && change.End == change.Start+1 && len(added) == 1; swapsWord {
			return false
		}
		return isList && len(added) > 1 || slices.ContainsFunc(added, hasNewline) || slices.Contains(lost[max(change.Start-1, 0):min(change.End+1, len(lost))], true)
	})
}
