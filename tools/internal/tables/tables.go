// Package tables runs read-only SQL over a workspace's CSV, TSV, Excel, JSON and SQLite files. Start at [Query].
//
// Each call makes a SQLite database in memory, and copies into it the tables that its SQL turns out to need.
//
//	tables.go                 finding the files, and naming their tables
//	csv.go json.go xlsx.go    reading a file into a grid of text
//	sheet.go number.go        finding a grid's header and its columns' types
//	sqlite.go                 the database, and what is copied into it
//	query.go sql.go           running statements, and wording their rows; SQL's tokens and quotes
//	schema.go advice.go       the list of tables; what to tell a model whose SQL is wrong
package tables

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"
	"unicode"

	"agent/reins/tools/internal/fspath"
	"agent/reins/tools/secret"
)

// The limits of one call.
const (
	maxTime    = time.Minute
	maxSize    = 256 << 20 // of a file that is not a database, and of a table's text once it is unpacked
	maxMemory  = 768 << 20 // SQLite's
	maxColumns = 1000
	maxFiles   = 500
	maxEntries = 50_000 // files and folders that are looked at
)

// Exist delays a session's first request, so it looks at less.
const (
	quickEntries = 2000
	quickJSON    = 50
)

var (
	errTooLarge = fmt.Errorf("it holds more than %d MB", maxSize>>20)
	errTooWide  = fmt.Errorf("it has more than %d columns", maxColumns)
	errEmpty    = errors.New("it is empty")
)

type format int

const (
	noTable format = iota
	delimited
	records // JSON
	workbook
	database
)

func formatOf(name string) format {
	switch strings.ToLower(path.Ext(name)) {
	case ".csv", ".tsv":
		return delimited
	case ".json", ".jsonl", ".ndjson":
		return records
	case ".xlsx", ".xlsm":
		return workbook
	case ".sqlite", ".sqlite3", ".db", ".db3":
		return database
	}
	return noTable
}

// ByExtension reports whether a file's name alone says that it holds tables, which that of a JSON file does not.
func ByExtension(name string) bool { return formatOf(name) != noTable && formatOf(name) != records }

// Exist reports whether there is a table among the workspace's shallowest files.
func Exist(ctx context.Context, workspace string) (found bool) {
	entries, opened := 0, 0
	_ = fspath.Resolve(workspace, ".").Walk(ctx, func(entry fspath.Entry) bool { // what cannot be listed cannot be queried
		isJSON := formatOf(entry.Name) == records
		if isJSON {
			opened++
		}
		if !isJSON || opened <= quickJSON {
			_, found = tableFile(workspace, entry)
		}
		entries++
		return !found && entries < quickEntries
	})
	return found
}

func tableFile(workspace string, entry fspath.Entry) (fspath.Path, bool) {
	lockFile := strings.HasPrefix(path.Base(entry.Name), "~$") // Excel's
	if formatOf(entry.Name) == noTable || entry.Type == fs.ModeDir || lockFile {
		return fspath.Path{}, false
	}
	file, err := locate(workspace, entry.Name)
	return file, err == nil
}

// locate refuses what read_file would need approval for, and a file whose content belies its name.
func locate(workspace, name string) (fspath.Path, error) {
	file := fspath.Resolve(workspace, name)
	switch {
	case !file.Inside:
		return file, errors.New("it is outside the workspace")
	case secret.IsFile(name) || secret.IsFile(file.Abs()):
		return file, errors.New("it " + secret.WhyAsk)
	}
	content, err := file.Open()
	if err != nil {
		return file, err
	}
	defer content.Close()
	switch {
	case formatOf(name) == records && !holdsRecords(content, name):
		return file, errors.New("it is neither an array of objects nor JSON lines")
	case formatOf(name) == database && !isSQLite(content):
		return file, errors.New("it is not a SQLite database")
	}
	return file, nil
}

// table is a file, a workbook's sheet, or a database's table or view.
type table struct {
	name     string // in SQL
	file     fspath.Path
	fileName string // as it is listed; file has the name that its links lead to
	part     string // the sheet, or the name in the database
	alone    bool   // its file has no other
	err      error  // why its file's tables could not be listed

	columns []column // known once it has been previewed or loaded
	notes   []string // how it was read, where that may change an answer
	loaded  bool
}

type column struct {
	name     string
	declared string // its type in SQL
	note     string // as a table's notes, for a query that uses the column
}

// catalog is the tables of a workspace, the shallowest first.
type catalog struct {
	workspace string
	tables    []*table
	byName    map[string]*table // in lower case
	partial   bool              // the search ended at a limit
}

func findTables(ctx context.Context, workspace string) *catalog {
	c := &catalog{workspace: workspace, byName: map[string]*table{}}
	entries, files := 0, 0
	_ = fspath.Resolve(workspace, ".").Walk(ctx, func(entry fspath.Entry) bool { // what cannot be listed cannot be queried
		if file, ok := tableFile(workspace, entry); ok {
			c.add(ctx, entry.Name, file)
			files++
		}
		entries++
		c.partial = entries >= maxEntries || files >= maxFiles
		return !c.partial
	})
	return c
}

func (c *catalog) add(ctx context.Context, name string, file fspath.Path) {
	parts, err := []string{""}, error(nil)
	switch formatOf(name) {
	case workbook:
		parts, err = sheetNames(file)
	case database:
		parts, err = tableNames(ctx, file)
	}
	if err != nil {
		parts = []string{""}
	}
	for _, part := range parts {
		t := &table{file: file, fileName: name, part: part, alone: len(parts) == 1, err: err}
		t.name = c.freeName(t)
		c.tables, c.byName[strings.ToLower(t.name)] = append(c.tables, t), t
	}
}

// freeName is the shortest name that no earlier table has.
func (c *catalog) freeName(t *table) string {
	own, folder := stem(t.fileName), path.Dir(t.fileName)
	var names []string
	if formatOf(t.fileName) == database && t.part != "" {
		names, own = []string{t.part}, own+"_"+t.part
	} else if !t.alone {
		own += "_" + t.part
	}
	names = append(names, identifier(own), identifier(folder+"_"+own), identifier(folder+"_"+own+path.Ext(t.fileName)))
	for i := 0; ; i++ {
		name := identifier(own) + "_" + strconv.Itoa(i-len(names)+2)
		if i < len(names) {
			name = names[i]
		}
		if strings.HasPrefix(strings.ToLower(name), "sqlite_") { // SQLite keeps these for itself
			name = "_" + name
		}
		if name != "" && c.byName[strings.ToLower(name)] == nil {
			return name
		}
	}
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// identifier joins the words of a text with underscores.
func identifier(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }), "_")
}

// find returns the table with a name, or the only one that the name may stand for.
func (c *catalog) find(name string) *table {
	if t := c.byName[strings.ToLower(name)]; t != nil {
		return t
	}
	for _, alias := range []func(*table) string{
		func(t *table) string { return onlyIf(t.alone, t.fileName) },
		func(t *table) string { return onlyIf(t.alone, path.Base(t.fileName)) },
		func(t *table) string { return onlyIf(t.alone, stem(t.fileName)) },
		func(t *table) string { return onlyIf(t.part != "", stem(t.fileName)+"."+t.part) },
		func(t *table) string { return t.part },
	} {
		var found []*table
		for _, t := range c.tables {
			if known := alias(t); known != "" && strings.EqualFold(known, path.Clean(name)) {
				found = append(found, t)
			}
		}
		if len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// findOrAdd also takes the path of a file that the search left out, such as one that git ignores.
func (c *catalog) findOrAdd(ctx context.Context, name string) (*table, error) {
	if t := c.find(name); t != nil || formatOf(name) == noTable {
		return t, nil
	}
	file, err := locate(c.workspace, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, unreadable(name, err)
	}
	for _, t := range c.tables {
		if t.file.Name == file.Name {
			if t.alone {
				return t, nil
			}
			return nil, nil
		}
	}
	c.add(ctx, path.Clean(name), file)
	return c.find(name), nil
}

func unreadable(file string, cause error) error {
	if failure, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = failure.Err
	}
	return fmt.Errorf("Cannot query %s: %w.", file, cause)
}

func onlyIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
