package tools

import (
	"context"
	_ "embed" // for the description
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agent/reins/tools/internal/textfile"
)

//go:embed write_file.md
var writeFileDescription string

type writeArguments struct {
	Path    string `json:"path"`
	Content string `json:"content" jsonschema:"The whole content"`
	Append  bool   `json:"append,omitempty" jsonschema:"Add content to the end instead"`
}

func prepareWrite(ctx context.Context, env Env, args writeArguments) (Action, error) {
	return prepareChange(ctx, env, args.Path, false, func(old original) (revision, error) {
		next, err := written(old, args)
		next.whole = !args.Append
		if err == nil && next.whole {
			err = old.keptUnseen(env, next)
		}
		return next, err
	})
}

// written is the file with the call's content in it, in the form that the file is saved in.
func written(old original, args writeArguments) (revision, error) {
	switch {
	case len(args.Content) > maxChangeSize, args.Append && len(old.Text)+len(args.Content) > maxChangeSize:
		return revision{}, tooLarge(old.at)
	case args.Append && args.Content == "":
		return revision{}, errors.New("content is empty, so nothing was added. Put the text to add in content.")
	case len(old.Bytes()) == 0:
		return revision{File: textfile.New(args.Content)}, nil
	}
	content := textfile.LF(strings.TrimPrefix(args.Content, "\uFEFF"))
	if err := old.admits(content); err != nil {
		return revision{}, err
	}
	if args.Append {
		return old.apply(slices.Values([]udiff.Edit{addition(old.Text, content)}))
	}
	return old.apply(slices.Values(udiff.Lines(old.Text, content)))
}

// addition puts content after text on a line of its own. A text that ended its last line still does.
func addition(text, content string) udiff.Edit {
	switch ended := strings.HasSuffix(text, "\n"); {
	case text == "" || content == "":
	case !ended && !strings.HasPrefix(content, "\n"):
		content = "\n" + content
	case ended && !strings.HasSuffix(content, "\n"):
		content += "\n"
	}
	return udiff.Edit{Start: len(text), End: len(text), New: content}
}
