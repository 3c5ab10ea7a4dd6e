package tables

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"agent/reins/tools/internal/similar"
)

const (
	maxNear     = 3
	nearEnough  = 0.45
	listRoom    = 400    // bytes of one list of names
	maxPreviews = 30     // tables that are opened for the sake of advice
	maxValues   = 20_000 // distinct values that are compared with a literal
	maxLiterals = 5
)

// nearest returns the items whose text is at least so like want, the most alike first.
func nearest[Item any](items []Item, text func(Item) string, want string, least float64) []Item {
	type scored struct {
		item  Item
		score float64
	}
	var near []scored
	like, want := similar.To(identifier(want)), strings.ToLower(identifier(want))
	for _, item := range items {
		have := strings.ToLower(identifier(text(item)))
		score := like(have)
		if min(len(have), len(want)) >= 2 && (strings.Contains(have, want) || strings.Contains(want, have)) {
			score += 0.25
		}
		if score >= least {
			near = append(near, scored{item, score})
		}
	}
	slices.SortStableFunc(near, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	found := make([]Item, len(near))
	for i, s := range near {
		found[i] = s.item
	}
	return found
}

func (c *call) noSuchTable(name string) error {
	if len(c.tables) == 0 {
		return errNoTables
	}
	near := nearest(c.tables, func(t *table) string { return t.name }, name, 0)
	return fmt.Errorf("No table %s. Tables: %s.", quote(name), joinWithin(names(near), listRoom))
}

// explain rewords SQLite's refusal of a statement, so that a small model can mend it.
func (c *call) explain(sql string, err error) error {
	if errors.Is(err, sqlite3.AUTH) {
		return errReadOnly
	}
	if errors.Is(err, sqlite3.NOMEM) {
		return err
	}
	text := message(err)
	kind, name, _ := strings.Cut(text, ": ")
	switch kind {
	case "no such column":
		name, _, inQuotes := strings.Cut(name, " - should this be a string")
		if inQuotes {
			name = strings.Trim(name, `"`)
		}
		return errors.New(c.noSuchColumn(sql, name, inQuotes))
	case "ambiguous column name":
		var choices []string
		for _, source := range c.sources(sql) {
			if column, ok := source.column(name); ok {
				choices = append(choices, source.qualify(column))
			}
		}
		if choices = slices.Compact(choices); len(choices) > 1 {
			return fmt.Errorf("%s is in more than one table. Write %s.", quote(name), strings.Join(choices, " or "))
		}
		return fmt.Errorf("%s is ambiguous. Give each table its own alias, and write ALIAS.COLUMN.", name)
	case "no such function":
		if instead := otherFunctions(strings.ToLower(name)); instead != "" {
			return fmt.Errorf("SQLite has no %s(). Use %s.", name, instead)
		}
	}
	if strings.HasPrefix(text, "misuse of aggregate") {
		return errors.New(text + ". To filter on it, use HAVING or a subquery.")
	}
	return errors.New(text + "." + cmp.Or(c.unquotedName(sql), onlyIf(strings.HasSuffix(text, "syntax error"), " Give one SELECT in SQLite's dialect.")))
}

// otherFunctions gives SQLite's way to do what a function of another database does.
func otherFunctions(name string) string {
	switch name {
	case "year", "month", "day", "date_format", "date_trunc", "date_part", "to_char":
		return "strftime('%Y-%m-%d', x), or a part of that format"
	case "datediff":
		return "julianday(a) - julianday(b)"
	case "now", "getdate", "curdate":
		return "date('now')"
	case "median":
		return "SELECT avg(x) FROM (SELECT x, row_number() OVER (ORDER BY x) r, count(*) OVER () n FROM t WHERE x NOTNULL) WHERE r IN ((n+1)/2, n/2+1)"
	case "len":
		return "length(x)"
	case "stddev", "stdev", "std", "stddev_pop", "stddev_samp":
		return "sqrt(avg(x*x) - avg(x)*avg(x)), which is the population's"
	}
	return ""
}

// source is a table in a statement.
type source struct {
	*table
	alias string // what the statement calls it
}

func (s source) qualify(c column) string { return quote(s.alias) + "." + quote(c.name) }

// sources finds the tables that a statement names. It goes by tokens, so it is only good enough for advice.
func (c *call) sources(sql string) (found []source) {
	words := append(tokens(sql), "", "")
	inFrom := false
	for i, word := range words[:len(words)-2] {
		if isKeyword(word) && !strings.EqualFold(word, "as") {
			inFrom = strings.EqualFold(word, "from") || strings.EqualFold(word, "join")
		}
		if !inFrom || !isKeyword(word) && word != "," {
			continue
		}
		t := c.find(unquote(words[i+1]))
		if t == nil || strings.EqualFold(word, "as") {
			continue
		}
		s := source{t, unquote(words[i+1])}
		next := words[i+2]
		if strings.EqualFold(next, "as") {
			next = words[i+3]
		}
		if next != unquote(next) || next == quote(next) {
			s.alias = unquote(next)
		}
		c.learnColumns(t)
		found = append(found, s)
	}
	return found
}

func (c *call) learnColumns(t *table) {
	if t.columns == nil {
		_ = c.preview(t, func(*sqlite3.Stmt) {}) // an unreadable table has no columns to suggest
	}
}

func (c *call) noSuchColumn(sql, written string, inQuotes bool) string {
	sources := c.sources(sql)
	name, qualifier := written, ""
	if at := strings.LastIndexByte(written, '.'); at >= 0 && !inQuotes {
		qualifier, name = written[:at], written[at+1:]
	}
	text := "No column " + onlyIf(qualifier != "", qualifier+".") + quote(name) + "."

	type candidate struct{ name, advice string }
	var exact []string
	var candidates []candidate
	for _, s := range sources {
		if column, ok := s.column(name); ok {
			exact = append(exact, s.qualify(column))
		}
		for _, column := range s.columns {
			advice := quote(column.name) + " (in " + quote(s.name) + ")"
			if len(sources) > 1 {
				advice = s.qualify(column)
			}
			candidates = append(candidates, candidate{column.name, advice})
		}
	}
	if len(exact) > 0 && qualifier != "" {
		return text + " Write " + strings.Join(exact, " or ") + "."
	}
	if len(exact) > 0 {
		return text + " It is in " + strings.Join(exact, " and ") + ", but not within reach there. A subquery passes on only what it selects."
	}
	elsewhere := false
	for _, t := range c.tables[:min(len(c.tables), maxPreviews)] {
		if slices.ContainsFunc(sources, func(s source) bool { return s.table == t }) {
			continue
		}
		c.learnColumns(t)
		if _, ok := t.column(name); ok && !elsewhere {
			text += fmt.Sprintf(" It is in the table %s, which is not in the query%s.", quote(t.name), joinAdvice(sources, t))
			elsewhere = true
		}
		for _, column := range t.columns {
			candidates = append(candidates, candidate{column.name, quote(column.name) + " (in " + quote(t.name) + ", which is not in the query)"})
		}
	}
	var near []string
	for _, found := range nearest(candidates, func(c candidate) string { return c.name }, name, nearEnough) {
		if len(near) < maxNear && !elsewhere {
			near = append(near, found.advice)
		}
	}
	if len(near) > 0 {
		text += " Did you mean " + strings.Join(near, " or ") + "?"
	}
	text += onlyIf(inQuotes && !elsewhere && len(near) == 0, " Text goes in single quotes: "+literal(name)+".")
	for _, s := range sources {
		var all []string
		for _, column := range s.columns {
			all = append(all, quote(column.name))
		}
		text += fmt.Sprintf(" %s has: %s.", quote(s.name), joinWithin(all, listRoom))
	}
	return text
}

// joinAdvice suggests a join on a column that a table shares with one in the query.
func joinAdvice(sources []source, t *table) string {
	var joins []string
	for _, s := range sources {
		for _, column := range t.columns {
			// Two columns that are both called id each number their own table's rows.
			if shared, ok := s.column(column.name); ok && !strings.EqualFold(column.name, "id") {
				joins = append(joins, source{t, t.name}.qualify(column)+" = "+s.qualify(shared))
			}
		}
	}
	if len(joins) != 1 {
		return onlyIf(len(sources) > 0, ": JOIN it, or select from it")
	}
	return fmt.Sprintf(": select from it, or add JOIN %s ON %s", quote(t.name), joins[0])
}

// unquotedName finds a column that needs quotes and stands in the statement without them.
func (c *call) unquotedName(sql string) string {
	lower := strings.ToLower(sql)
	for _, s := range c.sources(sql) {
		for _, column := range s.columns {
			name := strings.ToLower(column.name)
			if quote(name) != name && strings.Contains(lower, name) && !strings.Contains(lower, quoted(name)) {
				return " Write the column " + quoted(column.name) + " in double quotes."
			}
		}
	}
	return ""
}

// unmatchedLiterals gives real values for each string that is compared with a column and matches none of its rows.
func (c *call) unmatchedLiterals(sql string) (notes []string) {
	words := tokens(sql)
	for i, word := range words {
		if word[0] != '\'' || len(notes) == maxLiterals {
			continue
		}
		name, operator := comparedWith(words[:i])
		var note string
		for _, use := range c.used {
			if name == "" || !strings.EqualFold(use.column.name, name) {
				continue
			}
			values, matched := c.valuesLike(use, operator, word)
			if matched {
				note = ""
				break
			}
			if note == "" && len(values) > 0 {
				note = fmt.Sprintf("No %s in %s matches %s. Nearest: %s.", quote(use.column.name), quote(use.table.name), word, strings.Join(values, ", "))
			}
		}
		if note != "" {
			notes = append(notes, note)
		}
	}
	return notes
}

// comparedWith returns the column that the tokens before a string compare it with, by =, IN or LIKE.
func comparedWith(before []string) (column, operator string) {
	for i, word := range slices.Backward(before) {
		switch word = strings.ToLower(word); {
		case word == "=" || word == "in":
			operator = "="
		case word == "like":
			operator = "LIKE"
		case operator == "" && (word == "," || word == "(" || word[0] == '\''):
		case operator == "":
			return "", ""
		case word == ")" && i >= 3 && slices.Contains([]string{"lower", "upper", "trim"}, strings.ToLower(before[i-3])):
		default:
			return unquote(word), operator
		}
	}
	return "", ""
}

// valuesLike returns a column's nearest values, unless one matches the literal. Advice is a courtesy, so errors give none.
func (c *call) valuesLike(use reference, operator, literalText string) (values []string, matched bool) {
	column, table := quoted(use.column.name), quoted(use.table.name)
	_ = c.each(fmt.Sprintf("SELECT 1 FROM %s WHERE %s %s %s LIMIT 1", table, column, operator, literalText), func(*sqlite3.Stmt) { matched = true })
	if matched {
		return nil, true
	}
	_ = c.each(fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE length(%[1]s) < 1000 LIMIT %[3]d", column, table, maxValues), func(row *sqlite3.Stmt) {
		values = append(values, row.ColumnText(0))
	})
	values = nearest(values, func(value string) string { return value }, unquote(literalText), 0)
	values = values[:min(len(values), maxLiterals)]
	for i, value := range values {
		values[i] = literal(shorten(c.hide(use.column.name, value), 2*sampleWidth))
	}
	return values, false
}
