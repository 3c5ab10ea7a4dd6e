package tables

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// openJSON returns a decoder that stands before the first record. inArray is false for JSON lines.
func openJSON(file io.Reader) (d *json.Decoder, inArray bool) {
	text := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	start, _ := text.Peek(256) // a real error recurs on the next read
	inArray = bytes.HasPrefix(bytes.TrimSpace(start), []byte("["))
	if d = json.NewDecoder(text); inArray {
		_, _ = d.Token() // the bracket that was just seen
	}
	return d, inArray
}

// holdsRecords reports whether a file starts as an array of objects, or as JSON lines.
func holdsRecords(file io.Reader, name string) bool {
	d, inArray := openJSON(io.LimitReader(file, sniffBytes))
	if !inArray && strings.EqualFold(path.Ext(name), ".json") { // one object alone is a document, such as package.json
		var first json.RawMessage
		if d.Decode(&first) != nil || first[0] != '{' {
			return false
		}
	}
	token, _ := d.Token()
	return token == json.Delim('{')
}

// readRecords makes a column of each key, in the order in which they first occur. Nested values stay JSON.
func readRecords(g *grid, file io.Reader) error {
	d, inArray := openJSON(file)
	g.header = []string{}
	position := map[string]int{}
	var row []string
	for n := 1; d.More(); n++ {
		clear(row)
		err := eachField(d, func(key string, value json.RawMessage) {
			if _, known := position[key]; !known {
				position[key], g.header, row = len(row), append(g.header, key), append(row, "")
			}
			row[position[key]] = cellOf(value)
		})
		if err != nil {
			return fmt.Errorf("record %d is not a JSON object (%w)", n, err)
		}
		if err := g.add(row); err != nil {
			return err
		}
	}
	if _, err := d.Token(); inArray && err != nil {
		return errors.New("its array is not closed")
	}
	return nil
}

func eachField(d *json.Decoder, visit func(key string, value json.RawMessage)) error {
	token, err := d.Token()
	if err != nil {
		return err
	}
	if token != json.Delim('{') {
		return fmt.Errorf("it starts with %.20q", fmt.Sprint(token))
	}
	var value json.RawMessage
	for d.More() {
		key, err := d.Token()
		if err == nil {
			err = d.Decode(&value)
		}
		if err != nil {
			return err
		}
		name, _ := key.(string)
		visit(name, value)
	}
	_, err = d.Token()
	return err
}

// cellOf takes valid JSON. True and false become 1 and 0, as SQLite has them.
func cellOf(value json.RawMessage) (cell string) {
	switch value[0] {
	case 'n':
		return ""
	case 't':
		return "1"
	case 'f':
		return "0"
	case '"':
		_ = json.Unmarshal(value, &cell)
		return cell
	case '{', '[':
		var compact bytes.Buffer
		_ = json.Compact(&compact, value)
		return compact.String()
	}
	return string(value)
}
