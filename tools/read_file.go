package tools

import (
	"context"
	_ "embed" // for the description
	"errors"
	"strings"

	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/textfile"
)

//go:embed read_file.md
var readFileDescription string

type readArguments struct {
	Path     string `json:"path"`
	Offset   int    `json:"offset,omitempty" jsonschema:"First line, from 1"`
	Limit    int    `json:"limit,omitempty" jsonschema:"How many lines"`
	Encoding string `json:"encoding,omitempty" jsonschema:"Only if not UTF-8"`
}

func prepareRead(_ context.Context, env Env, args readArguments) (Action, error) {
	if args.Offset < 0 || args.Limit < 0 {
		return Action{}, errors.New("offset and limit count lines, so they cannot be negative. Leave them out to read from the start.")
	}
	named, err := namedEncoding(args.Encoding)
	if err != nil {
		return Action{}, err
	}
	if err := namesAFile(args.Path); err != nil {
		return Action{}, err
	}
	from, err := env.locateSource(args.Path)
	if err != nil {
		return Action{}, err
	}
	action := env.reading(from.why, from.Name, func(ctx context.Context) Result {
		return read(ctx, env, from, named, newExcerpt(max(args.Offset, 1), args.Limit, env.room()))
	})
	if from.kept {
		action.Run, action.OnJob = env.polling(from.Name, action.Run), true
	}
	return action, nil
}

func read(ctx context.Context, env Env, from source, named encoding.Encoding, part *excerpt) Result {
	info, err := from.Stat()
	if err != nil {
		return env.explain(ctx, from.Place, err)
	}
	huge := info.Size() > textfile.MaxSize && !from.kept // too large to go through only to count its lines
	secrets := env.Mask.In(from.Abs())
	hash, err := from.scan(ctx, named, func(block string) bool {
		if !part.complete() {
			block = secrets.Hide(block)
		}
		part.add(block)
		return !huge || !part.complete()
	})
	switch {
	case err != nil && ctx.Err() != nil && !errors.Is(err, errPDF):
		return stopped(ctx, "")
	case err != nil:
		return env.explain(ctx, from.Place, err)
	}
	part.uncounted = hash == ""
	if from.kept {
		return part.result(from.Abs())
	}
	result := part.result("FILE")
	garbled := part.invalid && strings.Contains(result.Output, "\uFFFD")
	if garbled {
		result.Output = footed(result.Output, "This file is not valid UTF-8. Read it again with encoding, such as gbk or windows-1252.")
		result.Needs = append(result.Needs, "encoding")
	}
	if !result.Failed && !huge {
		result.Seen = map[string]string{from.Name: hash}
		env.encodings.learn(from.Place, named)
		if last := part.last(); last >= part.first && !garbled && !from.isPDF() {
			result.Shown = &Shown{Path: from.Name, Hash: hash, First: part.first, Last: last, Lines: part.total()}
		}
	}
	return result
}
