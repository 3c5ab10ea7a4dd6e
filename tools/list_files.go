package tools

import (
	"context"
	_ "embed" // for the description
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agent/reins/tools/internal/place"
)

//go:embed list_files.md
var listFilesDescription string

// Matching tries every combination of a pattern's {a,b} choices.
const maxChoices = 4

type listArguments struct {
	Path    string `json:"path,omitempty" jsonschema:"Default: the workspace"`
	Pattern string `json:"pattern,omitempty" jsonschema:"Names to match, such as *.py"`
}

func prepareList(_ context.Context, env Env, args listArguments) (Action, error) {
	pattern := strings.TrimPrefix(strings.TrimPrefix(args.Pattern, env.Workspace+"/"), "./")
	if len(pattern) > maxPathLength || strings.Count(pattern, "{") > maxChoices || !doublestar.ValidatePattern(pattern) {
		return Action{}, fmt.Errorf("%.80q is not a usable pattern. Try one like *.py, src/**/*.ts or *.{c,h}.", args.Pattern)
	}
	at, open, err := env.locateToRead(args.Path)
	if err != nil {
		return Action{}, err
	}
	why := ""
	if !open {
		why = whyOutside
	}
	return env.reading(why, path.Join(at.Name, pattern), func(ctx context.Context) Result { return list(ctx, env, at, pattern) }), nil
}

func list(ctx context.Context, env Env, at place.Place, pattern string) Result {
	found := page{room: env.room()}
	err := at.Walk(ctx, func(entry place.Entry) bool { return !matchesName(pattern, entry) || found.add(label(entry)) })
	slices.Sort(found.lines)
	note := counted(len(found.lines), "entry", "entries")
	switch {
	case ctx.Err() != nil:
		return stopped(ctx, found.String())
	case err != nil:
		return env.explain(ctx, at, err)
	case found.full:
		return Result{Output: footed(found.String(), "There are more. To see them, give a path or a narrower pattern."), Note: "first " + note}
	case len(found.lines) > 0:
		return Result{Output: found.String(), Note: note}
	case pattern != "":
		return Result{Output: footed("", "No names in %s match %.80q. Leave pattern out to see them all.", at.Name, pattern), Note: "no matches"}
	}
	return Result{Output: footed("", "The folder is empty, apart from anything that git ignores."), Note: "empty"}
}

// matchesName tries a bare pattern at any depth, and one with a slash from both the folder and the workspace.
func matchesName(pattern string, entry place.Entry) bool {
	pattern, foldersOnly := strings.CutSuffix(pattern, "/")
	switch {
	case foldersOnly && !entry.Type.IsDir():
		return false
	case !strings.Contains(pattern, "/"):
		return pattern == "" || doublestar.MatchUnvalidated(pattern, path.Base(entry.Name))
	}
	return doublestar.MatchUnvalidated(pattern, entry.Below) || doublestar.MatchUnvalidated(pattern, entry.Name)
}

func label(entry place.Entry) string {
	switch entry.Type {
	case fs.ModeDir:
		return entry.Name + "/"
	case fs.ModeSymlink:
		return entry.Name + " (link)"
	}
	return entry.Name
}
