package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// buildCaches leaves out the folders beside them that hold programs on the PATH, such as ~/go/bin and ~/.cargo/bin.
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
}

// caches lists the folders that build tools write to as they work.
func caches(environ []string) []string {
	home := resolve(lookup(environ, "HOME"))
	var folders []string
	for _, cache := range buildCaches {
		folder, _, _ := strings.Cut(lookup(environ, cache.variable), ":") // GOPATH is a list
		if folder == "" && cache.inHome != "" {
			folder = filepath.Join(home, cache.inHome)
		}
		if !filepath.IsAbs(folder) {
			continue
		}
		if folder = filepath.Join(folder, cache.below); provide(folder, cache.program) {
			folders = append(folders, folder)
		}
	}
	if runtime.GOOS == "darwin" { // the second is the compilers' cache, beside the user's temp folder
		folders = append(folders, filepath.Join(home, "Library/Caches"), filepath.Join(lookup(environ, "TMPDIR"), "../C"))
	}
	return folders
}

// provide reports whether the folder exists, once it has been made for a program that is installed.
func provide(folder, program string) bool {
	if _, err := os.Stat(folder); err == nil || program == "" {
		return err == nil
	}
	_, err := exec.LookPath(program)
	return err == nil && os.MkdirAll(folder, 0o700) == nil
}
