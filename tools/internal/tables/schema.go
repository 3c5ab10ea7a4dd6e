package tables

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

const (
	schemaRoom    = 2400 // bytes, about 700 tokens
	schemaColumns = 30   // of each table, unless it is asked for by name
	sampleWidth   = 32
)

// schemaRequest matches sqlite3's commands, and what models know from other databases.
var schemaRequest = lazyRegexp(`(?is)^(?:\.schema|\.tables|show\s+tables|describe)(?:\s+(.+))?$|^pragma\s+table_x?info\s*\((.+)\)$|^select\b[^']*\bfrom\s+(?:sqlite_master|sqlite_schema|information_schema)\b`)

func asksForSchema(sql string) (table string, asked bool) {
	match := schemaRequest().FindStringSubmatch(sql)
	if match == nil {
		return "", false
	}
	return unquote(strings.TrimSpace(match[1] + match[2])), true
}

// schema describes one table, or as many as fit and then the names of the rest.
func (c *call) schema(name string, room int) (Answer, error) {
	if name != "" {
		known := len(c.tables)
		t, err := c.findOrAdd(c.ctx, name)
		if t != nil {
			return Answer{c.describe(t, maxColumns), "1 table"}, nil
		}
		if err != nil || len(c.tables) == known {
			return Answer{}, cmp.Or(err, c.noSuchTable(name))
		}
		c.tables = c.tables[known:] // those of a file that the search left out
	}
	if len(c.tables) == 0 {
		return Answer{}, errNoTables
	}
	room = min(room, schemaRoom)
	var lines []string
	for i, t := range c.tables {
		text := c.describe(t, schemaColumns)
		if reserve := min(room/2, 100+20*(len(c.tables)-i)); i > 0 && len(text) > room-reserve {
			lines = append(lines, fmt.Sprintf("[Also: %s. Use .schema NAME.]", joinWithin(names(c.tables[i:]), room-50)))
			break
		}
		lines, room = append(lines, text), room-len(text)-1
	}
	if c.partial {
		lines = append(lines, "[There may be more. Give a file's path in double quotes.]")
	}
	return Answer{strings.Join(lines, "\n"), count(len(c.tables), "table")}, nil
}

var errNoTables = errors.New("There are no tables here. For a file that git ignores, give its path in double quotes.")

// describe gives a table's columns, and under them the fullest of its first rows as SQL values, which shows their types.
func (c *call) describe(t *table, most int) string {
	var header, sample []string
	fewestNulls := maxColumns + 1
	err := c.preview(t, func(row *sqlite3.Stmt) {
		var values []string
		nulls := 0
		for i := range min(row.ColumnCount(), most) {
			if row.ColumnType(i) == sqlite3.NULL {
				nulls++
			}
			text, isText := c.cell(row, i, sampleWidth)
			if isText {
				text = literal(strings.Join(strings.Fields(text), " "))
			}
			values = append(values, text)
		}
		if nulls < fewestNulls {
			sample, fewestNulls = values, nulls
		}
	})
	if err != nil {
		return fmt.Sprintf("%s: %s.", quote(t.name), message(err))
	}
	for _, column := range t.columns[:min(len(t.columns), most)] {
		header = append(header, quote(column.name))
	}
	if more := len(t.columns) - most; more > 0 {
		header = append(header, fmt.Sprintf("… %d more in .schema %s", more, quote(t.name)))
	}
	origin := onlyIf(formatOf(t.fileName) != database && t.alone && t.name != identifier(stem(t.fileName)), " from "+t.fileName)
	return fmt.Sprintf("%s(%s)%s\n %s", quote(t.name), strings.Join(header, ", "), origin, cmp.Or(onlyIf(sample != nil, "e.g. ")+strings.Join(sample, ", "), "no rows"))
}

// preview visits a table's first rows, and sets its columns.
func (c *call) preview(t *table, visit func(*sqlite3.Stmt)) error {
	name := t.name
	if !t.loaded {
		name = "reins preview"
		if err := c.Exec("DROP TABLE IF EXISTS " + quoted(name)); err != nil {
			return err
		}
		if err := c.load(c.ctx, t, name, true); err != nil {
			return err
		}
	}
	return c.each("SELECT * FROM "+quoted(name)+" LIMIT 10", visit)
}

func names(tables []*table) (names []string) {
	for _, t := range tables {
		names = append(names, quote(t.name))
	}
	return names
}

// joinWithin lists as many items as fit, and at least one.
func joinWithin(items []string, room int) string {
	for i, item := range items {
		if room -= len(item) + len(", "); room < 0 && i > 0 {
			return fmt.Sprintf("%s and %d more", strings.Join(items[:i], ", "), len(items)-i)
		}
	}
	return strings.Join(items, ", ")
}
