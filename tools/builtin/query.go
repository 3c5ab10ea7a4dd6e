package builtin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agent/reins/tools"
	"agent/reins/tools/internal/tables"
)

const maxSQL = 100 << 10

// IsTable reports whether a file's extension says that query can read it. That of a JSON file does not.
func IsTable(name string) bool { return tables.ByExtension(name) }

// HasTables reports whether query has anything to read. It looks at a bounded number of files.
func HasTables(ctx context.Context, workspace string) bool { return tables.Exist(ctx, workspace) }

type queryArguments struct {
	SQL string `json:"sql"`
}

// prepareQuery needs no approval, since files that would need it are no tables.
func prepareQuery(_ context.Context, env callEnv, args queryArguments) (tools.Action, error) {
	sql := strings.TrimSpace(args.SQL)
	if sql == "" || len(sql) > maxSQL || strings.Contains(sql, "\x00") {
		return tools.Action{}, fmt.Errorf("sql must be a SELECT of at most %d KB, or .schema to see the tables.", maxSQL>>10)
	}
	return env.readAction("", sql, func(ctx context.Context) tools.Result {
		answer, err := tables.Query(ctx, tables.Request{Workspace: env.Workspace, SQL: sql, Limit: env.TextLimit(), Mask: env.Mask})
		switch {
		case errors.Is(err, context.Canceled):
			return interruptedResult(ctx, "")
		case err != nil:
			return failure("query failed", "%v", err)
		}
		return tools.Result{Output: answer.Text, Note: answer.Summary}
	}), nil
}
