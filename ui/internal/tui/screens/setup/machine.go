package setup

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"agent/reins/engine"
)

const ollamaPort = "11434"

// machine is what this computer has for running Ollama.
type machine struct {
	address   string // host:port
	ollama    string // the program, or "" if it is not installed
	installer installer
	memory    uint64 // in bytes; 0 if unknown
}

func inspect(address string) machine {
	return machine{address: address, ollama: findOllama(), installer: installerFor(runtime.GOOS), memory: totalMemory()}
}

// localOllama returns host:port if config points to where an Ollama on this machine would listen.
func localOllama(config engine.ModelConfig) (address string, ok bool) {
	host, port, ok := loopback(config.BaseURL)
	_, moved, _ := loopback(os.Getenv("OLLAMA_HOST"))
	return net.JoinHostPort(host, port), ok && (port == ollamaPort || port == moved || config.Provider == "ollama")
}

// loopback reads an address as OLLAMA_HOST is read, and reports whether it is on this machine.
func loopback(address string) (host, port string, ok bool) {
	address, port = strings.TrimSpace(address), "80"
	if !strings.Contains(address, "://") {
		address, port = "http://"+address, ollamaPort
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" {
		return "", "", false
	}
	host = u.Hostname()
	ip := net.ParseIP(host)
	if host == "" || strings.EqualFold(host, "localhost") || ip.IsUnspecified() {
		host = "127.0.0.1" // a server that reins starts is never opened to the network
	} else if !ip.IsLoopback() {
		return "", "", false
	}
	return host, cmp.Or(u.Port(), port), true
}

func findOllama() string {
	// The desktop apps may be missing from PATH, above all just after they are installed.
	app := map[string]string{
		"darwin":  "/Applications/Ollama.app/Contents/Resources/ollama",
		"windows": filepath.Join(os.Getenv("LOCALAPPDATA"), "Programs", "Ollama", "ollama.exe"),
	}[runtime.GOOS]
	for _, name := range []string{"ollama", app} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// environ is this process's environment without the API key.
func environ(config engine.ModelConfig) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, config.APIKeyEnv+"=") })
}
