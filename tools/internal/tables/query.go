package tables

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/xlsx"
	"agent/reins/tools/secret"
)

const (
	maxStatements = 5
	rowsOfTooMany = 20 // a result that does not fit is no answer, so it is not worth a full page of tokens
	cellWidth     = 200
)

var errReadOnly = errors.New("query only reads, so give a SELECT. To change a file, use another tool.")

// Request is one call.
type Request struct {
	Workspace string // absolute, with links resolved
	SQL       string // statements, or .schema
	Limit     int    // bytes of text
	Mask      *secret.Mask
}

// Answer is what a call found.
type Answer struct {
	Text    string // for the model
	Summary string // for the user, such as "3 rows"
}

// call is the state of one Request.
type call struct {
	Request
	*catalog
	db
	ctx  context.Context
	used []reference // the columns that the present statement reads
}

type reference struct {
	table  *table
	column column
}

// Query answers a request. Its error is written for the model, unless ctx was cancelled.
func Query(ctx context.Context, request Request) (answer Answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	err = withDB(ctx, maxMemory, func(d db) (err error) {
		c := &call{Request: request, catalog: findTables(ctx, request.Workspace), db: d, ctx: ctx}
		answer, err = c.answer()
		return err
	})
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Answer{}, errors.New("The query took too long. Check that each JOIN has an ON, and that any recursion ends.")
	case ctx.Err() != nil:
		return Answer{}, ctx.Err()
	case errors.Is(err, sqlite3.NOMEM):
		return Answer{}, fmt.Errorf("The query needs more than %d MB of memory. Use fewer tables, or check that each JOIN has an ON.", maxMemory>>20)
	case err != nil:
		return Answer{}, errors.New(shorten(request.Mask.Hide(clip.Valid(err.Error())), request.Limit))
	}
	answer.Text = shorten(clip.Valid(answer.Text), request.Limit)
	return answer, nil
}

func (c *call) answer() (Answer, error) {
	statements := splitStatements(c.SQL)
	if len(statements) == 0 || len(statements) > maxStatements {
		return Answer{}, errors.New("Give one SELECT, or .schema to see the tables.")
	}
	var texts, summaries []string
	for i, sql := range statements {
		if i > 0 && !beginsAsSQL(sql) { // a small model writes its guess at the answer under a good query
			texts = append(texts, fmt.Sprintf("[Statement %d is not SQL, so nothing was run from there on.]", i+1))
			break
		}
		answer, err := c.statement(sql, c.Limit/len(statements)-2)
		if err != nil && len(statements) > 1 {
			err = fmt.Errorf("Statement %d: %w", i+1, err)
		}
		if err != nil {
			return Answer{}, err
		}
		texts, summaries = append(texts, answer.Text), append(summaries, answer.Summary)
	}
	return Answer{strings.Join(texts, "\n\n"), strings.Join(summaries, ", ")}, nil
}

var writingWords = strings.Fields("insert update delete replace create drop alter attach detach vacuum pragma")

func beginsAsSQL(statement string) bool {
	_, isSchema := asksForSchema(statement)
	first := strings.ToLower(tokens(statement)[0])
	return isSchema || slices.Contains(writingWords, first) || slices.Contains([]string{"select", "with", "values", "explain", "("}, first)
}

func (c *call) statement(sql string, room int) (Answer, error) {
	if name, asked := asksForSchema(sql); asked {
		return c.schema(name, room)
	}
	first := strings.ToLower(tokens(sql)[0])
	if slices.Contains(writingWords, first) {
		return Answer{}, errReadOnly
	}
	sql = c.withTableNames(sql)
	rows, err := c.prepare(sql)
	if err != nil {
		return Answer{}, err
	}
	defer rows.Close()
	lines, total, blank := c.collect(rows, room)
	if err := rows.Err(); errors.Is(err, sqlite3.NOMEM) {
		return Answer{}, err
	} else if err != nil {
		return Answer{}, errors.New(message(err) + ".")
	}
	notes := c.notes()
	if blank {
		notes = append(c.unmatchedLiterals(sql), notes...)
	}
	return Answer{layOut(lines, total, notes, room), count(total, "row")}, nil
}

// prepare compiles a statement, and loads each table that SQLite says it lacks.
func (c *call) prepare(sql string) (*sqlite3.Stmt, error) {
	for {
		rows, err := c.compile(sql)
		if err == nil {
			return rows, nil
		}
		name, missing := strings.CutPrefix(message(err), "no such table: ")
		if !missing {
			return nil, c.explain(sql, err)
		}
		t, err := c.findOrAdd(c.ctx, name)
		if err != nil {
			return nil, err
		}
		if t == nil || t.loaded && strings.EqualFold(name, t.name) {
			return nil, c.noSuchTable(name)
		}
		if !t.loaded {
			if err := c.load(c.ctx, t, t.name, false); err != nil {
				return nil, unreadable(t.fileName, err)
			}
			t.loaded = true
		}
		// A view that exists already means that the name has a schema in it, as in FROM a, sales.csv.
		if !strings.EqualFold(name, t.name) && c.Exec("CREATE VIEW "+quoted(name)+" AS SELECT * FROM "+quoted(t.name)) != nil {
			return nil, c.noSuchTable(name)
		}
	}
}

// compile lets a statement do nothing but read, and notes what it reads.
func (c *call) compile(sql string) (*sqlite3.Stmt, error) {
	c.used = nil
	err := c.SetAuthorizer(func(action sqlite3.AuthorizerActionCode, first, second, _, _ string) sqlite3.AuthorizerReturnCode {
		switch action {
		case sqlite3.AUTH_READ:
			c.noteUse(first, second)
		case sqlite3.AUTH_FUNCTION:
			if second == "load_extension" {
				return sqlite3.AUTH_DENY
			}
		case sqlite3.AUTH_SELECT, sqlite3.AUTH_RECURSIVE:
		default:
			return sqlite3.AUTH_DENY
		}
		return sqlite3.AUTH_OK
	})
	if err != nil {
		return nil, err
	}
	rows, _, err := c.Prepare(sql)
	if err = cmp.Or(err, c.SetAuthorizer(nil)); err == nil && (rows == nil || !rows.ReadOnly()) {
		err = sqlite3.AUTH
	}
	if err != nil {
		_ = rows.Close() // the first error is the one to tell
		return nil, err
	}
	return rows, nil
}

func (c *call) noteUse(tableName, columnName string) {
	if t := c.byName[strings.ToLower(tableName)]; t != nil {
		use := reference{table: t}
		use.column, _ = t.column(columnName) // COUNT(*) reads none
		if !slices.Contains(c.used, use) {
			c.used = append(c.used, use)
		}
	}
}

func (t *table) column(name string) (column, bool) {
	if i := slices.IndexFunc(t.columns, func(c column) bool { return strings.EqualFold(c.name, name) }); i >= 0 {
		return t.columns[i], true
	}
	return column{}, false
}

func (c *call) notes() (notes []string) {
	for _, use := range c.used {
		for _, note := range use.table.notes {
			if note = use.table.name + ": " + note + "."; !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
		if use.column.note != "" {
			notes = append(notes, quote(use.column.name)+" "+use.column.note+".")
		}
	}
	return notes
}

// collect returns the header and the rows as CSV, until they overflow the room, and counts the rest. blank is also true of
// one row of zeros and NULLs, which is how COUNT and SUM say that nothing matched.
func (c *call) collect(rows *sqlite3.Stmt, room int) (lines []string, total int, blank bool) {
	cells := make([]string, rows.ColumnCount())
	width := max(cellWidth, room/(2*len(cells)))
	for i := range cells {
		cells[i] = csvCell(rows.ColumnName(i))
	}
	lines, blank = []string{strings.Join(cells, ",")}, true
	for ; rows.Step(); total++ {
		if room < 0 {
			continue
		}
		for i := range cells {
			text, isText := c.cell(rows, i, width)
			if cells[i] = text; isText {
				cells[i] = csvCell(text)
			}
			blank = blank && total == 0 && !isText && (text == "0" || text == "NULL")
		}
		lines = append(lines, strings.Join(cells, ","))
		room -= len(lines[len(lines)-1]) + 1
	}
	return lines, total, blank
}

// cell hides secrets first, since the gate's mask would not know one that had been cut.
func (c *call) cell(row *sqlite3.Stmt, i, width int) (text string, isText bool) {
	switch row.ColumnType(i) {
	case sqlite3.NULL:
		return "NULL", false
	case sqlite3.INTEGER:
		return strconv.FormatInt(row.ColumnInt64(i), 10), false
	case sqlite3.FLOAT:
		return xlsx.FormatReal(row.ColumnFloat(i)), false
	case sqlite3.BLOB:
		return "<" + count(len(row.ColumnRawBlob(i)), "byte") + ">", false
	}
	return shorten(c.hide(cmp.Or(row.ColumnOriginName(i), row.ColumnName(i)), row.ColumnText(i)), width), true
}

// hide shows the mask a value as JSON would have it, since it knows a password only by the name beside it.
func (c *call) hide(column, value string) string {
	value = clip.Valid(value)
	before := quoted(column) + `: "`
	if hidden, ok := strings.CutPrefix(c.Mask.Hide(before+value+`"`), before); ok {
		value = strings.TrimSuffix(hidden, `"`)
	}
	return c.Mask.Hide(value)
}

func csvCell(text string) string {
	if text == "" || text == "NULL" || strings.ContainsAny(text, ",\"\r\n") {
		return quoted(text)
	}
	return text
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return clip.Head(text, max(0, limit-len("…"))) + "…"
}

func layOut(lines []string, total int, notes []string, room int) string {
	const uncounted, roomForCount = 4, 100 // a small model can count so many rows for itself
	var below string
	for _, note := range notes {
		if len(below)+len(note) < room/2 {
			below += "\n[" + note + "]"
		}
	}
	if total == 0 {
		return "No rows." + below
	}
	room -= len(below) + roomForCount
	text := strings.Join(lines, "\n")
	if len(text) <= room && len(lines) == total+1 {
		return text + onlyIf(total > uncounted, "\n["+count(total, "row")+".]") + below
	}
	lines = lines[:min(len(lines), rowsOfTooMany+1)]
	for len(lines) > 2 && len(strings.Join(lines, "\n")) > room {
		lines = lines[:len(lines)-1]
	}
	text = shorten(strings.Join(lines, "\n"), room)
	if left := total - len(lines) + 1; left > 0 {
		return fmt.Sprintf("%s\n[%d of %d rows left out. Use WHERE, GROUP BY, or LIMIT with OFFSET.]%s", text, left, total, below)
	}
	return text + "\n[Cut short. Select fewer columns.]" + below
}
