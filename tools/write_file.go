package tools

import (
	"context"
	_ "embed" // for the description
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agent/reins/tools/internal/textfile"
)

//go:embed write_file.md
var writeFileDescription string

type writeArguments struct {
	Path    string `json:"path" jsonschema:"The file"`
	Content string `json:"content" jsonschema:"The whole content"`
}

func prepareWrite(ctx context.Context, env Env, args writeArguments) (Action, error) {
	return prepareChange(ctx, env, args.Path, func(old original) (textfile.File, error) {
		switch {
		case len(args.Content) > maxChangeSize:
			return textfile.File{}, tooLarge(old.at)
		case old.stale:
			return textfile.File{}, changedSinceRead(old.at)
		case len(old.Bytes()) == 0:
			return textfile.New(args.Content), nil
		}
		content := textfile.LF(strings.TrimPrefix(args.Content, "\uFEFF"))
		if err := old.admits(content); err != nil {
			return textfile.File{}, err
		}
		return old.apply(slices.Values(udiff.Lines(old.Text, content)))
	})
}
