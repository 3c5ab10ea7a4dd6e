package check

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

func exists(path string, env tools.Env) journal.Check {
	var fault string
	switch info, err := os.Stat(locate(env.Workspace, path)); {
	case errors.Is(err, fs.ErrNotExist):
		fault = "it does not exist"
	case err != nil:
		fault = errors.Unwrap(err).Error()
	case info.IsDir():
		fault = "it is a folder"
	case info.Size() == 0:
		fault = "it is empty"
	}
	return outcome("file", path, fault)
}

func locate(workspace, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(workspace, path)
}
