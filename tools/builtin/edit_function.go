package builtin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agent/reins/tools"
	"agent/reins/tools/internal/funcedit"
	"agent/reins/tools/internal/textfile"
	"agent/reins/tools/outline"
)

type functionArguments struct {
	Path string `json:"path"`
	Name string `json:"name"`
	Code string `json:"code" jsonschema:"The whole new function"`
}

func prepareFunction(ctx context.Context, env callEnv, args functionArguments) (tools.Action, error) {
	code := textfile.LF(args.Code)
	return prepareChange(ctx, env, args.Path, true, func(old original) (revision, error) {
		switch {
		case old.hash == "":
			return revision{}, errors.New(env.pathFailure(ctx, old.target, fs.ErrNotExist).Output + " To create a file, use write_file.")
		case old.stale:
			return revision{}, staleFileError(old.target)
		}
		if err := old.checkEncodable(code); err != nil {
			return revision{}, err
		}
		edited, err := funcedit.Replace(old.target.Name, old.Text, args.Name, unnumberCopy(old.Text, code))
		if err != nil {
			return revision{}, err
		}
		for _, function := range edited.Replaced {
			if err := old.checkFunctionSeen(env, function); err != nil {
				return revision{}, err
			}
		}
		next, err := old.apply(slices.Values(udiff.Lines(old.Text, edited.Text)))
		next.notes = describeFunctionEdit(edited)
		return next, err
	})
}

// checkFunctionSeen refuses to replace a function unless the model has seen all its lines as they are now.
func (o original) checkFunctionSeen(env callEnv, function outline.Statement) error {
	if env.Shown == nil {
		return nil
	}
	known := seenContentOf(o.target.Name, env.Shown())
	known.reads = append(known.reads, tools.Shown{First: 1, Last: function.Head - 1}) // the lines above it do not matter
	if known.hash == o.hash && (known.whole || known.firstUnread() > function.Last) {
		return nil
	}
	problem := fmt.Sprintf("Nothing was written: you have not read %s as it is now. First read %s with read_file", function.Name, o.target.Name)
	if len(o.Text) < env.TextLimit()/2 {
		return errors.New(problem + ".")
	}
	return tools.Refusal{Err: fmt.Errorf("%s, from offset %d.", problem, function.First), Needs: []string{"offset"}}
}

// describeFunctionEdit says what the model might not expect.
func describeFunctionEdit(edited funcedit.Result) (notes string) {
	if len(edited.Replaced) > 1 {
		notes += fmt.Sprintf(" Replaced %d functions.", len(edited.Replaced))
	}
	if len(edited.Added) > 0 {
		notes += fmt.Sprintf(" Added %.200s.", strings.Join(edited.Added, ", "))
	}
	if edited.Dropped {
		notes += " Other code outside the function was left out."
	}
	if edited.SameCode {
		notes += " Only comments or layout changed: it works as before."
	}
	return notes
}
