package tables

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/util/ioutil"
	"github.com/ncruces/go-sqlite3/vfs/readervfs"

	"agent/reins/tools/internal/fspath"
)

// maxValue bounds one value, which Go copies out of SQLite's memory.
const maxValue = 16 << 20

// db is a database in memory. It runs reins' own SQL freely, and the model's only through an authorizer (query.go).
type db struct{ *sqlite3.Conn }

// withDB lends a new database to use. The driver panics when SQLite runs out of memory.
func withDB(ctx context.Context, memory int64, use func(db) error) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			if err = fmt.Errorf("SQLite failed: %v", failure); strings.Contains(err.Error(), "out of memory") {
				err = sqlite3.NOMEM
			}
		}
	}()
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, memory), ":memory:")
	if err != nil {
		return err
	}
	defer conn.Close()
	conn.SetInterrupt(ctx)
	conn.Limit(sqlite3.LIMIT_LENGTH, maxValue)
	_, err = conn.Config(sqlite3.DBCONFIG_DQS_DML, false)
	if err := cmp.Or(err, conn.Exec("PRAGMA temp_store = memory; PRAGMA journal_mode = off; PRAGMA trusted_schema = off")); err != nil {
		return err
	}
	return use(db{conn})
}

// each calls visit for each row of reins' own SQL.
func (d db) each(sql string, visit func(*sqlite3.Stmt)) error {
	row, _, err := d.Prepare(sql)
	if err != nil {
		return err
	}
	defer row.Close()
	for row.Step() {
		visit(row)
	}
	return row.Err()
}

func isSQLite(file io.Reader) bool {
	const magic = "SQLite format 3\x00"
	var start [len(magic)]byte
	_, err := io.ReadFull(file, start[:])
	return err == nil && string(start[:]) == magic
}

// attached lends a user's database as the schema "source". SQLite gets a reader and no path, so it can neither change the
// file nor put a journal beside it.
func (d db) attached(file fspath.Path, use func() error) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	name := rand.Text()
	readervfs.Create(name, ioutil.NewSizeReaderAt(io.NewSectionReader(content, 0, sizeOf(content))))
	defer readervfs.Delete(name)
	if err := d.Exec("ATTACH 'file:" + name + "?vfs=reader' AS source"); err != nil {
		return err
	}
	return cmp.Or(use(), d.Exec("DETACH source"))
}

func tableNames(ctx context.Context, file fspath.Path) (names []string, err error) {
	err = withDB(ctx, maxMemory, func(d db) error {
		return d.attached(file, func() error {
			const sql = `SELECT name FROM source.sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'`
			return d.each(sql, func(row *sqlite3.Stmt) { names = append(names, row.ColumnText(0)) })
		})
	})
	return names, err
}

// load copies a table, or for a preview its first rows, into the database under a name. It sets the columns and the notes.
func (d db) load(ctx context.Context, t *table, as string, preview bool) error {
	t.columns, t.notes = nil, nil
	if t.err != nil {
		return t.err
	}
	if formatOf(t.fileName) == database {
		return d.attached(t.file, func() error { return d.copyTable(t, as, preview) })
	}
	s, err := readTable(ctx, t, preview)
	if err != nil {
		return err
	}
	for _, f := range s.fields {
		t.columns = append(t.columns, f.column)
	}
	if err = d.create(as, t.columns); err == nil {
		err = d.insert(as, s)
	}
	t.notes = s.notes
	return err
}

func readTable(ctx context.Context, t *table, preview bool) (*sheet, error) {
	file, err := t.file.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	g, size := &grid{ctx: ctx, preview: preview}, sizeOf(file)
	switch format := formatOf(t.fileName); {
	case size > maxSize:
		err = errTooLarge
	case format == workbook:
		err = readSheet(g, file, size, t.part)
	case format == records:
		err = readRecords(g, file)
	default:
		err = readDelimited(g, file)
	}
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	return newSheet(g)
}

func (d db) create(name string, columns []column) error {
	var definitions []string
	for _, c := range columns {
		definitions = append(definitions, quoted(c.name)+" "+c.declared+" COLLATE NOCASE")
	}
	return d.Exec("CREATE TABLE main." + quoted(name) + " (" + strings.Join(definitions, ", ") + ")")
}

func (d db) copyTable(t *table, as string, preview bool) error {
	for _, suffix := range []string{"-wal", "-journal"} {
		if info, err := os.Lstat(t.file.Abs() + suffix); err == nil && info.Size() > 0 {
			t.notes = append(t.notes, "its latest changes may be missing, as "+t.file.Name+suffix+" is not read")
		}
	}
	all := "SELECT * FROM source." + quoted(t.part) + onlyIf(preview, " LIMIT 20")
	rows, _, err := d.Prepare(all)
	if err != nil {
		return err
	}
	for i := range rows.ColumnCount() {
		declared := rows.ColumnDeclType(i)
		t.columns = append(t.columns, column{name: rows.ColumnName(i), declared: onlyIf(declared != "" && declared != "ANY", quoted(declared))})
	}
	if err := cmp.Or(rows.Close(), d.create(as, t.columns)); err != nil {
		return err
	}
	return d.Exec("INSERT INTO main." + quoted(as) + " " + all)
}

func (d db) insert(name string, s *sheet) error {
	insert, _, err := d.Prepare("INSERT INTO main." + quoted(name) + " VALUES (?" + strings.Repeat(", ?", len(s.fields)-1) + ")")
	if err != nil {
		return err
	}
	defer insert.Close()
	if err := d.Exec("BEGIN"); err != nil {
		return err
	}
	sums, last := make([]float64, len(s.fields)), make([]float64, len(s.fields))
	for row := range s.from(s.first) {
		for i := range s.fields {
			if last[i], err = bind(insert, i+1, &s.fields[i], row[s.fields[i].index]); err != nil {
				break
			}
			sums[i] += last[i]
		}
		if err == nil {
			err = insert.Exec()
		}
		if err != nil {
			break
		}
	}
	if !s.preview && s.rows-s.first > 3 && isTotal(last, sums) {
		s.notes = append(s.notes, fmt.Sprintf("its last row is the sum of the others; add WHERE rowid < %d to leave it out", s.rows-s.first))
	}
	return cmp.Or(err, d.Exec("COMMIT"), s.ctx.Err())
}

// bind also returns the cell's value, if it is a number.
func bind(insert *sqlite3.Stmt, param int, f *field, cell string) (float64, error) {
	if cell == "" || f.mark != 0 && isMissing(cell) {
		return 0, insert.BindNull(param)
	}
	if f.mark != 0 {
		if plain, ok := f.number(cell); ok {
			if allDigits(strings.TrimPrefix(plain, "-")) {
				if whole, err := strconv.ParseInt(plain, 10, 64); err == nil {
					return float64(whole), insert.BindInt64(param, whole)
				}
			}
			value, _ := strconv.ParseFloat(plain, 64) // out of range is infinite
			return value, insert.BindFloat(param, value)
		}
	}
	return 0, insert.BindText(param, cell)
}

// isTotal reports whether each number in the last row is the sum of those above it. sums include the last row.
func isTotal(last, sums []float64) (found bool) {
	for i, value := range last {
		if value != 0 {
			if found = math.Abs(sums[i]-2*value) < 1e-9*math.Abs(value); !found {
				break
			}
		}
	}
	return found
}

// message is SQLite's own words, without the driver's.
func message(err error) string {
	return strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
}

func sizeOf(file *os.File) int64 {
	info, err := file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}
