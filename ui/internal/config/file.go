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

	"agent/reins/ui/internal/spelling"
	binding "agent/reins/ui/internal/tui/keys"
)

const maxFileSize = 128 << 10

// file is a config file that is valid TOML.
type file struct {
	path       string
	text       []byte
	tables     map[string]any
	keyOffsets keyOffsets
}

// setting is one key of a file.
type setting struct {
	table, name string
	value       any
}

func (c *Config) applyUserFile(named string) error {
	path := cmp.Or(named, UserFile())
	c.Engine.UserFolder, _ = filepath.Abs(filepath.Dir(path)) // with no working folder, there is none
	c.Themes = filepath.Join(filepath.Dir(path), "themes")
	f, err := readFile(path)
	switch {
	case isMissing(err) && named == "":
		return nil
	case isMissing(err):
		return fmt.Errorf("no config file %s; `reins init --config FILE` writes one", path)
	case err != nil:
		return err
	}
	_, err = f.apply(c, allowAll)
	return err
}

func allowAll(string, Config) bool {
	return true
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func readFile(path string) (*file, error) {
	text, err := readText(path, maxFileSize)
	if errors.Is(err, errTooLarge) {
		return nil, fmt.Errorf("%s is over %d KB, too large for a config file", path, maxFileSize>>10)
	} else if err != nil {
		return nil, err
	}
	return parse(path, text)
}

var errTooLarge = errors.New("the file is too large")

// readText returns a file as UTF-8 with LF line ends, or errTooLarge.
func readText(path string, limit int) ([]byte, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	text, err := decodeText(source, limit)
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), err
}

// decodeText converts text that starts with a byte order mark to UTF-8. It reads little more than limit bytes.
func decodeText(source io.Reader, limit int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if len(text) > limit {
		return nil, errTooLarge
	}
	return text, err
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
	f.keyOffsets = locate(text)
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
	if fault, ok := errors.AsType[entryError](err); ok {
		path = append(path, fault.part)
	}
	return fmt.Errorf("%s: %s.%s %w", f.where(path...), table, name, err)
}

// inOrder returns the keys of the table at path as they come in the file.
func (f *file) inOrder(table map[string]any, path ...string) []string {
	return slices.SortedFunc(maps.Keys(table), func(a, b string) int {
		return f.keyOffsets.offset(append(path, a)) - f.keyOffsets.offset(append(path, b))
	})
}

func (f *file) where(path ...string) string {
	return fmt.Sprintf("%s:%d", f.path, 1+bytes.Count(f.text[:f.keyOffsets.offset(path)], []byte("\n")))
}

// setNamed applies the keys of a table such as [profiles.NAME], and returns them. noun is the singular of table.
func (f *file) setNamed(table, noun, name string, value any, known keys) (map[string]any, error) {
	values, isTable := value.(map[string]any)
	if !isTable {
		return nil, fmt.Errorf("%s: a %s needs a name: write [%s.NAME], with its keys below", f.where(table, name), noun, table)
	}
	for _, key := range f.inOrder(values, table, name) {
		where := f.where(table, name, key)
		if known[key] == nil {
			names := slices.Sorted(maps.Keys(known))
			advice := fmt.Sprintf("a %s has %s", noun, strings.Join(names, ", "))
			if near := spelling.Nearest(key, names); near != "" {
				advice = fmt.Sprintf("did you mean %s?", near)
			} else if _, isTable := values[key].(map[string]any); isTable && table == profilesTable {
				advice = "a profile's name needs quotes if it has a dot"
			}
			return nil, fmt.Errorf("%s: unknown key %.60q in [%s.%s]; %s", where, key, table, name, advice)
		}
		if err := known[key](values[key]); err != nil {
			return nil, fmt.Errorf("%s: %s.%s.%s %w", where, table, name, key, err)
		}
	}
	return values, nil
}

const bindingsTable = "keys"

// setBinding records a key binding, which the console checks later. TOML reads an unquoted chat.search as a table.
func (f *file) setBinding(c *Config, path []string, value any) error {
	if inner, isTable := value.(map[string]any); isTable && len(path) < len(keyPath{}) {
		for _, name := range f.inOrder(inner, path...) {
			if err := f.setBinding(c, append(slices.Clip(path), name), inner[name]); err != nil {
				return err
			}
		}
		return nil
	}
	change := binding.Change{Action: strings.Join(path[1:], "."), Where: f.where(path...)}
	if one, isText := value.(string); isText {
		value = []string{one}
	}
	if change.Keys, _ = textList(value); len(change.Keys) == 0 {
		return fmt.Errorf(`%s: %.60q must be a key in quotes, such as "ctrl+f", or a list of one or more`, change.Where, change.Action)
	}
	c.Keys = append(slices.Clip(c.Keys), change)
	return nil
}

// dropBindings removes a workspace's key bindings, with which it could make Enter approve. It reports whether the file had any.
func (f *file) dropBindings() bool {
	changes, _ := f.tables[bindingsTable].(map[string]any)
	delete(f.tables, bindingsTable)
	return len(changes) > 0
}
