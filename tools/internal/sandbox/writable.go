package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"agent/reins/tools/gitrepo"
	"agent/reins/tools/internal/fspath"
)

var (
	tempFolders = []string{"/tmp", "/var/tmp", "/dev/shm"}
	devices     = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts"}
)

// writable lists the paths at and below which a command may write. They exist, and have no links in them.
func (l Limits) writable(environ []string) []string {
	wanted := slices.Concat([]string{l.Workspace, gitrepo.Dir(l.Workspace), getenv(environ, "TMPDIR")},
		tempFolders, devices, gpuPaths(), caches(environ), l.Writable)
	private := slices.Clone(l.Private)
	for _, path := range l.Private {
		private = append(private, fspath.Resolve(l.Workspace, path).Abs())
	}
	home := resolve(getenv(environ, "HOME"))
	isTemp := func(path string) bool {
		return slices.ContainsFunc(tempFolders, func(temp string) bool { return path == temp || path == "/private"+temp }) // as macOS resolves it
	}
	var writable []string
	for _, path := range withoutLinks(wanted) {
		// Commands must be able to create files directly in these, which excludePrivate would prevent.
		if isTemp(path) || path == l.Workspace && !contains(path, home) {
			writable = append(writable, path)
		} else {
			writable = append(writable, excludePrivate(path, private)...)
		}
	}
	return writable
}

// withoutLinks resolves the paths that exist. It drops a path that is a link out of another writable folder, since a command
// could have made that link.
func withoutLinks(paths []string) []string {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		resolved[i] = resolve(path)
	}
	folders := slices.Concat(paths, resolved)
	var kept []string
	for i, path := range paths {
		path = filepath.Clean(path)
		escapes := resolved[i] != path && slices.ContainsFunc(folders, func(folder string) bool {
			return contains(folder, filepath.Dir(path)) && !contains(resolve(folder), resolved[i])
		})
		if resolved[i] != "" && !escapes && !slices.Contains(kept, resolved[i]) {
			kept = append(kept, resolved[i])
		}
	}
	return kept
}

// excludePrivate returns paths that cover a folder except for the private paths in it. Landlock has no deny rule, so the
// folders that lead to a private path are replaced by their other entries.
func excludePrivate(folder string, private []string) []string {
	if slices.Contains(private, folder) {
		return nil
	}
	if !slices.ContainsFunc(private, func(path string) bool { return contains(folder, path) }) {
		return []string{folder}
	}
	entries, _ := os.ReadDir(folder) // what cannot be listed stays read-only
	var paths []string
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			paths = append(paths, excludePrivate(filepath.Join(folder, entry.Name()), private)...)
		}
	}
	return paths
}

// readerTempDir returns a temp folder for a read-only command: one that overlaps neither the workspace nor a private folder.
func (l Limits) readerTempDir(environ []string) string {
	guarded := append([]string{l.Workspace}, l.Private...)
	for _, folder := range append([]string{getenv(environ, "TMPDIR")}, tempFolders...) {
		folder = resolve(folder)
		if folder != "" && !slices.ContainsFunc(guarded, func(path string) bool { return contains(folder, path) || contains(path, folder) }) {
			return folder
		}
	}
	return ""
}

// resolve is empty for a path that is relative or does not exist.
func resolve(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// contains reports whether a clean path is the folder or lies below it.
func contains(folder, path string) bool {
	rest, found := strings.CutPrefix(path, strings.TrimSuffix(folder, "/"))
	return folder != "" && path != "" && found && (rest == "" || rest[0] == '/')
}

func getenv(environ []string, name string) string {
	for _, variable := range slices.Backward(environ) {
		if key, value, _ := strings.Cut(variable, "="); key == name {
			return value
		}
	}
	return ""
}

// buildCaches lists the caches of build tools. It omits sibling folders that are on the PATH, such as ~/go/bin and
// ~/.cargo/bin.
var buildCaches = []struct {
	variable, inHome string // where the folder is, and where it is if that is unset
	below            string
	program          string // with this installed, the folder is made, since a command could not make it
}{
	{"XDG_CACHE_HOME", ".cache", "", "sh"},
	{"GOPATH", "go", "pkg", "go"},
	{"GOCACHE", "", "", "go"},
	{"GOMODCACHE", "", "", "go"},
	{"GOTMPDIR", "", "", ""},
	{"npm_config_cache", ".npm", "", "npm"},
	{"NPM_CONFIG_CACHE", "", "", "npm"},
	{"PNPM_HOME", ".local/share/pnpm", "store", "pnpm"},
	{"YARN_GLOBAL_FOLDER", ".yarn/berry", "", ""},
	{"BUN_INSTALL", ".bun", "install/cache", ""},
	{"CARGO_HOME", ".cargo", "registry", "cargo"},
	{"CARGO_HOME", ".cargo", "git", "cargo"},
	{"CARGO_TARGET_DIR", "", "", "cargo"},
	{"GRADLE_USER_HOME", ".gradle", "", ""},
	{"MAVEN_USER_HOME", ".m2", "repository", "mvn"},
	{"MAVEN_USER_HOME", ".m2", "wrapper", ""},
	{"NUGET_PACKAGES", ".nuget/packages", "", "dotnet"},
	{"PIP_CACHE_DIR", "", "", ""},
	{"UV_CACHE_DIR", "", "", "uv"},
	{"CCACHE_DIR", ".ccache", "", ""},
	{"CUDA_CACHE_PATH", ".nv/ComputeCache", "", "nvidia-smi"},
	{"TRITON_HOME", ".", ".triton/cache", "nvidia-smi"},
	{"TRITON_HOME", ".", ".triton/cache", "rocminfo"},
	{"TRITON_CACHE_DIR", "", "", ""},
	{"CUPY_CACHE_DIR", ".cupy/kernel_cache", "", "nvidia-smi"},
	{"MIOPEN_USER_DB_PATH", ".config/miopen", "", "rocminfo"},
}

// caches lists the folders that build tools write to as they work.
func caches(environ []string) []string {
	home := resolve(getenv(environ, "HOME"))
	var folders []string
	for _, cache := range buildCaches {
		folder, _, _ := strings.Cut(getenv(environ, cache.variable), ":") // GOPATH is a list
		if folder == "" && cache.inHome != "" {
			folder = filepath.Join(home, cache.inHome)
		}
		if !filepath.IsAbs(folder) {
			continue
		}
		if folder = filepath.Join(folder, cache.below); ensureCache(folder, cache.program) {
			folders = append(folders, folder)
		}
	}
	if runtime.GOOS == "darwin" { // the second is the compilers' cache, beside the user's temp folder
		folders = append(folders, filepath.Join(home, "Library/Caches"), filepath.Join(getenv(environ, "TMPDIR"), "../C"))
	}
	return folders
}

// ensureCache reports whether a cache folder exists. It makes the folder first if its program is installed.
func ensureCache(folder, program string) bool {
	if _, err := os.Stat(folder); err == nil || program == "" {
		return err == nil
	}
	_, err := exec.LookPath(program)
	return err == nil && os.MkdirAll(folder, 0o700) == nil
}
