package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func TestFromNothingToAModel(t *testing.T) {
	server := fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithModels())
	c := withoutOllama(t, "UPSTREAM="+server.URL, "MY_KEY=secret")
	c.program("packed", `PLAY=$1 ; test "$PLAY" = serve && PLAY=ollama exec '`+c.self()+`'`)
	c.program("curl", `echo "$* key=$MY_KEY" > "$HOME/fetched"
echo 'printf Password: ; read -r word < /dev/tty; test "$word" = sesame && mv "$HOME/packed" "$HOME/ollama"'`)

	screen := c.start()
	choose(screen, "Install Ollama")
	screen.WaitFor("y yes")
	screen.WaitFor("curl -fsSL https://ollama.com/install.sh | sh")
	screen.Type("y")
	screen.WaitFor("Password:")
	screen.Type("sesame\r")
	choose(screen, "Start Ollama")
	best := offersFor(totalMemory())[0]
	screen.WaitFor(size(best.download))
	choose(screen, "Download "+best.name)
	wantModel(t, screen, best.name)

	if got := c.read("fetched"); got != "-fsSL https://ollama.com/install.sh key=\n" {
		t.Errorf("curl got %q", got)
	}
	// Ollama has outlived both reins and its terminal.
	screen.HangUp()
	again := c.start()
	again.WaitFor("error=<nil>")
}

func TestAFailedDownloadOfTheInstallerIsNoticed(t *testing.T) {
	c := withoutOllama(t)
	c.program("curl", "echo 'curl: (6) Could not resolve host' >&2; exit 6")
	screen := c.start()
	screen.WaitFor("enter choose")
	screen.Golden("no-ollama", `127\.0\.0\.77:\d+`)
	choose(screen, "Install Ollama")
	screen.WaitFor("y yes")
	screen.Golden("install")
	screen.Type("y")
	screen.WaitFor("Press Enter to go back")
	screen.WaitFor("Could not resolve host")
	screen.Press(termtest.Enter)
	screen.WaitFor("Ollama was not installed")
	screen.WaitFor("exit status 6")
}

func TestWithoutCurlTheDownloadPageIsNamed(t *testing.T) {
	screen := withoutOllama(t).start()
	screen.WaitFor("needs curl")
	screen.WaitFor(downloadPage)
}

func TestWithoutZstdTheInstallerIsNotOffered(t *testing.T) {
	c := withoutOllama(t)
	c.program("curl", "")
	c.must(os.Remove(filepath.Join(c.home, "zstd")))
	screen := c.start()
	screen.WaitFor("needs zstd")
	if strings.Contains(screen.Screen(), "Install Ollama") {
		t.Errorf("an install that would fail is offered:\n%s", screen.Screen())
	}
}

func TestTypingOrPastingInstallsNothing(t *testing.T) {
	c := withoutOllama(t)
	c.program("curl", `echo ran > "$HOME/fetched"`)
	screen := c.start()
	screen.WaitFor("▸ Install Ollama")
	screen.Press(termtest.Enter + "y")
	screen.WaitFor("y yes")
	screen.Paste("y")
	screen.Press(termtest.Esc)
	choose(screen, "Quit")
	screen.WaitFor(ErrQuit.Error())
	if c.read("fetched") != "" {
		t.Error("the installer ran")
	}
}

func TestOnlyALoneYInstalls(t *testing.T) {
	letters := func(text string) tea.KeyMsg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)} }
	for name, keys := range map[string][]tea.KeyMsg{
		"y": {letters("y")}, "enter": {{Type: tea.KeyEnter}}, "burst": {letters("you")}, "word": {letters("m"), letters("y")},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := &wizard{form: newForm(t.Context(), nil)}
			awaitRest := w.askInstall()
			w.form.Update(awaitRest())
			for _, key := range keys {
				w.form.Update(key)
			}
			if installs := w.ending == installing; installs != (name == "y") {
				t.Errorf("%s: installs is %v", name, installs)
			}
		})
	}
}

func TestTypingAheadDownloadsNothing(t *testing.T) {
	server := fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithModels())
	screen := newComputer(t, server.URL).start()
	screen.Type("\rfix the test\r")
	screen.WaitFor("enter choose")
	screen.Type("and this\r")
	choose(screen, "Quit")
	screen.WaitFor(ErrQuit.Error())
	if pulls := server.Pulls(); len(pulls) > 0 {
		t.Errorf("it downloaded %q", pulls)
	}
}

func TestOllamaThatDiesShowsItsLog(t *testing.T) {
	c := withoutOllama(t)
	c.program("ollama", `echo "Error: no room for models" >&2; exit 1`)
	screen := c.start()
	choose(screen, "Start Ollama")
	screen.WaitFor("Ollama did not start")
	screen.WaitFor("no room for models")
	screen.WaitFor("▸ Start Ollama")
	if !strings.Contains(c.read("ollama.log"), "no room") {
		t.Error("there is no log")
	}
}

func TestADownloadCanBeCancelledAndRetried(t *testing.T) {
	server := fakemodel.Start(t, fakemodel.Ollama)
	server.ScriptPulls(fakemodel.Pull{Hold: make(chan struct{})}, fakemodel.Pull{Error: "disk is full"})
	screen := newComputer(t, server.URL, "NAME=wanted").start()
	choose(screen, "Download wanted")
	screen.WaitFor("2.0 GB of")
	screen.Press(termtest.Esc)
	choose(screen, "Download wanted")
	screen.WaitFor("The download failed")
	screen.WaitFor("full")
	choose(screen, "Download wanted")
	wantModel(t, screen, "wanted")
	if got := server.Pulls(); !slices.Equal(got, []string{"wanted", "wanted", "wanted"}) {
		t.Errorf("it asked for %q", got)
	}
}

func TestAModelThatIsThereCanReplaceAMissingOne(t *testing.T) {
	screen := newComputer(t, fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithModels("here")).URL, "NAME=wanted").start()
	choose(screen, "Choose a model that it has")
	choose(screen, "here")
	wantModel(t, screen, "here")
}

func TestOffersFitTheMemory(t *testing.T) {
	for mebibytes, want := range map[uint64]string{
		1900: "qwen3:0.6b", 7700: "qwen3.5:4b", 15500: "qwen3.5:9b", 32768: "gpt-oss:20b", 131072: "gpt-oss:120b",
	} {
		if got := offersFor(mebibytes << 20)[0]; got.name != want || uint64(got.download) > mebibytes<<20 {
			t.Errorf("%d MiB: %v, want %s", mebibytes, got, want)
		}
	}
}

func TestWhichAddressesAreALocalOllamas(t *testing.T) {
	t.Setenv("OLLAMA_HOST", "0.0.0.0:5000")
	for address, want := range map[string]string{
		"": "127.0.0.1:11434", "localhost": "127.0.0.1:11434", "http://[::1]:11434/v1": "[::1]:11434", "0.0.0.0:5000": "127.0.0.1:5000",
		"localhost:8080": "", "gpu-box:11434": "", "https://localhost:11434": "", "%": "",
	} {
		if got, ok := localOllama(engine.ModelConfig{BaseURL: address}); ok != (want != "") || ok && got != want {
			t.Errorf("%q: %q, %v; want %q", address, got, ok, want)
		}
	}
}
