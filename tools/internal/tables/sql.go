package tables

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// token matches a comment, a string, a quoted name, a word, or one other character. Only SQLite parses a statement.
var token = lazyRegexp(`(?s)--[^\n]*|/\*.*?(?:\*/|$)|'(?:[^']|'')*'|"(?:[^"]|"")*"|` + "`[^`]*`" + `|\[[^\]]*\]|[\pL\pN\pM_]+|\S`)

func isComment(token string) bool {
	return strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*")
}

func tokens(sql string) []string { return slices.DeleteFunc(token().FindAllString(sql, -1), isComment) }

// splitStatements returns those that have a token. A dot command, such as .schema, ends with its line.
func splitStatements(sql string) (statements []string) {
	start, previous := -1, 0
	for _, at := range token().FindAllStringIndex(sql, -1) {
		if start >= 0 && sql[start] == '.' && strings.Contains(sql[previous:at[0]], "\n") {
			statements, start = append(statements, sql[start:previous]), -1
		}
		previous = at[1]
		switch text := sql[at[0]:at[1]]; {
		case text == ";" && start >= 0:
			statements, start = append(statements, strings.TrimSpace(sql[start:at[0]])), -1
		case text != ";" && start < 0 && !isComment(text):
			start = at[0]
		}
	}
	if start >= 0 {
		statements = append(statements, strings.TrimSpace(sql[start:]))
	}
	return statements
}

var barePath = lazyRegexp(`^[\pL\pN\pM_./-]+`)

// withTableNames puts a table's name where FROM or JOIN has its file's without quotes, which would not be SQL.
func (c *catalog) withTableNames(sql string) string {
	var mended strings.Builder
	done, previous := 0, ""
	for _, at := range token().FindAllStringIndex(sql, -1) {
		if at[0] >= done && (strings.EqualFold(previous, "from") || strings.EqualFold(previous, "join")) {
			if name := barePath().FindString(sql[at[0]:]); name != quote(name) && !isKeyword(name) {
				if t := c.find(name); t != nil {
					mended.WriteString(sql[done:at[0]] + quoted(t.name))
					done = at[0] + len(name)
				}
			}
		}
		previous = sql[at[0]:at[1]]
	}
	return mended.String() + sql[done:]
}

// keywords are those that SQLite does not take as a name.
const keywords = " add all alter and as autoincrement between case cast check collate commit constraint create cross current_date " +
	"current_time current_timestamp default deferrable delete distinct drop else escape except exists foreign from full group having " +
	"in index indexed inner insert intersect into is isnull join left limit natural not nothing notnull null on or order outer " +
	"primary raise references returning right select set table then to transaction union unique update using values when where "

func isKeyword(word string) bool { return strings.Contains(keywords, " "+strings.ToLower(word)+" ") }

var bareName = lazyRegexp(`^[\pL_][\pL\pN\pM_]*$`)

// quote quotes a name only if SQL needs it.
func quote(name string) string {
	if bareName().MatchString(name) && !isKeyword(name) {
		return name
	}
	return quoted(name)
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// unquote returns the text of a string or a quoted name, and any other token as it is.
func unquote(token string) string {
	if len(token) < 2 || !strings.ContainsAny(token[:1], "'\"`[") {
		return token
	}
	end := token[len(token)-1:]
	return strings.ReplaceAll(token[1:len(token)-1], end+end, end)
}

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
