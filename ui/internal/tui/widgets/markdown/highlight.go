package markdown

import (
	"path"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
)

// mostHighlighted is the most that Highlight colours at once, in bytes: a few frames' work.
const mostHighlighted = 16 << 10

// Highlight colours source that is already safe, and changes none of its text. It sets foregrounds only.
func Highlight(theme *themes.Theme, source, language string) string {
	profile, lexer := lipgloss.ColorProfile(), languages()[strings.ToLower(language)]
	if profile == termenv.Ascii || lexer == nil || len(source) > mostHighlighted {
		return source
	}
	tokens, err := chroma.Coalesce(lexer).Tokenise(nil, source+"\n")
	if err != nil {
		return source
	}
	var painted, text strings.Builder
	for token := tokens(); token != chroma.EOF; token = tokens() {
		text.WriteString(token.Value)
		style := styleOf(theme, token.Type)
		if style == nil {
			painted.WriteString(token.Value)
			continue
		}
		pen := profile.String().Foreground(profile.Color(foreground(*style, profile)))
		for line := range strings.Lines(token.Value) { // each closes its own colour, so that it can be shown alone
			word := strings.TrimRight(line, " \t\n")
			if word != "" {
				painted.WriteString(pen.Styled(word))
			}
			painted.WriteString(line[len(word):])
		}
	}
	if text.String() != source+"\n" {
		return source
	}
	return strings.TrimSuffix(painted.String(), "\n")
}

// styleOf is nil for plain text.
func styleOf(theme *themes.Theme, token chroma.TokenType) *lipgloss.Style {
	switch token {
	case chroma.KeywordType, chroma.NameClass, chroma.NameBuiltin, chroma.NameAttribute:
		return &theme.Type
	case chroma.NameFunction, chroma.NameTag, chroma.NameDecorator, chroma.GenericHeading, chroma.GenericSubheading:
		return &theme.Function
	case chroma.KeywordConstant, chroma.NameConstant:
		return &theme.Number
	case chroma.OperatorWord, chroma.CommentPreproc:
		return &theme.Keyword
	case chroma.GenericInserted:
		return &theme.Added
	case chroma.GenericDeleted:
		return &theme.Removed
	}
	switch {
	case token.InCategory(chroma.Keyword):
		return &theme.Keyword
	case token.InSubCategory(chroma.LiteralString):
		return &theme.String
	case token.InSubCategory(chroma.LiteralNumber):
		return &theme.Number
	case token.InCategory(chroma.Comment):
		return &theme.Comment
	default:
		return nil
	}
}

// LanguageOf names a file's language for Highlight, or is "" if none is known.
func LanguageOf(file string) string {
	name := strings.ToLower(path.Base(cells.Line(file)))
	for _, language := range []string{name, strings.TrimPrefix(path.Ext(name), ".")} {
		if lexer := languages()[language]; lexer != nil && lexer.Config().Name != "plaintext" {
			return language
		}
	}
	return ""
}

// languages holds chroma's lexers by name, alias and file ending. Its own search takes many milliseconds, and then guesses.
var languages = sync.OnceValue(func() map[string]chroma.Lexer {
	known := map[string]chroma.Lexer{}
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		for _, pattern := range lexer.Config().Filenames {
			ending := strings.ToLower(strings.TrimPrefix(pattern, "*."))
			if rival := known[ending]; rival == nil || lexer.Config().Priority > rival.Config().Priority {
				known[ending] = lexer
			}
		}
	}
	for _, name := range lexers.Names(true) {
		known[strings.ToLower(name)] = lexers.Get(name)
	}
	return known
})
