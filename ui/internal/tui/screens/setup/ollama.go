package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/ui/internal/detach"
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

// environ is this process's environment without the API key, or any other secret of the server's.
func environ(config engine.ModelConfig) []string {
	_, variables := config.Secrets()
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(variables, func(name string) bool { return strings.HasPrefix(entry, name+"=") })
	})
}

const downloadPage = "https://ollama.com/download"

// installer is the usual way to install Ollama on one system.
type installer struct {
	command string   // as shown; "" if there is none
	argv    []string // as run
	lacks   []string // the programs that it needs and this machine does not have
}

func installerFor(system string) installer {
	var command string
	switch system {
	case "linux":
		command = "curl -fsSL https://ollama.com/install.sh | sh"
	case "darwin":
		command = "brew install ollama"
	case "windows":
		command = "winget install --exact --id Ollama.Ollama"
	default:
		return installer{}
	}
	argv := strings.Fields(command)
	needed := argv[:1]
	if system == "linux" {
		needed = []string{"curl", "zstd", "bash"}                // the script unpacks Ollama with zstd
		argv = []string{"bash", "-o", "pipefail", "-c", command} // or a failed download would pass for success
	}
	var lacks []string
	for _, program := range needed {
		if _, err := exec.LookPath(program); err != nil {
			lacks = append(lacks, program)
		}
	}
	if lacks != nil {
		return installer{lacks: lacks}
	}
	return installer{command: command, argv: argv}
}

// run needs the terminal. After a failure it waits for Enter, so that the output can be read before a page hides it.
func (i installer) run(ctx context.Context, environ []string) error {
	fmt.Printf("$ %s\n", i.command)
	cmd := exec.CommandContext(ctx, i.argv[0], i.argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, os.Stdout, os.Stderr, environ
	err := cmd.Run()
	if err == nil || ctx.Err() != nil {
		return err
	}
	fmt.Printf("\nThat failed (%v). Press Enter to go back.\n", err)
	entered := make(chan struct{})
	go func() {
		_, _ = fmt.Scanln()
		close(entered)
	}()
	select {
	case <-entered:
	case <-ctx.Done():
	}
	return err
}

const (
	startLimit = time.Minute // finding the GPUs can be slow
	startPoll  = 100 * time.Millisecond
	tailLines  = 4
)

// serve starts an Ollama that outlives reins, and waits until it answers.
func serve(ctx context.Context, m machine, config engine.ModelConfig, logDir string) error {
	logPath := filepath.Join(logDir, "ollama.log")
	exited, err := launch(m, environ(config), logPath)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		var trouble string
		select {
		case <-time.After(startPoll):
		case state := <-exited:
			trouble = fmt.Sprintf("It stopped (%s).", state)
		case <-ctx.Done():
			trouble = fmt.Sprintf("It has not answered in %.0f seconds.", startLimit.Seconds())
		}
		// Even if this one stopped, it may be because the system's own service has just taken the port.
		if _, err := engine.Connect(ctx, config); ctx.Err() == nil && !errors.Is(err, engine.ErrUnreachable) {
			return nil
		}
		if trouble != "" {
			return fmt.Errorf("%s The end of %s:\n\n%s", trouble, logPath, tail(logPath))
		}
	}
}

func launch(m machine, environ []string, logPath string) (<-chan *os.ProcessState, error) {
	if err := os.MkdirAll(filepath.Dir(logPath), 0o700); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(m.ollama, "serve")
	cmd.Env = slices.Concat(environ, []string{"OLLAMA_HOST=" + m.address})
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = filepath.Dir(logPath), log, log, detach.Attributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan *os.ProcessState, 1)
	go func() {
		_ = cmd.Wait()
		exited <- cmd.ProcessState
	}()
	return exited, nil
}

func tail(path string) string {
	log, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	for i, line := range lines {
		const limit = 72 // the last line matters most, and Ollama's first lists its whole environment
		if len(line) > limit && i < len(lines)-1 {
			lines[i] = strings.ToValidUTF8(line[:limit], "") + "…"
		}
	}
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
