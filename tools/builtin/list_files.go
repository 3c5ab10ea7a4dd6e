package builtin

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agent/reins/tools"
	"agent/reins/tools/internal/fspath"
)

// Matching tries every combination of a pattern's {a,b} choices.
const maxChoices = 4

type listArguments struct {
	Path    string `json:"path,omitempty" jsonschema:"Default: the workspace"`
	Pattern string `json:"pattern,omitempty" jsonschema:"Names to match, such as *.py"`
}

func prepareList(_ context.Context, env callEnv, args listArguments) (tools.Action, error) {
	pattern, err := env.namePattern(args.Pattern)
	if err != nil {
		return tools.Action{}, err
	}
	target, open, err := env.locateToRead(args.Path)
	if err != nil {
		return tools.Action{}, err
	}
	why := ""
	if !open {
		why = whyOutside
	}
	return env.readAction(why, path.Join(target.Name, pattern), func(ctx context.Context) tools.Result { return list(ctx, env, target, pattern) }), nil
}

// namePattern checks a pattern of names, and makes it relative to the workspace.
func (e callEnv) namePattern(given string) (string, error) {
	pattern := strings.TrimPrefix(strings.TrimPrefix(given, e.Workspace+"/"), "./")
	if len(pattern) > maxPathLength || strings.Count(pattern, "{") > maxChoices || !doublestar.ValidatePattern(pattern) {
		return "", fmt.Errorf("%.80q is not a usable pattern. Try one like *.py, src/**/*.ts or *.{c,h}.", given)
	}
	return pattern, nil
}

func list(ctx context.Context, env callEnv, target fspath.Path, pattern string) tools.Result {
	found := page{room: env.TextLimit()}
	var skipped passedOver
	err := target.WalkAll(ctx, func(entry fspath.Entry) bool {
		return skipped.note(entry, pattern) || !matchesName(pattern, entry) || found.add(entryLabel(entry))
	})
	slices.Sort(found.lines)
	note := plural(len(found.lines), "entry", "entries")
	switch {
	case ctx.Err() != nil:
		return interruptedResult(ctx, found.String())
	case err != nil:
		return env.pathFailure(ctx, target, err)
	case found.full:
		return tools.Result{Output: withNote(found.String(), "There are more. To see them, give a path or a narrower pattern."), Note: "first " + note}
	case len(found.lines) > 0:
		return tools.Result{Output: found.String(), Note: note}
	}
	result := tools.Result{Output: withNote("", "The folder is empty, apart from anything that git ignores."), Note: "empty"}
	if pattern != "" {
		result = tools.Result{Output: withNote("", "No names in %s match %.80q. Leave pattern out to see them all.", target.Name, pattern), Note: "no matches"}
	}
	if left := skipped.String(); left != "" {
		result.Output = withNote(result.Output, "Not listed: %s.", left)
	}
	return result
}

// matchesName matches a pattern without a slash against base names, and one with a slash against the path from the listed
// folder or from the workspace.
func matchesName(pattern string, entry fspath.Entry) bool {
	pattern, foldersOnly := strings.CutSuffix(pattern, "/")
	switch {
	case foldersOnly && !entry.Type.IsDir():
		return false
	case !strings.Contains(pattern, "/"):
		return pattern == "" || matchesPath(pattern, path.Base(entry.Name))
	}
	return matchesPath(pattern, entry.Rel) || matchesPath(pattern, entry.Name)
}

var escapeBrackets = strings.NewReplacer("[", `\[`, "]", `\]`)

// matchesPath also takes brackets as themselves, since web frameworks name folders such as [id].
func matchesPath(pattern, name string) bool {
	return doublestar.MatchUnvalidated(pattern, name) || strings.Contains(name, "[") && doublestar.MatchUnvalidated(escapeBrackets.Replace(pattern), name)
}

func entryLabel(entry fspath.Entry) string {
	switch entry.Type {
	case fs.ModeDir:
		return entry.Name + "/"
	case fs.ModeSymlink:
		return entry.Name + " (link)"
	}
	return entry.Name
}
