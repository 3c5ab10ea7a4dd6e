package tables

import (
	"io"

	"agent/reins/tools/internal/fspath"
	"agent/reins/tools/internal/xlsx"
)

func sheetNames(file fspath.Path) ([]string, error) {
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	book, err := xlsx.Open(content, sizeOf(content))
	if err != nil {
		return nil, err
	}
	return book.Sheets, nil
}

func readSheet(g *grid, file io.ReaderAt, size int64, name string) error {
	book, err := xlsx.Open(file, size)
	if err != nil {
		return err
	}
	return book.Rows(g.ctx, name, g.add)
}
