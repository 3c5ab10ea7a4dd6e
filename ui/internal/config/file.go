package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileSize = 128 << 10

// file is a config file that is valid TOML.
type file struct {
	path   string
	text   []byte
	tables map[string]any
	places places
}

// setting is one key of a file.
type setting struct {
	table, name string
	value       any
}

func (c *Config) applyUserFile(named string) error {
	path := cmp.Or(named, UserFile())
	c.Themes = filepath.Join(filepath.Dir(path), "themes")
	f, err := readFile(path)
	switch {
	case absent(err) && named == "":
		return nil
	case absent(err):
		return fmt.Errorf("no config file %s; `reins init --config FILE` writes one", path)
	case err != nil:
		return err
	}
	_, err = f.apply(c, anything)
	return err
}

func anything(string, Config) bool {
	return true
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func readFile(path string) (*file, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	text, err := readText(source, maxFileSize)
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is over %d KB, too large for a config file", path, maxFileSize>>10)
	}
	return parse(path, bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
}

// readText stops one byte past the limit.
func readText(source io.Reader, limit int64) ([]byte, error) {
	return io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), limit+1))
}

func parse(path string, text []byte) (*file, error) {
	f := &file{path: path, text: text}
	err := toml.Unmarshal(text, &f.tables)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		fault := strings.TrimPrefix(err.Error(), "toml: ")
		// The decoder would name only the first byte of a curly quote or a no-break space.
		if r, size := utf8.DecodeRune(bytes.Split(text, []byte("\n"))[line-1][column-1:]); size > 1 {
			fault = fmt.Sprintf("unexpected character %#U; retype it in plain ASCII", r)
		}
		return nil, fmt.Errorf("%s:%d:%d: not valid TOML: %s", path, line, column, fault)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.places = locate(text)
	return f, nil
}

// apply sets the file's keys in order. A key is withheld unless the Config that it leads to is allowed.
func (f *file) apply(c *Config, allowed func(key string, next Config) bool) (withheld []setting, err error) {
	tables := c.keys().byTable()
	for _, table := range f.inOrder(f.tables) {
		values, isTable := f.tables[table].(map[string]any)
		if _, known := tables[table]; !known && table != bindingsTable && table != profilesTable && table != pluginsTable {
			return nil, fmt.Errorf("%s: unknown key %.60q; %s", f.where(table), table, c.keys().advise("", table))
		} else if !isTable {
			return nil, fmt.Errorf("%s: %s must be a table: write [%[2]s], with its keys below", f.where(table), table)
		}
		for _, name := range f.inOrder(values, table) {
			next := *c
			if err := f.set(&next, table, name, values[name]); err != nil {
				return nil, err
			}
			if allowed(table+"."+name, next) {
				*c = next
			} else {
				withheld = append(withheld, setting{table, name, values[name]})
			}
		}
	}
	return withheld, nil
}

func (f *file) set(c *Config, table, name string, value any) error {
	switch table {
	case bindingsTable:
		return f.setBinding(c, []string{table, name}, value)
	case profilesTable:
		return f.setProfile(c, name, value)
	case pluginsTable:
		return f.setPlugin(c, name, value)
	}
	all := c.keys()
	set, known := all[table+"."+name]
	if !known {
		return fmt.Errorf("%s: unknown key %.60q in [%s]; %s", f.where(table, name), name, table, all.advise(table, name))
	}
	err := set(value)
	if err == nil {
		return nil
	}
	path := []string{table, name}
	if fault, ok := errors.AsType[partError](err); ok {
		path = append(path, fault.part)
	}
	return fmt.Errorf("%s: %s.%s %w", f.where(path...), table, name, err)
}

// inOrder returns the keys of the table at path as they come in the file.
func (f *file) inOrder(table map[string]any, path ...string) []string {
	return slices.SortedFunc(maps.Keys(table), func(a, b string) int {
		return f.places.offset(append(path, a)) - f.places.offset(append(path, b))
	})
}

func (f *file) where(path ...string) string {
	return fmt.Sprintf("%s:%d", f.path, 1+bytes.Count(f.text[:f.places.offset(path)], []byte("\n")))
}
