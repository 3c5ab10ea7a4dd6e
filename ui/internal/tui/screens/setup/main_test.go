package setup

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/termtest"
)

// TestMain lets the test binary stand in for reins, and for ollama.
func TestMain(m *testing.M) {
	switch os.Getenv("PLAY") {
	case "reins":
		playReins()
	case "ollama":
		playOllama()
	default:
		termtest.RunManyAtOnce()
		os.Exit(m.Run())
	}
}

func playReins() {
	if os.Getenv("HURRY") == "" {
		knownModelWait = time.Minute
	}
	theme, _ := themes.Catalog{}.Load("dark")
	config := engine.ModelConfig{BaseURL: os.Getenv("URL"), Name: os.Getenv("NAME"), APIKeyEnv: "MY_KEY", APIKey: os.Getenv("MY_KEY")}
	if key := os.Getenv("MY_KEY"); key != "" {
		config.Headers = map[string]string{"X-Token": key}
	}
	options := Options{LogDir: os.Getenv("HOME"), LastModel: func(string) string { return os.Getenv("LAST") }}
	options.SaveKey = func(address, key string) error {
		return os.WriteFile(filepath.Join(os.Getenv("HOME"), "saved"), []byte(address+" "+key), 0o600)
	}
	for i, address := range strings.Fields(os.Getenv("LOCAL")) {
		options.Local = append(options.Local, engine.Service{Name: fmt.Sprint("Local ", i), URL: address})
	}
	if address := os.Getenv("HOSTED"); address != "" {
		options.Hosted = []engine.Service{{Name: "Acme", URL: address, KeyPage: "the Acme console"}}
	}
	config, err := Run(context.Background(), theme, config, options)
	fmt.Printf("\nmodel=%q error=%v\nurl=%s\n", config.Name, err, config.BaseURL)
}

// playOllama listens where it is told to, and passes requests on to the test's fake server.
func playOllama() {
	_ = os.WriteFile("pid", []byte(strconv.Itoa(os.Getpid())), 0o600)
	listener, err := net.Listen("tcp", os.Getenv("OLLAMA_HOST"))
	for err == nil {
		var client net.Conn
		if client, err = listener.Accept(); err == nil {
			go relay(client, strings.TrimPrefix(os.Getenv("UPSTREAM"), "http://"))
		}
	}
	fmt.Println(err)
}

func relay(client net.Conn, address string) {
	defer client.Close()
	if server, err := net.Dial("tcp", address); err == nil {
		go func() {
			_, _ = io.Copy(server, client)
			server.Close()
		}()
		_, _ = io.Copy(client, server)
	}
}

// computer is a home folder and a PATH that holds only a shell and what the test puts there.
type computer struct {
	t    *testing.T
	home string
	env  []string
}

func newComputer(t *testing.T, address string, env ...string) *computer {
	t.Parallel()
	c := &computer{t: t, home: t.TempDir()}
	c.env = append([]string{"PLAY=reins", "URL=" + address, "HOME=" + c.home, "PATH=" + c.home, "TERM=xterm-256color"}, env...)
	return c
}

// withoutOllama is a computer whose OLLAMA_HOST refuses connections.
func withoutOllama(t *testing.T, env ...string) *computer {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere, a real Ollama could be found outside PATH")
	}
	address := unusedAddress(t)
	c := newComputer(t, address, append(env, "OLLAMA_HOST="+address)...)
	for _, name := range []string{"sh", "bash", "mv"} {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Skip(err)
		}
		c.must(os.Symlink(path, filepath.Join(c.home, name)))
	}
	c.program("zstd", "")
	t.Cleanup(func() {
		if pid, err := strconv.Atoi(c.read("pid")); err == nil {
			process, _ := os.FindProcess(pid)
			_ = process.Kill()
		}
	})
	return c
}

// unusedAddress is on a loopback host that no other test listens on, so its port cannot be taken meanwhile.
func unusedAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.77:0")
	if err != nil {
		t.Skip(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func (c *computer) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *computer) program(name, script string) {
	c.must(os.WriteFile(filepath.Join(c.home, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

func (c *computer) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(c.home, name))
	return string(text)
}

func (c *computer) self() string {
	path, err := os.Executable()
	c.must(err)
	return path
}

func (c *computer) start() *termtest.Terminal {
	cmd := exec.Command(c.self())
	cmd.Env = c.env
	return termtest.Start(c.t, cmd, 80, 24)
}

// choose moves down to a choice, and takes it once that is allowed.
func choose(screen *termtest.Terminal, label string) {
	screen.WaitFor(label)
	current := func(text string) string {
		_, rest, _ := strings.Cut(text, "▸ ")
		line, _, _ := strings.Cut(rest, "\n")
		return line
	}
	screen.WaitFor("↑↓ move")
	for at := current(screen.Screen()); !strings.HasPrefix(at, label); at = current(screen.Screen()) {
		screen.Press(termtest.Down)
		screen.Until("the cursor moves", func(text string) bool { return current(text) != at && current(text) != "" })
	}
	screen.WaitFor("enter choose")
	screen.Press(termtest.Enter)
}

func wantModel(t *testing.T, screen *termtest.Terminal, name string) {
	t.Helper()
	screen.WaitFor(fmt.Sprintf("model=%q error=<nil>", name))
	if screen.Wait() != 0 || !screen.Restored() {
		t.Errorf("it did not end cleanly:\n%s", screen.Screen())
	}
}
