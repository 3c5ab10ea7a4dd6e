package setup

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

const downloadPage = "https://ollama.com/download"

// installer is the usual way to install Ollama on one system.
type installer struct {
	command string   // as shown; "" if there is none
	argv    []string // as run
	lacks   string   // a program that it needs and this machine does not have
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
	program := argv[0]
	if strings.Contains(command, "|") {
		argv = []string{"bash", "-o", "pipefail", "-c", command} // or a failed download would pass for success
	}
	for _, needed := range []string{program, argv[0]} {
		if _, err := exec.LookPath(needed); err != nil {
			return installer{lacks: needed}
		}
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
