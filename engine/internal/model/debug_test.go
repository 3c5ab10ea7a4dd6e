package model_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
)

// records returns all that the folder holds, oldest first.
func records(t *testing.T, folder string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(folder, "*"))
	var all strings.Builder
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s is open to others: %v, %v", path, info, err)
		}
		all.Write(data)
	}
	return all.String()
}

func TestDebugKeepsTheTrafficWithoutSecrets(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, wire fakemodel.Wire) {
		folder := filepath.Join(t.TempDir(), "debug")
		config := model.Config{
			BaseURL: strings.Replace(fake.URL, "//", "//me:secret-1@", 1) + "?token=secret-2", Debug: folder, Retries: 2,
			APIKey: "secret&3", Headers: map[string]string{"X-Team": "secret-4", "X-Pin": "123"},
		}
		raw := textEvent(wire, "Hi") + lastEvent(wire)
		fake.Script(
			fakemodel.Step{Status: 503, Error: "busy: secret-1 secret-2 secret-4", Header: http.Header{"Set-Cookie": {"secret-5"}}},
			fakemodel.Step{Raw: strings.Repeat("\n", 4090) + textEvent(wire, strings.Repeat("secret&3 ", 2000))},
			fakemodel.Step{Raw: raw},
		)
		m := load(t, config)
		ask(t, m, said("My key is secret&3."))
		fake.Close()
		wantWords(t, askInVain(t, m), "cannot reach")
		all := records(t, folder)
		wantWords(t, all, "POST "+fake.URL, "My key is [hidden].", "X-Pin: [hidden]", "503 Service Unavailable", "busy: [hidden]", raw, "No answer")
		if i := strings.Index(all, "secret"); i >= 0 {
			t.Errorf("a secret shows: %.60s", all[i:])
		}
	})
}

func TestAShownAddressHoldsNoSecret(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		if got := dial(t, model.Config{BaseURL: strings.Replace(fake.URL, "//", "//me:secret@", 1) + "?key=secret"}).RedactedURL(); got != fake.URL {
			t.Errorf("got %s", got)
		}
	})
}

func TestDebugMakesRoomAmongItsOwnFiles(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"0.txt", "1.reins.http", "2.reins.http", "20.reins.http"} {
		file, err := os.Create(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(file.Truncate(35<<20), file.Close()); err != nil {
			t.Fatal(err)
		}
	}
	dial(t, model.Config{BaseURL: fakemodel.Start(t, fakemodel.OpenAI).URL, Debug: folder})
	for name, want := range map[string]bool{"0.txt": true, "1.reins.http": false, "2.reins.http": true} {
		if _, err := os.Stat(filepath.Join(folder, name)); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDebugCutsAnEndlessReply(t *testing.T) {
	fake, folder := fakemodel.Start(t, fakemodel.OpenAI), t.TempDir()
	fake.Script(fakemodel.Step{Raw: strings.Repeat(fmt.Sprintf(":%10000s\n", ""), 900) + sse(deltaEvent(`{"content":"Hi"}`))})
	reply := ask(t, load(t, model.Config{BaseURL: fake.URL, Debug: folder}))
	if all := records(t, folder); reply.Text != "Hi" || len(all) > 8<<20+4096 || !strings.Contains(all, "over 8 MB") {
		t.Errorf("got %q, and %d bytes were kept", reply.Text, len(all))
	}
}

func TestADebugFolderThatCannotBeMade(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := model.Dial(t.Context(), model.Config{BaseURL: fakemodel.Start(t, fakemodel.OpenAI).URL, Debug: file})
	wantWords(t, err, "--debug", file)
}
