package document

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"io"

	"agent/reins/tools/internal/xlsx"
)

// writeWorkbook gives each visible sheet as CSV, under its name.
func writeWorkbook(out io.Writer, data []byte) error {
	book, err := xlsx.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	book.ForReading = true
	rows := csv.NewWriter(out)
	for _, sheet := range book.Sheets {
		if _, err := fmt.Fprintf(out, "[Sheet %s]\n", sheet); err != nil {
			return err
		}
		err := book.Rows(context.Background(), sheet, func(row []string) error {
			if row == nil {
				return nil
			}
			return rows.Write(row)
		})
		if rows.Flush(); err != nil {
			return err
		}
	}
	if book.Hidden > 0 {
		_, err = fmt.Fprintf(out, "[Hidden sheets, not shown: %d]\n", book.Hidden)
	}
	if err != nil {
		return err
	}
	return rows.Error()
}
